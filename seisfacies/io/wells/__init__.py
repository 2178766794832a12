"""Wells in the domain of a survey, and their tops and lithology as its labels."""
