"""Joints as a source."""
