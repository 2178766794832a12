"""From the network's boundaries to horizons that follow the seismic and tie the picks."""
