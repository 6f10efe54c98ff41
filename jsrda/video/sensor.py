"""The curve from the values of a 16-bit or float sensor to grey levels."""

from collections import deque
from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from jsrda.video.edges import Band, moving_edges
from jsrda.video.glimpses import Glimpses
from jsrda.video.movers import FEWEST_EDGES, moving_band

Curve = tuple[np.ndarray, np.ndarray]  # rising values, and their grey levels from 0 to 255

_OUTLIER_PERCENT = 0.05  # of a frame's pixels, at each end
_FILL_GAP = 4  # widths of the measured band; a 0 or -9999 that far below it is no temperature
_ENOUGH = 0.4  # of the grey levels, for people and their surroundings. Labels hold down to a third.
# The most grey levels for the values on either side of the people's band, as a share of the band's own. What moves
# there could be the person after all, so it gets enough to be recognised.
_STILL_TAIL, _MOVING_TAIL = 0.1, 0.6
_TAIL_STEPS = 8
_ARRAY_SIDE = 32  # a thermal array has at most this many pixels a side, of which a person covers only a few
_REVIEW_SECONDS, _REMEMBERED_SECONDS = 0.5, 600
_SPARED_LIVE = 3  # frames: whoever comes in is too bright until more than these have shown them
_RANGE_SLACK, _CURVE_SLACK = 0.15, 32  # a share of the range, and grey levels


def grey_curve(frames: Iterable[np.ndarray]) -> Curve | None:
    """For float32 frames. None if no pixel is finite."""
    bands, glimpses = [], Glimpses()
    for values in frames:
        if survey := _survey(values):
            bands.append(survey[0])
            glimpses.add(*survey[1:])
    if not bands:
        return None
    # A few frames may be blank or saturated, as when a thermal camera closes its shutter to calibrate.
    whole = _whole_band(bands, (len(bands) + 45) // 50, _is_array(values))
    return _around_people(glimpses, whole) or _straight(whole)


class CurveFollower:
    """The curve of live footage, from its latest frames. It changes only when it must, since that looks like motion."""

    def __init__(self, first: Iterable[np.ndarray], fps: float) -> None:
        self._interval = max(1, round(_REVIEW_SECONDS * fps))
        self._bands = deque[Band](maxlen=max(32, round(_REMEMBERED_SECONDS * fps)))
        self._glimpses, self._count = Glimpses(latest=True), 0
        self._whole: Band = (0.0, 0.0)
        self._curve = _straight(self._whole)
        self._bands.extend(survey[0] for values in first if (survey := _survey(values)))

    def curve_for(self, values: np.ndarray) -> Curve:
        """Of the next frame."""
        if survey := _survey(values):
            self._bands.append(survey[0])
            self._glimpses.add(*survey[1:])
        if self._bands and self._count % self._interval == 0:
            self._review(_whole_band(self._bands, min(_SPARED_LIVE, len(self._bands) // 8), _is_array(values)))
        self._count += 1
        return self._curve

    def _review(self, whole: Band) -> None:
        has_moved = np.abs(np.subtract(whole, self._whole)).max() > _RANGE_SLACK * np.ptp(self._whole)
        curve = _around_people(self._glimpses, whole)
        if has_moved or (curve and _distance(curve, self._curve) > _CURVE_SLACK):
            self._whole, self._curve = whole, curve or _straight(whole)


def _distance(curve: Curve, other: Curve) -> float:
    """The most grey levels by which they differ."""
    knots = np.union1d(curve[0], other[0])
    return float(np.abs(np.interp(knots, *curve) - np.interp(knots, *other)).max())


def _whole_band(bands: Sequence[Band], spared: int, is_array: bool) -> Band:
    lows, highs = np.sort(bands, axis=0).T
    # A thermal array's first dozen frames may climb from 0, which would leave the rest nearly white.
    return lows[len(lows) // 2 if is_array else spared], highs[-1 - spared]


def _straight(band: Band) -> Curve:
    return np.array(band), np.array([0.0, 255.0])


def _around_people(glimpses: Glimpses, whole: Band) -> Curve | None:
    """Straight through the people's band, with the rest squeezed. None if `whole` leaves them enough contrast."""
    if not glimpses.pairs or whole[1] <= whole[0]:
        return None
    edges = moving_edges(glimpses, whole)
    band = moving_band(edges)
    if band is None or whole[1] - whole[0] < edges.quiet_width / 4:  # the noise is plain to see already
        return None
    low, high = band
    width = high - low
    values = np.clip(glimpses.values(), *whole)
    if width <= 0 or _scene_width(values, low, high) >= _ENOUGH * (whole[1] - whole[0]):
        return None
    below = _tail(low - values, low - edges.highs, low - edges.lows, width)
    above = _tail(values - high, edges.lows - high, edges.highs - high, width)
    knots, heights = np.concatenate([low - below[:, ::-1], high + above], axis=1)
    return knots, (heights - heights[0]) * (255 / np.ptp(heights))


def _scene_width(values: np.ndarray, low: float, high: float) -> float:
    """The people's band, with the bulk of the still things that are about as warm as they are."""
    near = values[abs(values - (low + high) / 2) <= 1.5 * (high - low)]
    return float(np.ptp([low, high, *(np.percentile(near, [3, 97]) if len(near) else ())]))


def _tail(pixels: np.ndarray, near_ends: np.ndarray, far_ends: np.ndarray, width: float) -> np.ndarray:
    """(2, knots): distances beyond a band, and what they shrink to. No step is steeper than the band.

    The arguments are the distances of all pixels, and of both ends of the moving edges. The steps between knots hold
    equal numbers of edges, so an empty range of values costs one step at most.
    """
    room = width * (_MOVING_TAIL if (near_ends > 0).sum() >= FEWEST_EDGES else _STILL_TAIL)
    beyond = far_ends[far_ends > 0] if (far_ends > 0).sum() >= FEWEST_EDGES else pixels[pixels > 0]
    quantiles = np.quantile(beyond, np.linspace(0, 1, _TAIL_STEPS)) if len(beyond) else ()
    knots = np.unique([0, *quantiles, pixels.max(initial=0)])
    heights = np.minimum(np.diff(knots, prepend=0), _STILL_TAIL * width).cumsum()
    return np.array([knots, heights * room / max(room, heights[-1])])


def _is_array(values: np.ndarray) -> bool:
    return max(values.shape) <= _ARRAY_SIDE


def _survey(values: np.ndarray) -> tuple[Band, np.ndarray, np.ndarray] | None:
    """`_extremes` of a frame without the fill that pads or masks it."""
    finite = np.isfinite(values)
    if not finite.any():
        return None
    masked = finite & (values <= -999)
    fill = masked if masked.any() else values == 0
    if 0 < 2 * fill.sum() < finite.sum():
        survey = _extremes(values, finite & ~fill)
        low, high = survey[0]
        if low - values[fill].max() > _FILL_GAP * (high - low) > 0:
            return survey
    return _extremes(values, finite)


def _extremes(values: np.ndarray, measured: np.ndarray) -> tuple[Band, np.ndarray, np.ndarray]:
    """The lowest and highest measured value, without dead and hot pixels; and a grid of pixels, without and with."""
    if not measured.all():
        values = np.where(measured, values, np.median(values[measured]))
    smooth = raw = values
    if min(values.shape) > 4:
        # Only whole windows count, so that a hot corner, or two rows of telemetry at an edge, are outvoted too.
        smooth, raw = (each[2:-2:2, 2:-2:2] for each in (cv2.medianBlur(values, 5), values))
    # In a thermal array the median filter would take a person for hot pixels, so just one is dropped at each end.
    trimmed = (values, 100 / max(2, values.size - 1)) if _is_array(values) else (smooth, _OUTLIER_PERCENT)
    for candidates, percent in (trimmed, (values, 0)):
        low, high = np.percentile(candidates, [percent, 100 - percent])
        if high > low:  # otherwise the outliers are all that the frame shows
            break
    return (float(low), float(high)), smooth, raw
