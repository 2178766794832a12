"""Inside the models, a class is its index among the network's outputs."""

NO_CLASS = -1
"""The class index of a sample with no label; in a prediction, of one with no answer."""
