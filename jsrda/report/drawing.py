"""Trajectories drawn over frames: green tracks with red heads. Points are (x, y) in the frame's pixels."""

from collections.abc import Iterable, Iterator

import numpy as np

from jsrda.trajectories.constants import TRAJECTORY_FRAMES

LEGIBLE_SIDE = 360  # smaller frames are enlarged by a whole factor, to at least this short side
LONGEST_SIDE = 1920  # unless that would pass this long side
GREEN, RED = (40, 230, 70), (255, 40, 40)
_FRACTION_BITS = 4  # OpenCV draws at sub-pixel positions given in fixed point


def legible(frame: np.ndarray) -> np.ndarray:
    """A small frame, grey or in colour, enlarged by a whole factor."""
    import cv2

    zoom = max(1, min(-(-LEGIBLE_SIDE // min(frame.shape[:2])), LONGEST_SIDE // max(frame.shape[:2])))
    return cv2.resize(frame, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)


def _draw(frame: np.ndarray, tracks: list[np.ndarray]) -> np.ndarray:
    """`tracks` holds arrays (n, length, 2), each of one length."""
    import cv2

    enlarged = legible(frame)
    zoom = len(enlarged) // len(frame)
    picture = cv2.cvtColor(enlarged, cv2.COLOR_GRAY2RGB)
    thickness = max(1, min(enlarged.shape) // 720)
    # Pixel centres are whole numbers, before and after enlarging.
    fixed = [np.rint(((group + 0.5) * zoom - 0.5) * 2**_FRACTION_BITS).astype(np.int32, order="C") for group in tracks]
    lines = [line for group in fixed for line in group]
    cv2.polylines(picture, lines, False, GREEN, thickness, cv2.LINE_AA, _FRACTION_BITS)
    radius = round(1.5 * thickness * 2**_FRACTION_BITS)
    for line in lines:
        cv2.circle(picture, line[-1].tolist(), radius, RED, cv2.FILLED, cv2.LINE_AA, _FRACTION_BITS)
    return picture


def draw_picture(frame: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Whole trajectories (n, 16, 2) over a grey uint8 frame, as RGB uint8."""
    return _draw(frame, [points])


def draw_video(frames: Iterable[np.ndarray], batches: Iterable[tuple[np.ndarray, np.ndarray]]) -> Iterator[np.ndarray]:
    """Each grey frame as RGB, with every trajectory that passes through it drawn up to that frame.

    batches: (last frames (n,), points (n, 16, 2)), ordered by last frame, which is counted from 0 and holds the
    last point. They are read only as far ahead as a trajectory is long.
    """
    pending = iter(batches)
    ends, points = np.empty(0, np.int64), np.empty((0, TRAJECTORY_FRAMES, 2), np.float32)
    for number, frame in enumerate(frames):
        while (not len(ends) or ends[-1] < number + TRAJECTORY_FRAMES) and (batch := next(pending, None)) is not None:
            ends, points = np.concatenate([ends, batch[0].astype(np.int64)]), np.concatenate([points, batch[1]])
        starts = np.searchsorted(ends, number + np.arange(TRAJECTORY_FRAMES + 1))
        yield _draw(
            frame,
            [points[starts[left] : starts[left + 1], : TRAJECTORY_FRAMES - left] for left in range(TRAJECTORY_FRAMES)],
        )
        ends, points = ends[starts[1] :], points[starts[1] :]


def png_bytes(rgb: np.ndarray) -> bytes:
    import cv2

    return cv2.imencode(".png", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))[1].tobytes()
