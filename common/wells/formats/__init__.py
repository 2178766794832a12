"""The file formats of logs."""
