"""YAML and overrides → validated settings."""
