"""2D surveys: SEG-Y lines on one vertical axis, their names, and where they cross."""
