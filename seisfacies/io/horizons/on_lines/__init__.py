"""Picks on 2D lines: their exports, and the traces that their names, numbers or X and Y mean."""
