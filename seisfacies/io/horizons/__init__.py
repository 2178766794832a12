"""Horizon files."""
