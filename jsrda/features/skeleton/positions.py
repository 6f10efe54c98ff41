"""A file's numbers → its joints' positions: what the columns hold, and which joints were missed."""

from collections.abc import Iterator

import numpy as np

from jsrda.features.per_frame.array_source import Mapped, pieces
from jsrda.features.skeleton.gaps import ALONE, interpolated, shows_anyone, surroundings_of

LEAST_CONFIDENCE = 0.1
FURTHEST = 1e30  # some trackers write float32's largest value for a missed joint
SAMPLED_FRAMES = 8192  # at most


class Positions:
    """(frames, joints, 3) in pieces; NaN only for joints that are never seen. A long file is read several times."""

    def __init__(self, mapped: Mapped, third: str | None, from_pictures: bool) -> None:
        self._mapped, extremes = mapped, [*map(_extremes, self._joints(mapped))]
        self.dimensions, self._least_confidence = _columns_of(np.concatenate(extremes), third, from_pictures)
        self._only, self._surroundings = None, [ALONE]
        if len(extremes) == 1:
            (seen,) = self._seen()
            self._only, self.present = interpolated(seen), shows_anyone(seen)
        else:
            self._surroundings = surroundings_of(self._seen())
            self.present = np.concatenate([*map(shows_anyone, self._seen())])

    def __iter__(self) -> Iterator[np.ndarray]:
        return map(interpolated, self._seen(), self._surroundings) if self._only is None else iter([self._only])

    def sample(self) -> tuple[np.ndarray, np.ndarray]:
        """All of one piece, or else frames spread over those that show somebody; and which of them do."""
        if self._only is not None:
            return self._only, self.present
        shown = np.flatnonzero(self.present) if self.present.any() else np.zeros(1, int)
        chosen, parts, first = shown[:: -(-len(shown) // SAMPLED_FRAMES)].copy(), [], 0
        for piece in self:
            parts.append(piece[chosen[(chosen >= first) & (chosen < first + len(piece))] - first])
            first += len(piece)
        return np.concatenate(parts), self.present[chosen]

    @staticmethod
    def _joints(mapped: Mapped) -> Iterator[np.ndarray]:
        for piece in pieces(mapped):
            yield np.where(np.abs(joints := np.asarray(piece, float)) < FURTHEST, joints, np.nan)

    def _seen(self) -> Iterator[np.ndarray]:
        """With NaN for missed joints."""
        for joints in self._joints(self._mapped):
            positions, blank = np.zeros((*joints.shape[:2], 3)), _is_blank(joints)
            positions[..., : self.dimensions] = joints[..., : self.dimensions]
            if self.dimensions == 3:
                blank &= joints[..., 2] == joints[..., 0]
            missed = blank | _any_nan(positions)
            if self._least_confidence:
                missed |= joints[..., -1] < self._least_confidence
            positions[missed] = np.nan
            yield positions


def _is_blank(joints: np.ndarray) -> np.ndarray:
    x, y = joints[..., 0], joints[..., 1]
    return (x == y) & ((x == 0) | (x == -1))


def _any_nan(points: np.ndarray) -> np.ndarray:
    """A product is far quicker than `any` along so short an axis."""
    return np.isnan(points @ np.ones(points.shape[-1]))


def _extremes(joints: np.ndarray) -> np.ndarray:
    """(2, columns): the lowest and highest values of the joints that are given; (0, columns) without any."""
    usable = joints[~_is_blank(joints) & ~_any_nan(joints[..., :3])]
    return np.array([[column.min(), column.max()] for column in usable.T]).T if len(usable) else usable


def _columns_of(extremes: np.ndarray, third: str | None, from_pictures: bool) -> tuple[int, float | None]:
    """Whether the joints lie in 2 or 3 dimensions, and the confidence under which one is missed, if they have any."""
    columns = extremes.shape[1]
    is_flat = columns == 2 or not len(extremes) or np.ptp(extremes[:, 2]) == 0
    if columns == 3 and not is_flat:
        is_flat = third == "confidence" if third else _ends_in_confidence(extremes, from_pictures)
    dimensions = 2 if is_flat else 3
    if columns > dimensions and len(extremes) and (highest := extremes[:, -1].max()) > 0:
        return dimensions, LEAST_CONFIDENCE * (100 if highest > 10 else 1)  # some give percentages
    return dimensions, None


def _ends_in_confidence(points: np.ndarray, from_pictures: bool) -> bool:
    """Whether (n, 3) points are pixels, or shares of a picture, beside a column that is too small to be depth."""
    lowest, highest = points.min(axis=0), points.max(axis=0)
    if lowest[2] < 0:
        return False
    if (highest - lowest)[:2].max() > 20:
        return bool(highest[2] <= (100 if from_pictures else 10))
    return from_pictures and bool(lowest.min() > -1.5 and highest[:2].max() < 2.5 and highest[2] < 1.2)
