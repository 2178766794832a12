"""Seismic facies with GAT-UKAN."""
