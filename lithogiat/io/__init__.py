"""Readers and writers of logs and lithology. Nothing here imports torch."""
