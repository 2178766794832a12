"""Applying a trained model, without Lightning."""
