"""The pages and figures that the commands write."""
