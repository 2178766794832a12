"""Further cubes on a survey's grid, such as angle stacks or impedance: the network's channels."""
