"""Lithology from well logs with GIAT."""
