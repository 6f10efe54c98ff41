"""Improved dense trajectories as a source: from a file to rows, through the cache."""
