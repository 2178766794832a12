"""Where training and prediction run: hardware, processes, batch sizes and compiling."""
