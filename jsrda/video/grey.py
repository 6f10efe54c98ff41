"""The mapping from a clip's pictures to 8-bit grey. It is chosen once per clip, so that it cannot flicker."""

from collections.abc import Callable, Iterable
from functools import cache
from itertools import islice

import cv2
import numpy as np

Mapping = Callable[[np.ndarray], np.ndarray]

# False-colour palettes whose brightness rises and falls. Iron, lava and the like brighten steadily and need no help.
_RAINBOWS = (cv2.COLORMAP_JET, cv2.COLORMAP_TURBO, cv2.COLORMAP_RAINBOW)
_PALETTES = (*_RAINBOWS, cv2.COLORMAP_HOT)  # "hot" shares its reds and yellows with the rainbows
_COLOUR_TOLERANCE = 32  # distance in 8-bit BGR that compression may move a colour off its palette
_ON_PALETTE = 0.85  # of the pixels; captions and scale bars may take the rest
_OUTLIER_PERCENT = 0.05  # of a frame's pixels, at each end
_FILL_GAP = 4  # widths of the measured band; a 0 or -9999 that far below it is no temperature


def luminance(picture: np.ndarray) -> np.ndarray:
    """0.299 R + 0.587 G + 0.114 B."""
    return np.ascontiguousarray(picture) if picture.ndim == 2 else cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)


def display_mapping(first: np.ndarray, pictures: Iterable[np.ndarray]) -> Mapping:
    """For 8-bit pictures: the position along the palette if they are drawn in a rainbow, else luminance.

    `pictures`, the whole clip, is read only if the first picture could be a rainbow.
    """
    if first.ndim == 2 or np.median(np.ptp(_sample(first), axis=1)) < _COLOUR_TOLERANCE:
        return luminance  # mostly unsaturated, as nearly all ordinary footage is
    if _fit(first)[0].sum(axis=1).max() < _ON_PALETTE:
        return luminance
    shares, errors, count = np.zeros((len(_PALETTES), 16)), np.zeros(len(_PALETTES)), 0
    for picture in islice(pictures, 0, None, 3):
        share, error = _fit(picture)
        shares, errors, count = shares + share, errors + error, count + 1
    palette, used = _PALETTES[errors.argmin()], shares[errors.argmin()] / count
    # A blue or green screen lies on a palette too, but does not run along it.
    if palette not in _RAINBOWS or used.sum() < _ON_PALETTE or (used > 0.001).sum() < 6:
        return luminance
    table = _inverse(palette)
    return lambda picture: picture if picture.ndim == 2 else table[tuple(np.moveaxis(picture >> 2, 2, 0))]


def sensor_mapping(pictures: Iterable[np.ndarray]) -> Mapping | None:
    """For 16-bit and float pictures: a linear map of the clip's band of values onto 0–255. None if none is finite."""
    bands = np.array([band for picture in pictures if (band := _band(_values(picture)))])
    if len(bands) == 0:
        return None
    # A few frames may be blank or saturated, as when a thermal camera closes its shutter to calibrate.
    spared = (len(bands) + 45) // 50
    lows, highs = np.sort(bands, axis=0).T
    low, high = lows[spared], highs[-1 - spared]
    gain = 255 / (high - low) if high > low else 0.0

    def mapping(picture: np.ndarray) -> np.ndarray:
        levels = (np.clip(_values(picture), low, high) - low) * gain
        return np.ascontiguousarray(np.rint(np.nan_to_num(levels, copy=False)), np.uint8)

    return mapping


def _values(picture: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        return luminance(picture.astype(np.float32))


def _band(values: np.ndarray) -> tuple[float, float] | None:
    """The lowest and highest value of a frame, without the fill that pads or masks it."""
    finite = np.isfinite(values)
    if not finite.any():
        return None
    masked = finite & (values <= -999)
    fill = masked if masked.any() else values == 0
    if 0 < 2 * fill.sum() < finite.sum():
        low, high = _extremes(values, finite & ~fill)
        if low - values[fill].max() > _FILL_GAP * (high - low) > 0:
            return low, high
    return _extremes(values, finite)


def _extremes(values: np.ndarray, measured: np.ndarray) -> tuple[float, float]:
    """The lowest and highest measured value, without dead and hot pixels."""
    if not measured.all():
        values = np.where(measured, values, np.median(values[measured]))
    # Only whole windows count, so that a hot corner, or two rows of telemetry at an edge, are outvoted too.
    smooth = cv2.medianBlur(values, 5)[2:-2:2, 2:-2:2] if min(values.shape) > 4 else values
    for candidates, percent in ((smooth, _OUTLIER_PERCENT), (values, 0)):
        low, high = np.percentile(candidates, [percent, 100 - percent])
        if high > low:  # otherwise the outliers are all that the frame shows
            break
    return float(low), float(high)


def _sample(picture: np.ndarray) -> np.ndarray:
    """About a thousand of a picture's colours, (n, 3)."""
    sample = picture[:: max(1, picture.shape[0] // 32), :: max(1, picture.shape[1] // 32)]
    return np.broadcast_to(np.atleast_3d(sample), (*sample.shape[:2], 3)).reshape(-1, 3)


def _fit(picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Per palette: the share of pixels on each sixteenth of it, and the mean distance of pixels from it."""
    colours = _sample(picture)
    fits = [_nearest(colours, palette) for palette in _PALETTES]
    counts = [np.bincount(levels // 16, distances < _COLOUR_TOLERANCE, 16) for levels, distances in fits]
    return np.array(counts) / len(colours), np.array([distances.mean() for _, distances in fits])


def _nearest(colours: np.ndarray, palette: int) -> tuple[np.ndarray, np.ndarray]:
    """For BGR colours (n, 3), the nearest level of a palette and the distance to it."""
    entries = cv2.applyColorMap(np.arange(256, dtype=np.uint8), palette).reshape(256, 3).astype(np.float32)
    levels = ((entries**2).sum(axis=1) - 2 * colours.astype(np.float32) @ entries.T).argmin(axis=1)
    return levels, np.linalg.norm(colours - entries[levels], axis=1)


@cache
def _inverse(palette: int) -> np.ndarray:
    """The level of every colour, at 6 bits a channel: (64, 64, 64), with blue as the cold end."""
    centres = np.moveaxis(np.indices((64, 64, 64)), 0, -1) * 4 + 1.5
    levels = np.array([_nearest(plane.reshape(-1, 3), palette)[0] for plane in centres], np.uint8).reshape(64, 64, 64)
    return 255 - levels if palette == cv2.COLORMAP_RAINBOW else levels
