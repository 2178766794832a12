"""What both tools read of wells: the file formats, and the names and units of curves."""
