"""A calibration, moved to the scale of the corrected scores."""

from dataclasses import replace

import numpy as np

from jsrda.inference.calibration import Calibration


def carried(calibration: Calibration, old: np.ndarray, new: np.ndarray, weights: np.ndarray) -> Calibration:
    """`old` and `new` are the two models' scores (windows, classes), each of its own camera.

    Regression shrinks the scores. Left as it was, the calibration would be unsure, and call many clips `unknown`.
    """
    (old_spread, old_best, old_range), (new_spread, new_best, new_range) = (_sizes(s, weights) for s in (old, new))
    if not min(old_spread, old_range, new_spread, new_range) > 0:
        return calibration
    lowest, highest = (
        new_best + (bound - old_best) * new_range / old_range for bound in (calibration.lowest, calibration.highest)
    )
    return replace(calibration, spread=calibration.spread * new_spread / old_spread, lowest=lowest, highest=highest)


def _sizes(scores: np.ndarray, weights: np.ndarray) -> tuple[float, float, float]:
    """The usual spread of a window's scores, and the mean and standard deviation of its best."""
    if scores.shape[1] == 2:  # a calibration sees only their difference
        scores = scores - scores[:, ::-1]
    mean = np.average(best := scores.max(axis=1), weights=weights)
    deviation = np.sqrt(np.average((best - mean) ** 2, weights=weights))
    return float(np.average(scores.std(axis=1), weights=weights)), float(mean), float(deviation)
