"""The mapping from a clip's pictures to 8-bit grey. It is chosen once per clip, so that it cannot flicker."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from itertools import islice

import cv2
import numpy as np

from jsrda.video.sensor import Curve, CurveFollower, grey_curve

Mapping = Callable[[np.ndarray], np.ndarray]

# False-colour palettes whose brightness rises and falls. Iron, lava and the like brighten steadily and need no help.
# matplotlib's jet and turbo are OpenCV's.
_RAINBOWS = ("jet", "turbo", "OpenCV rainbow", "matplotlib rainbow", "gist_rainbow")
_PALETTES = (*_RAINBOWS, "hot")  # "hot" shares its reds and yellows with the rainbows
_COLOUR_TOLERANCE = 32  # distance in 8-bit BGR that compression may move a colour off its palette
_ON_PALETTE = 0.85  # of the pixels; captions and scale bars may take the rest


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
    return partial(_looked_up, _inverse(palette))


def _looked_up(table: np.ndarray, picture: np.ndarray) -> np.ndarray:
    return picture if picture.ndim == 2 else table[tuple(np.moveaxis(picture >> 2, 2, 0))]


def sensor_mapping(pictures: Iterable[np.ndarray]) -> Mapping | None:
    """For 16-bit and float pictures: a rising map of the clip's values onto 0–255. None if none is finite."""
    curve = grey_curve(map(_values, pictures))
    return None if curve is None else partial(_curved, curve)


def _curved(curve: Curve, picture: np.ndarray) -> np.ndarray:
    return _along(curve, _values(picture))


def following_sensor_mapping(first: Iterable[np.ndarray], fps: float) -> Mapping:
    """The same for live pictures: it starts from the `first`, and learns from each picture that it maps."""
    follower = CurveFollower(map(_values, first), fps)

    def mapping(picture: np.ndarray) -> np.ndarray:
        return _along(follower.curve_for(values := _values(picture)), values)

    return mapping


def _along(curve: Curve, values: np.ndarray) -> np.ndarray:
    knots, greys = curve
    low, high = knots[0], knots[-1]
    gain = 255 / (high - low) if high > low else 0.0
    # The usual curve is a straight line, which is quicker to compute than to look up.
    levels = (np.clip(values, low, high) - low) * gain if len(knots) == 2 else np.interp(values, knots, greys)
    return np.ascontiguousarray(np.rint(np.nan_to_num(levels, copy=False)), np.uint8)


def _values(picture: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        return luminance(picture.astype(np.float32))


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


def _nearest(colours: np.ndarray, palette: str) -> tuple[np.ndarray, np.ndarray]:
    """For BGR colours (n, 3), the nearest level of a palette and the distance to it."""
    entries = _colours()[palette]
    levels = ((entries**2).sum(axis=1) - 2 * colours.astype(np.float32) @ entries.T).argmin(axis=1)
    return levels, np.linalg.norm(colours - entries[levels], axis=1)


@cache
def _inverse(palette: str) -> np.ndarray:
    """The level of every colour, at 6 bits a channel: (64, 64, 64)."""
    centres = np.moveaxis(np.indices((64, 64, 64)), 0, -1) * 4 + 1.5
    return np.array([_nearest(plane.reshape(-1, 3), palette)[0] for plane in centres], np.uint8).reshape(64, 64, 64)


@cache
def _colours() -> dict[str, np.ndarray]:
    """Each palette's 256 BGR colours, from its cold end."""
    from matplotlib import colormaps

    def of_opencv(number: int) -> np.ndarray:
        return cv2.applyColorMap(np.arange(256, dtype=np.uint8), number).reshape(256, 3)

    def of_matplotlib(name: str) -> np.ndarray:
        return np.asarray(colormaps[name](np.arange(256), bytes=True))[:, 2::-1]

    palettes = {
        "jet": of_opencv(cv2.COLORMAP_JET),
        "turbo": of_opencv(cv2.COLORMAP_TURBO),
        "OpenCV rainbow": of_opencv(cv2.COLORMAP_RAINBOW)[::-1],
        "matplotlib rainbow": of_matplotlib("rainbow"),
        "gist_rainbow": of_matplotlib("gist_rainbow_r"),
        "hot": of_opencv(cv2.COLORMAP_HOT),
    }
    return {name: colours.astype(np.float32) for name, colours in palettes.items()}
