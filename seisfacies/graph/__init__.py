"""The knowledge graph: read from YAML, or derived from the labels."""
