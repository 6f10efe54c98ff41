"""Comparing found events with true ones. A span is (start, stop), the stop excluded."""

import numpy as np

LEAST_OVERLAP = 0.5


def overlaps(spans: np.ndarray, others: np.ndarray) -> np.ndarray:
    """(spans, others): their intersection over their union."""
    shared = np.maximum(np.minimum(spans[:, 1:], others[:, 1]) - np.maximum(spans[:, :1], others[:, 0]), 0)
    return shared / (spans[:, 1:] - spans[:, :1] + (others[:, 1] - others[:, 0]) - shared)


def matches(found: np.ndarray, found_labels: np.ndarray, true: np.ndarray, true_labels: np.ndarray) -> np.ndarray:
    """For each found event the number of its true event, or −1 for a false alarm. Each true one is matched once."""
    quality = overlaps(found, true) * (found_labels[:, None] == true_labels)
    matched = np.full(len(found), -1)
    pairs = np.argwhere(quality >= LEAST_OVERLAP)
    for one, other in pairs[np.argsort(-quality[*pairs.T], kind="stable")]:
        if matched[one] < 0 and other not in matched:
            matched[one] = other
    return matched
