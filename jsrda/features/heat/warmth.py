"""A thermal array's frames → how much warmer than the empty room each pixel is."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

import cv2
import numpy as np

from jsrda.errors import InputError
from jsrda.video import Damaged, PictureBlock, Video

LARGEST_SIDE = 32  # larger frames are reduced until their shorter side has this length
SMOOTHING = 0.7  # pixels, in frames of 16×16 or more
# People only ever add warmth, so a pixel shows the room unless someone stays on it for 70% of the time.
ROOM_QUANTILE = 0.3
SAMPLED_FRAMES = 2048  # at most, for the room
# In a shorter file the person may never leave, so the room counts only away from where the picture changes.
SHORTEST_RECORDING = 20.0  # seconds
CHANGE_OVER_NOISE = 4.0
CHANGE_SMOOTHING = 0.1  # as a share of the frame's side; noise is finer than a person
REACH = 0.2  # of a body from where it moves, as a share of the frame's side
WARM_UP_FRAMES = 32  # at most
REMEMBERED_SECONDS = 1200  # at least, of a live room
REVIEW_SECONDS = 0.5, 10  # between two estimates of it: at first, and later
_HELD_BYTES = 32 << 20  # a longer file is read twice


def warmth_of(video: Video) -> Iterator[PictureBlock]:
    """Blocks of float32 frames. Raises Damaged after the last."""
    held: list[PictureBlock] | None = []
    sample, is_whole = _RoomSample(), False
    with suppress(Damaged):
        for block in _levelled(video):
            sample.add(block)
            fits = sample.count * block.pixels[0].nbytes <= _HELD_BYTES
            held = [*held, block] if held is not None and fits else None
        is_whole = True
    room = _room(np.array(sample.frames), sample.seconds)
    for block in held if held and is_whole else _levelled(video):
        yield block._replace(pixels=block.pixels - room)


def live_warmth_of(video: Video) -> Iterator[tuple[PictureBlock, np.ndarray]]:
    """The same from the room as it has been so far. Each block comes with the frame before it, in the same room.

    A stream's first seconds are the start of a recording, not a clip of one action, so all of the room counts.
    """
    sample, due, before = _RoomSample(longest_stride=REMEMBERED_SECONDS * video.fps / SAMPLED_FRAMES), 0.0, None
    for block in _levelled(video):
        sample.add(block)
        if sample.seconds >= due:
            room, due = _usual(np.array(sample.frames)), sample.seconds + np.clip(sample.seconds / 50, *REVIEW_SECONDS)
        yield block._replace(pixels=block.pixels - room), (block.pixels[0] if before is None else before) - room
        before = block.pixels[-1]


class _RoomSample:
    """Frames spread evenly over the footage; over its latest part, once they lie `longest_stride` apart."""

    def __init__(self, longest_stride: float = np.inf) -> None:
        self.frames, self._stride, self._longest_stride = list[np.ndarray](), 1, longest_stride
        self.count, self.seconds = 0, 0.0

    def add(self, block: PictureBlock) -> None:
        self.frames += list(block.pixels[-self.count % self._stride :: self._stride].copy())
        while len(self.frames) > SAMPLED_FRAMES and self._stride < self._longest_stride:
            self.frames, self._stride = self.frames[::2], self._stride * 2
        del self.frames[:-SAMPLED_FRAMES]
        self.count, self.seconds = self.count + len(block.times), block.times[-1] + block.durations[-1]


def _levelled(video: Video) -> Iterator[PictureBlock]:
    """Smoothed, and less each frame's median: the sensor drifts."""
    blocks = video.picture_blocks()
    first = next(blocks)
    video.height, video.width = first.pixels.shape[1:3]
    for block in video.in_blocks(video.timed_frames()) if first.pixels.ndim == 4 else chain([first], blocks):
        if block.pixels.ndim == 4:
            raise InputError(f"{video.path}: some frames are grey and others in colour")
        frames = _reduced(block.pixels.astype(np.float32))
        if block is first:
            _skip_warming_up(frames)
        known = np.isfinite(frames)
        frames -= _medians(np.where(known, frames, np.nan))[:, None, None]
        frames = _smoothed(np.where(known, frames, 0))
        if not known.all():  # a dropped pixel takes its neighbours' value
            frames /= np.maximum(_smoothed(known.astype(np.float32)), 0.1)
        yield block._replace(pixels=frames)


def _skip_warming_up(frames: np.ndarray) -> None:
    """Some sensors' readings climb from 0 at first. The first settled frame stands in for those."""
    levels = _medians(frames[:WARM_UP_FRAMES])
    if 0 <= levels[0] < levels[-1] / 2:
        settled = np.argmin(np.append(np.diff(levels) > levels[-1] / 50, False))
        frames[:settled] = frames[settled]


def _medians(frames: np.ndarray) -> np.ndarray:
    """Of the pixels that are not NaN, which sort last. `nanmedian` is many times slower."""
    ordered = np.sort(frames.reshape(len(frames), -1), axis=1)
    return ordered[np.arange(len(frames)), np.count_nonzero(~np.isnan(ordered), axis=1) // 2]


def _smoothed(frames: np.ndarray) -> np.ndarray:
    from scipy import ndimage

    sigma = SMOOTHING * min(1, min(frames.shape[1:]) / 16)  # a coarser sensor is blurred enough
    rows, columns = (
        ndimage.gaussian_filter1d(np.eye(side, dtype=np.float32), sigma, mode="nearest") for side in frames.shape[1:]
    )
    return rows.T @ frames @ columns


def _reduced(frames: np.ndarray) -> np.ndarray:
    height, width = frames.shape[1:]
    if (scale := LARGEST_SIDE / min(height, width)) >= 1:
        return frames
    size = round(width * scale), round(height * scale)
    return np.array([cv2.resize(frame, size, interpolation=cv2.INTER_AREA) for frame in frames])


def _usual(frames: np.ndarray) -> np.ndarray:
    return np.sort(frames, axis=0)[int(ROOM_QUANTILE * len(frames))]


def _room(frames: np.ndarray, seconds: float) -> np.ndarray:
    from scipy import ndimage

    room = _usual(frames)
    if seconds >= SHORTEST_RECORDING:
        return room
    side = np.sqrt(room.size)
    change = np.ptp(ndimage.gaussian_filter(frames, CHANGE_SMOOTHING * side, mode="constant", axes=(1, 2)), axis=0)
    moving = change > max(CHANGE_OVER_NOISE * np.median(change), change.max() / 2)
    if not moving.any():
        return np.zeros_like(room)
    return room * np.clip(2 * ndimage.distance_transform_edt(~moving) / (REACH * side) - 2, 0, 1).astype(np.float32)
