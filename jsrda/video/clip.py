"""A clip as a stream of grey frames."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import cv2
import numpy as np

from jsrda.errors import InputError
from jsrda.filenames import TIFF_SUFFIXES, frame_files
from jsrda.video.grey import display_mapping, sensor_mapping
from jsrda.video.movie import Movie
from jsrda.video.source import Source, check_file, check_range, reading
from jsrda.video.stills import ArrayStack, FrameFolder, TiffStack


class Video:
    """An opened clip. `fps` is known at once; the other attributes once `frames()` is exhausted."""

    def __init__(self, path: Path, source: Source, start: int, end: int | None, min_frames: int) -> None:
        self.path = path
        self.fps = source.fps
        self.frame_count = self.width = self.height = 0
        self.stretched = False
        self._source, self._start, self._end, self._min_frames = source, start, end, min_frames

    def frames(self) -> Iterator[np.ndarray]:
        """Contiguous uint8 frames (H, W). Damage raises InputError, possibly after some frames. May be repeated."""
        frames = self._grey_frames()
        head = list(islice(frames, max(1, self._min_frames)))
        self.height, self.width = head[0].shape
        self.stretched = len(head) < self._min_frames
        stream = chain(_stretch(head, self._min_frames) if self.stretched else iter(head), frames)
        del head
        for count, frame in enumerate(stream, 1):
            self.frame_count = count
            yield frame

    def _grey_frames(self) -> Iterator[np.ndarray]:
        pictures = self._source.pictures(self._start, self._end)
        first = next(pictures)
        pictures = chain([first], pictures)
        if first.dtype == np.uint8:
            return map(display_mapping(first, self._source.pictures(self._start, self._end)), pictures)
        mapping = sensor_mapping(pictures)
        if mapping is None:
            raise InputError(f"{self.path}: every pixel is NaN or infinite")
        return map(mapping, self._source.pictures(self._start, self._end))


def open_video(
    path: Path | str, start: int | None = None, end: int | None = None, share: float = 1.0, min_frames: int = 16
) -> Video:
    """Open a video file, a frame folder, a .npy stack or a multi-page TIFF.

    `start` and `end` are frame positions from 0, both included. `share` keeps that first part of the range.
    A clip of fewer than `min_frames` frames is stretched to that many.
    """
    path = Path(path)
    start = _first_frame(path, start, end)
    if not 0 < share <= 1:
        raise InputError(f"{path}: the share to keep must be above 0 and at most 1, not {share}")
    source = _open_source(path)
    if share < 1:
        count = source.count()
        check_range(path, start, end, count)
        length = (count if end is None else end + 1) - start
        end = start + max(1, round(share * length)) - 1
    return Video(path, source, start, end, min_frames)


def source_files(path: Path | str, start: int | None = None, end: int | None = None) -> list[Path]:
    """The files whose bytes determine a clip, in order."""
    path = Path(path)
    start = _first_frame(path, start, end)
    with reading(path):
        if not path.is_dir():
            check_file(path)
            return [path]
    files = frame_files(path)
    check_range(path, start, end, len(files))
    return files[start : None if end is None else end + 1]


def _first_frame(path: Path, start: int | None, end: int | None) -> int:
    start = start or 0
    if start < 0 or (end is not None and end < start):
        raise InputError(
            f"{path}: frames {start} to {'the end' if end is None else end} are not a range counted from 0"
        )
    return start


def _open_source(path: Path) -> Source:
    with reading(path):
        if path.is_dir():
            return FrameFolder(path)
        check_file(path)
        if path.suffix.lower() == ".npy":
            return ArrayStack(path)
        return TiffStack(path) if path.suffix.lower() in TIFF_SUFFIXES else Movie(path)


def _stretch(frames: list[np.ndarray], count: int) -> Iterator[np.ndarray]:
    """Blend neighbours in time. Repeating frames instead would make the motion stop and start."""
    for time in np.linspace(0, len(frames) - 1, count):
        before, weight = int(time), time % 1
        yield cv2.addWeighted(frames[before], 1 - weight, frames[min(before + 1, len(frames) - 1)], weight, 0)
