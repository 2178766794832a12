"""Wells in a report: on its sections and maps, and in a part of their own."""
