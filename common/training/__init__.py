"""Training on Lightning: the base classes, stages, hardware and logging."""
