"""One file for each verb of the command line. None imports another."""
