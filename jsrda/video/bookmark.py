"""A decoder left where a range ended, so that a recording's ranges, taken in order, cost one pass through it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import av

from jsrda.video.playback import Playback


class Bookmark(NamedTuple):
    identity: tuple[object, ...]
    stream: av.VideoStream
    playback: Playback
    spans: Iterator[tuple[av.VideoFrame, float, float]]
    passed: int  # the number of frames that it has given


_left: list[Bookmark] = []


def identity_of(path: Path, fps: float) -> tuple[object, ...]:
    """It includes the process: a forked one would share its parent's place in the file."""
    status = path.stat()
    return path.absolute(), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns, fps, os.getpid()


def leave_bookmark(bookmark: Bookmark) -> None:
    drop_bookmark()
    _left.append(bookmark)


def take_bookmark(identity: tuple[object, ...], start: int, earliest: int = 0) -> Bookmark | None:
    """Never one that has passed damage, so that a range's result does not depend on what was read before."""
    with suppress(IndexError):
        bookmark = _left.pop()  # in one step, since a cluster's worker has several threads
        if (
            bookmark.identity == identity
            and earliest <= bookmark.passed <= start
            and bookmark.playback.damaged_at is None
        ):
            return bookmark
        bookmark.stream.container.close()
    return None


def drop_bookmark() -> None:
    """Close its file."""
    take_bookmark((), 0)
