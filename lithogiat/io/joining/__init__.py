"""From the runs of many files to wells."""
