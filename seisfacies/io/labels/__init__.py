"""A survey's interpretation, from masks, label cubes and horizons."""
