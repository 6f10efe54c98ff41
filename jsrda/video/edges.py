"""The edges that move in a sensor's footage, as distinct from noise, drift and flicker."""

from dataclasses import dataclass

import cv2
import numpy as np

from jsrda.video.glimpses import Glimpses

Band = tuple[float, float]

_AROUND = np.ones((3, 3), np.uint8)
_SIGNIFICANT = 8  # times a pixel's usual change: about 5 standard deviations
_CLEAR = 50  # times the usual change. Fainter edges, such as reflections in a floor, weigh less.
_CROSSED = 0.15  # of an edge's height, by which a pixel must change: less is a shimmer or a slow warming
_FINEST = 1 / 2000  # of the clip's band: a change must be about one grey level of the plain stretch


@dataclass(frozen=True)
class Edges:
    """For each pixel that an edge crossed, the lowest and highest value around it, and a weight up to 1."""

    lows: np.ndarray
    highs: np.ndarray
    weights: np.ndarray
    noise: float  # the usual change of a filtered pixel where nothing moves: about a quarter of the sensor's noise

    @property
    def quiet_width(self) -> float:
        """About 5 °C for a sensor with 0.05 °C of noise. Stretching a narrower band only shows more noise."""
        return 400 * self.noise

    def inside(self, low: float, high: float) -> np.ndarray:
        return (self.lows >= low) & (self.highs <= high)


def moving_edges(glimpses: Glimpses, whole: Band) -> Edges:
    """`whole` is the clip's band of values."""
    filtered, raw = np.stack(glimpses.pairs, axis=1)
    grain = abs(np.diff(raw - filtered, axis=1)[:, 0])
    difference = filtered[:, 1] - filtered[:, 0]
    without_drift = abs(difference - np.median(difference, axis=(1, 2), keepdims=True))
    # What most of the frame does is the sensor's drift, unless most of the frame is a flickering fire.
    change = np.minimum(abs(difference), without_drift)
    noise = _noise(change, grain, _least_noise(difference, grain, whole))
    frames = np.clip(filtered, *np.array(whole, np.float32))
    lows = np.array([[cv2.erode(frame, _AROUND) for frame in pair] for pair in frames])
    highs = np.array([[cv2.dilate(frame, _AROUND) for frame in pair] for pair in frames])
    on_edge = (highs - lows).max(axis=1) > change / 2
    lows, highs = lows.min(axis=1), highs.max(axis=1)
    moved = on_edge & (change > _SIGNIFICANT * noise) & (change > _CROSSED * (highs - lows))
    usual = float(np.percentile(noise, 25))
    return Edges(lows[moved], highs[moved], np.minimum(change[moved] / (_CLEAR * usual), 1), usual)


def _least_noise(difference: np.ndarray, grain: np.ndarray, whole: Band) -> float:
    """Rounding hides noise from a median, which may then be 0."""
    step = float(abs(difference[difference != 0]).min(initial=np.inf))
    finest = _FINEST * (whole[1] - whole[0])
    # The smallest change is the sensor's last digit, unless the footage is drawn and that change is a flat figure.
    is_digit = step == 1 or (grain > 0).mean() > 0.2
    return max(min(step, finest), 0.6 * step if is_digit and np.isfinite(step) else 0)


def _noise(change: np.ndarray, grain: np.ndarray, least: float) -> np.ndarray:
    """Each pixel's usual change. It differs over the frame: hot parts may be noisier, or saturated and quiet."""
    # Under a camera that pans, pixels usually change by more than noise, but their fine grain does not.
    usual = np.minimum(np.median(change, axis=0), 2 * np.median(grain, axis=0))
    # Neighbours steady the estimate, but may not lower it: the median filter leaves more noise on a still edge.
    return np.maximum(usual, cv2.medianBlur(usual, 5)).clip(min=max(least, float(np.percentile(usual, 25))))
