"""The mapping from a clip's pictures to 8-bit grey. It is chosen once per clip, so that it cannot flicker."""

from collections.abc import Callable, Iterable
from functools import cache

import cv2
import numpy as np

Mapping = Callable[[np.ndarray], np.ndarray]

# False-colour palettes whose brightness rises and falls. Iron, lava and the like brighten steadily and need no help.
_PALETTES = (cv2.COLORMAP_JET, cv2.COLORMAP_TURBO, cv2.COLORMAP_RAINBOW)
_COLOUR_TOLERANCE = 32  # distance in 8-bit BGR that compression may move a colour off its palette
_OUTLIER_PERCENT = 0.05  # of a frame's pixels, at each end


def luminance(picture: np.ndarray) -> np.ndarray:
    """0.299 R + 0.587 G + 0.114 B."""
    return np.ascontiguousarray(picture) if picture.ndim == 2 else cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)


def display_mapping(first: np.ndarray) -> Mapping:
    """For 8-bit pictures: the position along the palette if the first is drawn in a rainbow, else luminance."""
    if first.ndim == 2:
        return luminance
    sample = first[:: max(1, first.shape[0] // 32), :: max(1, first.shape[1] // 32)].reshape(-1, 3)
    if np.median(np.ptp(sample, axis=1)) < _COLOUR_TOLERANCE:
        return luminance  # mostly unsaturated, as nearly all ordinary footage is
    fits = {palette: _nearest(sample, palette) for palette in _PALETTES}
    palette = min(fits, key=lambda palette: fits[palette][1].mean())
    levels, distances = fits[palette]
    on_palette = distances < _COLOUR_TOLERANCE
    # A blue or green screen lies on the palette too, but does not run along it.
    if on_palette.mean() < 0.85 or len(np.unique(levels[on_palette] // 16)) < 6:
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
    """The lowest and highest value of a frame, without its dead and hot pixels."""
    finite = np.isfinite(values)
    if not finite.any():
        return None
    if not finite.all():
        values = np.where(finite, values, np.median(values[finite]))
    # The border is mirrored because the median would replicate it, and a hot corner pixel with it.
    smooth = cv2.medianBlur(cv2.copyMakeBorder(values, 2, 2, 2, 2, cv2.BORDER_REFLECT_101), 5)[2:-2:2, 2:-2:2]
    for candidates, percent in ((smooth, _OUTLIER_PERCENT), (values, 0)):
        low, high = np.percentile(candidates, [percent, 100 - percent])
        if high > low:  # otherwise the outliers are all that the frame shows
            break
    return float(low), float(high)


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
