"""The wells' tops and lithology, as a survey's labels."""
