"""A clip as a stream of grey frames."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from numbers import Real
from pathlib import Path
from typing import TypeVar

import numpy as np

from jsrda.errors import InputError
from jsrda.filenames import LOG_SUFFIXES, TIFF_SUFFIXES, frame_files
from jsrda.video.blocks import in_blocks
from jsrda.video.grey import Mapping, display_mapping, luminance, sensor_mapping
from jsrda.video.movie import Movie
from jsrda.video.saved import SAVED_SUFFIX, SavedFrames
from jsrda.video.sensor_log import SensorLog
from jsrda.video.source import (
    DEFAULT_FPS,
    BlockFootage,
    Damaged,
    Footage,
    PictureBlock,
    StoredFootage,
    TimedFrame,
    check_file,
    check_range,
    naming_errors,
)
from jsrda.video.stills import ArrayStack, FrameFolder, Stills, TiffStack

_Item = TypeVar("_Item")


class Video:
    """An opened clip. Its iterators may be repeated, and raise Damaged after the last frame that decodes.

    `fps`, `states_rate` and `anamorphic` are known at once; `width`, `height` and `remapped` (grey is not plain
    luminance, as for sensor values and false colour) after the first frame; `frame_count` grows as they come.
    """

    is_live = False

    def __init__(self, path: Path, source: StoredFootage, start: int, end: int | None, damage: str | None) -> None:
        self._describe(path, source)
        self._source, self._start, self._end, self._damage = source, start, end, damage

    def _describe(self, path: Path, source: Footage) -> None:
        self.path = path
        self.fps, self.states_rate, self.anamorphic = source.fps, source.states_rate, source.anamorphic
        self.frame_count = self.width = self.height = 0
        self.mapping: Mapping | None = None  # from pictures to grey
        self.keep_bytes = 0  # a clip of up to this size is decoded only once, for a caller who changes no frame
        self._kept: list[TimedFrame] = []

    def timed_frames(self) -> Iterator[TimedFrame]:
        """Contiguous uint8 frames (H, W) with their times."""
        if self._kept:
            yield from self._kept
            return
        kept = []
        for frame in self._decoded():
            if self.frame_count * frame.pixels.nbytes <= self.keep_bytes:
                kept.append(frame)
            yield frame
        self._kept = kept if len(kept) == self.frame_count else []

    def _decoded(self) -> Iterator[TimedFrame]:
        first = next(pictures := self.pictures())
        pictures = chain([first], pictures)
        self.height, self.width = first.pixels.shape[:2]
        if self.mapping is None or self.is_live:
            if first.pixels.dtype != np.uint8:
                self.mapping, pictures = self._sensor_mapping(pictures)
            else:
                self.mapping = display_mapping(first.pixels, self._surveyed_pixels())
        if (mapping := self.mapping) is None:
            raise InputError(f"{self.path}: every pixel is NaN or infinite")
        for count, (picture, time, duration) in enumerate(pictures, 1):
            self.frame_count = count
            yield TimedFrame(mapping(picture), time, duration)

    def _sensor_mapping(self, pictures: Iterator[TimedFrame]) -> tuple[Mapping | None, Iterator[TimedFrame]]:
        """With the pictures to apply it to, since finding it uses up those that are given."""
        return sensor_mapping(_sound_pixels(pictures)), self.pictures()

    def _surveyed_pixels(self) -> Iterator[np.ndarray]:
        return _sound_pixels(self.pictures())

    @property
    def remapped(self) -> bool:
        return self.mapping not in (None, luminance)

    @property
    def can_reduce(self) -> bool:
        """Whether the decoder can make nearly the `timed_frames` at another size. Ask after a first frame."""
        return not (self.is_live or self.remapped) and isinstance(self._source, Movie)

    @property
    def can_seek(self) -> bool:
        return not isinstance(self._source, Movie) or self._source.index() is not None

    def listed_frames(self) -> tuple[int, Sequence[int]]:
        """How many frames a whole file should have, and its key frames, as far as that is known without decoding."""
        if self.is_live or self._start or self._end is not None:
            return 0, []
        if isinstance(self._source, Movie):
            return self._source.listed_frames()
        return (self._source.count if isinstance(self._source, Stills) else 0), []

    def part(self, start: int, stop: int | None, size: tuple[int, int] | None = None) -> Iterator[TimedFrame]:
        """Some of the `timed_frames`, after a first one. If it `can_reduce`, they may be of another (width, height)."""
        first, last = self._start + start, self._end if stop is None else self._start + stop - 1
        if isinstance(self._source, Movie):
            pictures = self._source.pictures(first, last, size, is_part=True)
        else:
            pictures = self._source.pictures(first, last)
        mapping = self.mapping or luminance
        return (picture._replace(pixels=mapping(picture.pixels)) for picture in self._with_damage(pictures))

    def coloured_frames(self) -> Iterator[TimedFrame]:
        """The pictures; but grey frames where their values are no colours: sensor values, and rainbow palettes."""
        first = next(pictures := self.pictures())
        if first.pixels.dtype == np.uint8 and display_mapping(first.pixels, self._surveyed_pixels()) is luminance:
            return chain([first], pictures)
        return self.timed_frames()

    def pictures(self) -> Iterator[TimedFrame]:
        """The frames as they are stored, with their times: (H, W) or BGR (H, W, 3), of any type of number."""
        return self._with_damage(self._source.pictures(self._start, self._end))

    def picture_blocks(self) -> Iterator[PictureBlock]:
        """The frames of `pictures`, a few megabytes at a time."""
        if isinstance(self._source, BlockFootage):
            return self._with_damage(self._source.blocks(self._start, self._end))
        return self.in_blocks(self.pictures())

    def in_blocks(self, frames: Iterator[TimedFrame]) -> Iterator[PictureBlock]:
        return in_blocks(frames)

    def _with_damage(self, items: Iterator[_Item]) -> Iterator[_Item]:
        with _needing_a_frame():
            yield next(items)
        yield from items
        if self._damage:
            raise Damaged(self._damage)

    def frames(self) -> Iterator[np.ndarray]:
        return (frame.pixels for frame in self.timed_frames())


def open_video(
    path: Path | str, start: int | None = None, end: int | None = None, share: float = 1.0, fps: float | None = None
) -> Video:
    """Open a video file, a frame folder, a .npy stack, a multi-page TIFF or a thermal array's CSV log.

    `start` and `end` are frame positions from 0, both included. `share` keeps that first part of the range.
    `fps` is the rate of footage that states none, 25 by default.
    """
    path = Path(path)
    start = _first_frame(path, start, end)
    if not 0 < share <= 1:
        raise InputError(f"{path}: the share to keep must be above 0 and at most 1, not {share}")
    source, damage = _open_source(path, fps), None
    if share < 1:  # damage anywhere in the range changes its length, and so the share
        spans, damage = _collect(source.spans(start, end))
        end = start + max(1, round(share * len(spans))) - 1
    return Video(path, source, start, end, damage)


def frame_times(path: Path | str, fps: float | None = None, *, for_ranges: bool = False) -> np.ndarray:
    """For n frames, n + 1 seconds: the start of each, then the end of the last.

    Of a damaged file these are the frames that decode; reading them names the damage. `for_ranges`, a long file's
    frames are those that its container lists, since a late range is sought by that list.
    """
    source = _open_source(Path(path), fps)
    if for_ranges and isinstance(source, Movie) and (listed := source.listed_times()) is not None:
        return listed
    spans, _ = _collect(source.spans(0, None))
    return np.array([*(time for time, _ in spans), round(sum(spans[-1]), 9)])


def source_files(path: Path | str, start: int | None = None, end: int | None = None) -> list[Path]:
    """The files whose bytes determine a clip, in order."""
    path = Path(path)
    start = _first_frame(path, start, end)
    with naming_errors(path):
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


def rate_or_default(path: Path, fps: float | None) -> float:
    fps = DEFAULT_FPS if fps is None else fps
    if not (isinstance(fps, Real) and 0 < fps < np.inf):
        raise InputError(f"{path}: the frame rate must be a number above 0, not {fps!r}")
    return fps


def _open_source(path: Path, fps: float | None) -> StoredFootage:
    fps = rate_or_default(path, fps)
    with _needing_a_frame(), naming_errors(path):
        if path.is_dir():
            return FrameFolder(path, fps)
        check_file(path)
        if path.suffix.lower() in LOG_SUFFIXES:
            return SensorLog(path, fps)
        if path.suffix == SAVED_SUFFIX:
            return SavedFrames(path, fps)
        if path.suffix.lower() == ".npy":
            return ArrayStack(path, fps)
        return TiffStack(path, fps) if path.suffix.lower() in TIFF_SUFFIXES else Movie(path, fps)


@contextmanager
def _needing_a_frame() -> Iterator[None]:
    """Damage that leaves no frame to answer for is a plain refusal."""
    try:
        yield
    except Damaged as error:
        raise InputError(str(error)) from None


def _collect(items: Iterator[_Item]) -> tuple[list[_Item], str | None]:
    """All the items, at least one, and the message of the damage that ended them."""
    with _needing_a_frame():
        collected = [next(items)]
    try:
        collected.extend(items)
    except Damaged as error:
        return collected, str(error)
    return collected, None


def _sound_pixels(pictures: Iterable[TimedFrame]) -> Iterator[np.ndarray]:
    """For a pass that only looks at the clip. The pass that yields its frames names the damage."""
    with suppress(Damaged):
        yield from (picture.pixels for picture in pictures)
