"""Make a survey's amplitudes and attributes what a run was trained on."""
