"""From the curves of a file to inputs and labels."""
