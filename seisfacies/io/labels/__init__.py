"""An interpretation as sets of allowed classes, from masks, cubes, points and horizons."""
