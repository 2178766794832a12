"""SEG-Y files."""
