"""Whether anything moves between two denoised frames, and how large it is."""

import cv2
import numpy as np

from jsrda.video.noise import halved, squared_change

SAMPLE_SECONDS = 0.15  # long enough for the slowest motion that is tracked to show
# In grey levels. A codec's flicker on a still scene stays below it; the least that an IXMAS actor does makes 11.
_LEAST_CHANGE = 5.0
_LEAST_SHARE_OF_CONTRAST = 0.15  # a dim picture has dim movers, and dim flicker
_OUTLINE = 0.08  # of the strongest change
_ALL_OVER = 0.75  # of both sides: changes that spread further may be the camera's own motion
_MISALIGNMENT = 0.15  # of the contrast around a pixel
_LINK = 0.02  # of the short side: parts this close are one mover


class Sampler:
    """Picks frames SAMPLE_SECONDS apart, to be compared."""

    def __init__(self) -> None:
        self._picture: np.ndarray | None = None
        self._time = -np.inf

    def pair(self, frame: np.ndarray, time: float) -> tuple[np.ndarray, np.ndarray] | None:
        """The previous sample and this one, halved; None if no sample is due."""
        if time - self._time < SAMPLE_SECONDS:
            return None
        earlier, self._picture, self._time = self._picture, halved(frame), time
        return None if earlier is None or earlier.shape != self._picture.shape else (earlier, self._picture)


def moves(earlier: np.ndarray, later: np.ndarray) -> bool:
    """Whether two halved frames differ by more than compression, or a change of exposure, makes them."""
    least = np.clip(_LEAST_SHARE_OF_CONTRAST * later.std(), 1.0, _LEAST_CHANGE)
    return all(squared_change(each, later).max() > least**2 for each in (earlier, _exposed_like(earlier, later)))


def mover_size(earlier: np.ndarray, later: np.ndarray) -> float | None:
    """The height or width, whichever is greater, of the largest thing that moves, as a share of the short side."""
    changed = _changed(earlier, later)
    _, _, width, height = cv2.boundingRect(changed)
    if width > _ALL_OVER * changed.shape[1] and height > _ALL_OVER * changed.shape[0]:
        steadied = _changed(*_aligned(earlier, later))
        changed = steadied if 2 * steadied.sum() < changed.sum() else changed
    if changed.sum() < 4:
        return None
    reach = 2 * max(1, round(_LINK * min(changed.shape))) + 1
    _, parts = cv2.connectedComponents(cv2.dilate(changed, np.ones((reach, reach), np.uint8)))
    largest = np.bincount(parts[changed > 0]).argmax()
    _, _, width, height = cv2.boundingRect(changed * (parts == largest))
    return max(width, height) / min(changed.shape)


def _changed(earlier: np.ndarray, later: np.ndarray, slack: np.ndarray | float = 0.0) -> np.ndarray:
    change = np.abs(later - _exposed_like(earlier, later)) - slack
    return (change > max(2.0, _OUTLINE * change.max())).astype(np.uint8)


def _exposed_like(picture: np.ndarray, other: np.ndarray) -> np.ndarray:
    """With the gain and offset that most of the other picture has, as after flicker or automatic exposure."""
    step = 1 + min(picture.shape) // 32
    values, rises = picture[::step, ::step].ravel(), (other - picture)[::step, ::step].ravel()
    order = np.argsort(values)
    dark, bright = order[: (len(order) + 1) // 2], order[(len(order) + 1) // 2 :]
    (low, low_rise), (high, high_rise) = ((values[half].mean(), _median(rises[half])) for half in (dark, bright))
    return picture + low_rise + (picture - low) * ((high_rise - low_rise) / max(high - low, 8))


def _median(values: np.ndarray) -> np.floating:
    """On so few values, `np.median` spends most of its time on its options."""
    ordered = np.sort(values)
    return (ordered[len(values) // 2] + ordered[(len(values) - 1) // 2]) / 2


def _aligned(earlier: np.ndarray, later: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray | float]:
    """The pair without the camera's motion, and the differences that are left to expect at edges."""
    height, width = later.shape
    taper = cv2.createHanningWindow((width, height), cv2.CV_32F)
    (right, down), _ = cv2.phaseCorrelate(later * taper, earlier * taper)
    warp = np.array([[1, 0, right], [0, 1, down]], np.float32)
    try:
        cv2.findTransformECC(later, earlier, warp, cv2.MOTION_AFFINE, (cv2.TERM_CRITERIA_COUNT, 5, 0))
    except cv2.error:  # the pictures have too little in common
        return earlier, later, 0.0
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    moved = cv2.warpAffine(earlier, warp, (width, height), later.copy(), flags, cv2.BORDER_TRANSPARENT)
    return moved, later, _MISALIGNMENT * cv2.morphologyEx(later, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
