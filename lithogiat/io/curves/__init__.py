"""What each curve measures, and in which unit."""
