"""Fusing several encoders or sources."""

from collections.abc import Sequence

import numpy as np


def joined(parts: Sequence[np.ndarray], width: int | None = None) -> np.ndarray:
    """Several encoders' unit vectors as one. Zeros pad it to `width`: a codebook per view may come out short."""
    ends = np.cumsum([part.shape[1] for part in parts])
    rows = np.zeros((len(parts[0]), width or ends[-1]), np.float32)
    for part, end in zip(parts, ends, strict=True):
        rows[:, end - part.shape[1] : end] = part
    if len(parts) > 1:
        present = np.sum([part.any(axis=1) for part in parts], axis=0)  # a still clip has no trajectories
        rows /= np.sqrt(np.maximum(present, 1), dtype=np.float32)[:, None]
    return rows
