"""What the sources that read a .npy file for each clip share."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from jsrda.datasets import Dataset
from jsrda.datasets.arrays import MAX_VALUES
from jsrda.errors import InputError
from jsrda.features.base import Blocks, Recording
from jsrda.features.feed import Feed
from jsrda.features.inputs import clips_under
from jsrda.features.per_frame.cached import FrameRows
from jsrda.features.per_frame.following import FollowedRecording
from jsrda.features.per_frame.measured import Measured
from jsrda.features.per_frame.source import FrameSource
from jsrda.filenames import companion, find_array_clips
from jsrda.parallel.scheduler import Scheduler
from jsrda.records import Clip
from jsrda.store.cache import Cache
from jsrda.video import TimedFrame
from jsrda.video.stills import map_array

Mapped = Callable[[], np.ndarray]  # gives a file's frames, mapped afresh: the pages of a map count as memory
PIECE_VALUES = 1 << 19


@dataclass
class ArraySource(FrameSource):
    """The base of `arrays` and `skeleton`, whose files stand alone or beside footage, and do not name their axes."""

    @abstractmethod
    def survey(self, files: Sequence[Path]) -> dict[str, Any]:
        """What a dataset's files show together, but not singly. It sees no labels."""

    @abstractmethod
    def measure_frames(self, name: Path, frames: np.ndarray, fps: float | None) -> Measured:
        """As `measure`, for an array whose first axis is time."""

    def check_frame(self, name: Path, number: int, frame: np.ndarray) -> None:
        """Refuse one frame of live input."""

    def live(self, feed: Feed, boxes: Path | None) -> Recording:
        """Each span is measured by itself."""
        assert feed.arrays
        given, has_fitted = feed.arrays, False

        def frames() -> Iterator[TimedFrame]:
            shape = None
            for number, frame in enumerate(given.arrays()):
                if frame.pixels.shape != (shape := frame.pixels.shape if shape is None else shape):
                    raise InputError(f"{feed.path}: frame {number} is {frame.pixels.shape}, but the first is {shape}")
                self.check_frame(feed.path, number, frame.pixels)
                yield frame

        def rows(values: np.ndarray, times: np.ndarray) -> Blocks | None:
            nonlocal has_fitted
            measured = self.measure_frames(feed.path, values, given.fps)
            if (error := self.mismatch(feed.path, measured.form)) and not has_fitted:
                raise error
            has_fitted |= measured.form is not None
            # Once the input has proved to be of the right form, a span that seems otherwise is a tracker's glitch.
            return None if error else self.clear_rows(measured.values[:], times)

        return FollowedRecording(feed.path, given.fps, frames(), rows)

    @property
    def surveyed(self) -> dict[str, Any]:
        return self.section.get("surveyed", {})

    def file_of(self, clip: Path) -> Path:
        return companion(clip, self.name)

    def find(self, given: Any) -> list[Path]:
        def clips_in(folder: Path) -> list[Path]:
            if not (found := find_array_clips(folder)):
                with suppress(InputError):
                    self.file_of(folder)
                    return [folder]  # of frames, with its file beside it
            return found

        return clips_under(given, clips_in, f"no file for `{self.name}`")

    def extract(
        self, clips: Sequence[Clip], dataset: Dataset, cache: Cache, scheduler: Scheduler
    ) -> list[FrameRows | InputError]:
        if not self.surveyed:
            files = []
            for path in sorted({clip.path for clip in dataset.clips}):
                with suppress(InputError):  # it is reported with its clip
                    files.append(self.file_of(path))
            self.section = self.section | {"surveyed": self.survey(files)}  # there, the cache's keys cover it
        return super().extract(clips, dataset, cache, scheduler)


def whole_array(file: Path) -> np.ndarray:
    """A .npy file's numbers, still on disk."""
    array, truncation = map_array(file)
    if truncation:
        raise InputError(truncation)
    if not array.size or not array.ndim:
        raise InputError(f"{file}: the array is empty, or one number; its shape is {array.shape}")
    if array.size > MAX_VALUES:
        raise InputError(f"{file}: it has {array.size:,} values; the limit is {MAX_VALUES:,}")
    return array


def pieces(mapped: Mapped) -> Iterator[np.ndarray]:
    """Some frames at a time."""
    frames = mapped()
    count, length = len(frames), max(1, PIECE_VALUES // frames[0].size)
    for first in range(0, count, length):
        yield (mapped() if first else frames)[first : first + length]
