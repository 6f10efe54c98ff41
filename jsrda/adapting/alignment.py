"""Two recordings' clocks, matched by correlating their motion."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.signal import correlate, correlation_lags

from jsrda.adapting.motion import TICK, Motion

MOST_DRIFT = 0.002  # twice that between 29.97 and 30 frames a second
# Of 7,000 pairs of unrelated recordings, none had both. Half a minute of shared action mostly has.
LEAST_EVIDENCE, LEAST_LEAD = 11.0, 5.0
_SAME_PEAK = 1.5  # seconds
_DRIFT_STEP, _MOST_DRIFTS = 0.2, 50  # seconds over the whole recording; on each side of none
_DRIFT_GAIN = 1.01  # of evidence, for which a drift is believed
_TREND = 1.0  # seconds; slower changes are alike in any two recordings of a busy hour
_NEGLIGIBLE, _PERFECT = 1e-3, 0.98
_FEW = 10  # ticks: so few agree by chance
_FAINT = 0.2  # of the usual motion


@dataclass(frozen=True)
class Alignment:
    """A moment at t seconds of the new recording is at offset + (1 + drift) · t of the old."""

    offset: float
    drift: float
    evidence: float
    runner_up: float  # the evidence for the best other offset

    @property
    def is_sure(self) -> bool:
        return self.evidence >= max(LEAST_EVIDENCE, self.runner_up + LEAST_LEAD)

    def in_new(self, old_seconds: np.ndarray) -> np.ndarray:
        return (old_seconds - self.offset) / (1 + self.drift)


def aligned(old: Motion, new: Motion) -> Alignment:
    """An offset's evidence is artanh(r) · √n, for the correlation r over n = Σx² Σy² / Σx²y² ticks.

    That n leaves out idle time, so one burst that happens to be in both recordings proves little.
    """
    known, other = _rhythm(old), _rhythm(new)
    count = min(int(MOST_DRIFT * min(old.seconds, new.seconds) / _DRIFT_STEP + 0.5), _MOST_DRIFTS)
    found = [_best_offset(known, other, drift) for drift in np.arange(-count, count + 1) * MOST_DRIFT / max(count, 1)]
    best, steady = max(found, key=lambda each: each.evidence), found[count]
    return best if best.evidence > _DRIFT_GAIN * steady.evidence else steady


def _rhythm(motion: Motion) -> np.ndarray:
    """The logarithm makes a near and a far camera alike."""
    levels = np.log(motion.amounts + _FAINT)
    return levels - ndimage.gaussian_filter1d(levels, _TREND / TICK)


def _best_offset(old: np.ndarray, new: np.ndarray, drift: float) -> Alignment:
    new = np.interp(np.arange(0, len(new), 1 / (1 + drift)), np.arange(len(new)), new)
    lags = correlation_lags(len(old), len(new)) * TICK

    def summed(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.maximum(correlate(first, second), 0) + _NEGLIGIBLE

    products, energy = correlate(old, new), summed(old**2, np.ones_like(new)) * summed(np.ones_like(old), new**2)
    correlation = np.minimum(products / np.sqrt(energy), _PERFECT)
    evidence = np.arctanh(np.maximum(correlation, 0)) * np.sqrt(np.maximum(energy / summed(old**2, new**2) - _FEW, 0))
    near = np.abs(lags - lags[evidence.argmax()]) <= _SAME_PEAK
    offset = lags[near][products[near].argmax()]  # their peak is the sharper
    return Alignment(float(offset), float(drift), float(evidence.max()), float(evidence[~near].max(initial=0)))
