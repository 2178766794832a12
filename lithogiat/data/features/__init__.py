"""What the networks are given, and what is kept of the training wells to give it."""
