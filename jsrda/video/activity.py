"""Whether anything moves between two denoised frames, and how large it is."""

import cv2
import numpy as np

from jsrda.video.noise import halved, squared_change

SAMPLE_SECONDS = 0.15  # long enough for the slowest motion that is tracked to show
# In grey levels. A codec's flicker on a still scene stays below it; the least that an IXMAS actor does makes 11.
_LEAST_CHANGE = 5.0
_LEAST_SHARE_OF_CONTRAST = 0.15  # a dim picture has dim movers, and dim flicker
_OUTLINE = 0.08  # of the strongest change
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
        return None if earlier is None else (earlier, self._picture)


def moves(earlier: np.ndarray, later: np.ndarray) -> bool:
    """Whether two halved frames differ by more than compression makes them."""
    change = np.sqrt(squared_change(earlier, later).max())
    return bool(change > _LEAST_CHANGE or change > max(1.0, _LEAST_SHARE_OF_CONTRAST * later.std()))


def mover_size(earlier: np.ndarray, later: np.ndarray) -> float | None:
    """The height or width, whichever is greater, of the largest thing that moves, as a share of the short side."""
    change = later - earlier
    change = np.abs(change - np.median(change[::2, ::2]))  # a camera that adjusts its exposure changes every pixel
    changed = (change > max(2.0, _OUTLINE * change.max())).astype(np.uint8)
    if changed.sum() < 4:
        return None
    reach = 2 * max(1, round(_LINK * min(change.shape))) + 1
    _, parts = cv2.connectedComponents(cv2.dilate(changed, np.ones((reach, reach), np.uint8)))
    largest = np.bincount(parts[changed > 0]).argmax()
    _, _, width, height = cv2.boundingRect(changed * (parts == largest))
    return max(width, height) / min(change.shape)
