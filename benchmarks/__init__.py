"""Timings and experiments, each run by a Make target."""
