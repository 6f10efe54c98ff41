"""Thermal arrays as a source: from temperatures to a row for each frame."""
