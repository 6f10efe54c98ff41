"""A manifest's ranges in seconds → frames, by the frames' own timestamps."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from jsrda.datasets import Clip
from jsrda.errors import InputError
from jsrda.parallel.scheduler import Scheduler
from jsrda.store.cache import Cache, key_for
from jsrda.store.fingerprints import users_digest
from jsrda.video import frame_times, source_files

# People round an end up to the second, and a sound track may outlast the pictures.
_END_SLACK_SECONDS = 1.0


def in_frames(clips: Sequence[Clip], fps: float | None, cache: Cache, scheduler: Scheduler) -> list[Clip | InputError]:
    """The clips with `start` and `end` set. A recording is read once for all its ranges."""
    paths = list(dict.fromkeys(clip.path for clip in clips if is_timed(clip)))
    times = dict(zip(paths, scheduler.map("read times", partial(cached_times, cache, fps), paths), strict=True))
    return [framed(clip, times[clip.path]) if is_timed(clip) else clip for clip in clips]


def is_timed(clip: Clip) -> bool:
    return clip.start_seconds is not None or clip.end_seconds is not None


def cached_times(cache: Cache, fps: float | None, path: Path) -> np.ndarray | InputError:
    try:
        key = key_for("surveys", "times", users_digest(cache, source_files(path)), fps)
        return cache.remember("surveys", key, lambda: frame_times(path, fps, for_ranges=True))
    except InputError as error:
        return error


def framed(clip: Clip, times: np.ndarray | InputError) -> Clip | InputError:
    """The frames that start in the range. Its ends move to the nearest frame, since seconds are written rounded."""
    if isinstance(times, InputError):
        return times
    since, until = clip.start_seconds or 0.0, times[-1] if clip.end_seconds is None else clip.end_seconds
    if since >= times[-1] or until > times[-1] + _END_SLACK_SECONDS:
        return InputError(f"{clip.path}: {max(since, until):g} s is past the end (the footage lasts {times[-1]:g} s)")
    start, stop = (int(np.abs(times - seconds).argmin()) for seconds in (since, until))
    start = min(start, len(times) - 2)
    return replace(clip, start=start, end=max(start, stop - 1))
