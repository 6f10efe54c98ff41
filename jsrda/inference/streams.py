"""Input that can be read only once: a pipe, or an iterator of frames or rows."""

import io
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from jsrda.errors import InputError
from jsrda.features.base import Source
from jsrda.features.feed import Feed
from jsrda.video.clip import rate_or_default
from jsrda.video.given import GivenArrays
from jsrda.video.live import LiveVideo
from jsrda.video.pipe import check_pipe, is_pipe, open_pipe, pipe_name
from jsrda.video.piped import holds_text, piped_footage
from jsrda.video.saved import SAVED_SUFFIX, save_frames


class Stream:
    """`path` names it in labels and in messages."""

    def __init__(self, given: Any, sources: Sequence[Source], fps: float | None) -> None:
        self._given, self._sources, self._is_pipe = given, sources, is_pipe(given)
        self.path = pipe_name(given) if self._is_pipe else Path("frames")
        self._stated_fps = sources[0].default_fps if fps is None else fps
        self._fps = rate_or_default(self.path, self._stated_fps)
        check_pipe(given)
        for source in sources:
            if not source.has_time or not (source.reads_footage or (len(sources) == 1 and not self._is_pipe)):
                way = "files, or in Python an iterator of rows" if source.has_time and len(sources) == 1 else "files"
                raise InputError(f"{self.path}: the model reads `{source.name}`, which is not footage; give it {way}")

    @property
    def is_footage(self) -> bool:
        return self._sources[0].reads_footage

    @contextmanager
    def feeds(self) -> Iterator[list[Feed]]:
        """One for each source."""
        if not self._is_pipe:
            arrays = GivenArrays(self.path, self._given, self._fps)
            yield self._feeds(LiveVideo.shared(self.path, arrays, len(self._sources)), arrays)
            return
        with open_pipe(self._given) as pipe:
            yield self._feeds(LiveVideo.shared(self.path, piped_footage(pipe, self._fps), len(self._sources)), None)

    @contextmanager
    def saved(self) -> Iterator[Path]:
        """All of it, as a temporary file."""
        with TemporaryDirectory(prefix="jsrda-") as folder:
            if self._is_pipe:
                with open_pipe(self._given) as pipe:
                    path = Path(folder, self.path.stem + (".csv" if holds_text(pipe) else ".video"))
                    with path.open("wb") as file:
                        shutil.copyfileobj(pipe, file)
            else:
                arrays, path = GivenArrays(self.path, self._given, self._fps), Path(folder, f"frames{SAVED_SUFFIX}")
                save_frames(path, arrays.pictures(), arrays.fps if arrays.states_rate else None)
            yield path

    def _feeds(self, videos: Sequence[LiveVideo], arrays: GivenArrays | None) -> list[Feed]:
        return [Feed(self.path, video, arrays, self._stated_fps) for video in videos]


def stream_or_clips(given: Any, sources: Sequence[Source], fps: float | None) -> Any:
    """A `Stream`, or else what the first source is to find clips in."""
    if isinstance(given, io.TextIOWrapper):  # such as sys.stdin, whose lines would be taken for paths
        given = given.buffer
    if isinstance(given, str | PathLike) or is_pipe(given):
        given = [given]
    if hasattr(given, "shape") or not isinstance(given, Iterable):
        return given
    head = list(islice(items := iter(given), 1))
    if head and sources[0].has_time and not (isinstance(head[0], str | PathLike) or is_pipe(head[0])):
        return Stream(chain(iter(head), items), sources, fps)
    clips = [*head, *items]
    if not (pipes := [each for each in clips if is_pipe(each)]):
        return clips
    if len(clips) > 1:
        raise InputError(f"{pipe_name(pipes[0])}: a stream must be the only input, since it may never end")
    return Stream(pipes[0], sources, fps)
