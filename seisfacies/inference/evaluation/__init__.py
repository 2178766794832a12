"""A run against labels: its scores, and the calibration of its confidence."""
