"""Synthetic seismograms from logs, and how well they tie the seismic."""
