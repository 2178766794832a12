"""Readers and writers of surveys, labels and horizons. Nothing here imports torch."""
