"""Measured files in the cache, and their clips' rows."""

import hashlib
import logging
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from jsrda.errors import InputError
from jsrda.features.base import ClipRows, Value
from jsrda.features.per_frame.measured import Measured
from jsrda.features.ranges import cached_times, framed, is_timed
from jsrda.parallel.scheduler import Scheduler
from jsrda.records import Clip
from jsrda.store.cache import Cache, digest, key_for
from jsrda.store.fingerprints import users_digest
from jsrda.video import open_video, source_files
from jsrda.video.source import check_range

if TYPE_CHECKING:
    from jsrda.features.per_frame.source import FrameSource

log = logging.getLogger(__name__)
KIND = "measurements"
_HELD_BYTES = 256 << 20


class _Held:
    """What this process has read lately. Every fold reads the same clips, and opening a file costs more than a clip."""

    def __init__(self) -> None:
        self._arrays: dict[str, tuple[np.ndarray, ...]] = {}
        self._bytes = 0

    def get(self, key: str, make: Callable[[], tuple[np.ndarray, ...]]) -> tuple[np.ndarray, ...]:
        if (arrays := self._arrays.get(key)) is None:
            arrays = make()
            if self._bytes > _HELD_BYTES:
                self._arrays, self._bytes = {}, 0
            self._arrays[key] = arrays
            self._bytes += sum(array.nbytes for array in arrays)
        return arrays


_files, _clips = _Held(), _Held()


@dataclass(frozen=True)
class FrameRows(ClipRows):
    key: str
    count: int
    source: "FrameSource"
    file: Path
    file_key: str
    first: int
    last: int
    clarity: float
    stretched = False

    @property
    def form(self) -> Any:
        return self.source.form

    def read(
        self, cache: Cache, use: Callable[[Iterator[np.ndarray]], Value], chosen: np.ndarray | None = None
    ) -> Value:
        def load() -> tuple[np.ndarray, np.ndarray]:
            measured = _measured(self.source, self.file, self.file_key, cache)
            return measured.values[:], measured.times

        def rows() -> tuple[np.ndarray]:
            values, times = (array[self.first : self.last + 1] for array in _files.get(self.file_key, load))
            return (self.source.rows(values, times),)

        (found,) = _clips.get(self.key, rows)
        return use(iter([found if chosen is None else found[chosen]]))


def extract_all(
    source: "FrameSource", clips: Sequence[Clip], share: float, cache: Cache, scheduler: Scheduler
) -> list[FrameRows | InputError]:
    """A file is read once for all its clips."""
    started, by_path = time.perf_counter(), dict[Path, list[Clip]]()
    for clip in clips:
        by_path.setdefault(clip.path, []).append(clip)
    done = scheduler.map("extract", partial(_extract, source, share, cache), [*by_path.values()], None, source.warm_up)
    cached = sum(was_cached for was_cached, _ in done)
    log.info("extract: %d computed, %d cached, %.1f s", len(done) - cached, cached, time.perf_counter() - started)
    in_turn = {path: iter(results) for path, (_, results) in zip(by_path, done, strict=True)}
    return [next(in_turn[clip.path]) for clip in clips]


def _extract(
    source: "FrameSource", share: float, cache: Cache, clips: Sequence[Clip]
) -> tuple[bool, list[FrameRows | InputError]]:
    """Whether the cache had the file, and its clips' rows."""
    path = clips[0].path
    try:
        file = source.file_of(path)
        key = _key(source, file, cache)
        was_cached, measured = cache.path(KIND, key).exists(), _measured(source, file, key, cache)
        clock = measured.times
        if file != path and any(is_timed(clip) or clip.start or clip.end is not None for clip in clips):
            if isinstance(footage_times := cached_times(cache, source.fps, path), InputError):
                raise footage_times
            clock = measured.along(footage_times, file, path).times
    except InputError as error:
        return False, [error] * len(clips)
    source = replace(source, form=measured.form)

    def rows_of(clip: Clip | InputError) -> FrameRows | InputError:
        if isinstance(clip, InputError):
            return clip
        count, first = len(measured.values), clip.start or 0
        try:
            if measured.damage:  # only the footage can tell whether this range is whole
                deque(open_video(file, first, clip.end, fps=source.fps).picture_blocks(), maxlen=0)
            check_range(file, first, clip.end, count)
        except InputError as error:
            return error
        stop = first + max(1, round(share * ((count if clip.end is None else clip.end + 1) - first)))
        rows = source.rows(measured.values[first:stop], measured.times[first:stop])
        # By content, so that copies are known for what they are, however their files were written.
        content = digest(source.name, source.form, rows.shape, hashlib.sha256(rows.tobytes()).hexdigest())
        return FrameRows(content, len(rows), source, file, key, first, stop - 1, source.clarity(rows))

    return was_cached, [rows_of(framed(clip, clock) if is_timed(clip) else clip) for clip in clips]


def _key(source: "FrameSource", file: Path, cache: Cache) -> str:
    content = users_digest(cache, source_files(file))
    return key_for(KIND, source.name, source.revision, source.section, source.fps, content)


def _measured(source: "FrameSource", file: Path, key: str, cache: Cache) -> Measured:
    if (stored := cache.load(KIND, key)) is not None:
        return Measured(**stored)
    measured = source.measure(file, source.fps)
    if _key(source, file, cache) != key:
        raise InputError(f"{file}: the clip changed during the run")
    if not measured.damage:  # its message names the file, and a copy may lie elsewhere
        cache.store(KIND, key, vars(measured) | {"values": measured.values[:]})
    return measured
