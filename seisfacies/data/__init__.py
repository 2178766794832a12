"""From what the readers return to what a network takes."""
