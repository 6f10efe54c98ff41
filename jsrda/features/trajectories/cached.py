"""Clips' trajectories in the cache, at 492 bytes each in place of 1,744."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from jsrda import trajectories
from jsrda.errors import InputError
from jsrda.features.base import ClipRows, Value
from jsrda.features.trajectories.tracking import TrackingJob
from jsrda.parallel.scheduler import Scheduler
from jsrda.store.cache import Cache, key_for
from jsrda.store.fingerprints import users_digest
from jsrda.store.storage import Unreadable, new_stored, open_stored
from jsrda.trajectories.columns import COLUMNS, DESCRIPTORS, RELATIVE_TIME
from jsrda.video import source_files

KIND = "trajectories"
# Raise this, and the revision of the surveys, when noise, rates, aspect ratios or thermal greys are treated otherwise.
PREPARATION_REVISION = 1
_SHAPE = DESCRIPTORS["shape"]
_HISTOGRAMS = slice(_SHAPE.stop, COLUMNS)
# Histogram values are square roots of shares, so they lie in 0…1 and are evenly spread.
_LEVELS = 255
_PACKED = np.dtype([("place", "<f4", RELATIVE_TIME), ("shape", "<f2", 30), ("histograms", "u1", COLUMNS - _SHAPE.stop)])


@dataclass(frozen=True)
class CachedTrajectories(ClipRows):
    key: str
    job: TrackingJob
    count: int
    frames: int
    blocks: int
    stretched: bool

    def read(
        self, cache: Cache, use: Callable[[Iterator[np.ndarray]], Value], chosen: np.ndarray | None = None
    ) -> Value:
        try:
            return use(_blocks(cache, self, chosen))
        except Unreadable:  # the entry is damaged: extract again, and start over
            _store(cache, self.key, self.job)
            return use(_blocks(cache, self, chosen))


def trajectories_key(cache: Cache, job: TrackingJob) -> str:
    content = users_digest(cache, source_files(job.path, job.start, job.end))
    boxes = job.boxes and users_digest(cache, [job.boxes])
    excerpt = (job.start or 0, job.end, job.share)
    # Footage that is tracked as it is stored has nothing more to its key, whatever preparing it would have done.
    preparation = [(PREPARATION_REVISION, job.fps, job.rate)] if job.altered else []
    return key_for("trajectories", content, boxes, excerpt, job.settings.model_dump(), *preparation)


def extract_all(
    cache: Cache, scheduler: Scheduler, clips: Sequence[TrackingJob]
) -> list[CachedTrajectories | InputError]:
    """Extract what the cache lacks. A clip that cannot be read gives its error, and the others go on."""
    found = scheduler.map("look up clips", partial(_look_up, cache), clips)
    # Copies of one clip are extracted once.
    missing = {key: clip for key, clip in zip(found, clips, strict=True) if isinstance(key, str)}
    cached = sum(isinstance(result, CachedTrajectories) for result in found)
    done = scheduler.map("extract", partial(_extract, cache), [*missing.items()], cached, trajectories.warm_up)
    made = dict(zip(missing, done, strict=True))
    results = []
    for result, clip in zip(found, clips, strict=True):
        if isinstance(result, str):
            # A copy of a bad file is tried too, for an error with its own name.
            failed_elsewhere = isinstance(made[result], InputError) and missing[result] != clip
            result = _extract(cache, (result, clip)) if failed_elsewhere else made[result]
        results.append(result)
    return results


def _look_up(cache: Cache, job: TrackingJob) -> CachedTrajectories | InputError | str:
    """The cached clip, or else its key."""
    try:
        key = trajectories_key(cache, job)
    except InputError as error:
        return error
    summary = cache.load(KIND, key)
    return key if summary is None else CachedTrajectories(key, job, **summary)


def _extract(cache: Cache, keyed: tuple[str, TrackingJob]) -> CachedTrajectories | InputError:
    try:
        return _store(cache, *keyed)
    except InputError as error:
        return error


def _store(cache: Cache, key: str, job: TrackingJob) -> CachedTrajectories:
    video = job.open()
    count = blocks = 0
    with new_stored(cache.path(KIND, key), KIND) as writer:
        for rows in job.blocks(video):
            writer.put(f"block{blocks}", pack(rows))
            count, blocks = count + len(rows), blocks + 1
        if trajectories_key(cache, job) != key:
            raise InputError(f"{job.path}: the clip changed during the run")
        if not video.moves():
            count = blocks = 0
        writer.put_tree({"count": count, "frames": video.tracked_count, "blocks": blocks, "stretched": video.stretched})
    return CachedTrajectories(key, job, count, video.tracked_count, blocks, video.stretched)


def _blocks(cache: Cache, clip: CachedTrajectories, chosen: np.ndarray | None) -> Iterator[np.ndarray]:
    with open_stored(cache.path(KIND, clip.key), KIND) as reader:
        for index in range(clip.blocks):
            stored = reader.get(f"block{index}").view(_PACKED)
            if chosen is not None:
                stored, chosen = stored[chosen[chosen < len(stored)]], chosen[chosen >= len(stored)] - len(stored)
            rows = unpack(stored)
            trajectories.set_relative_time(rows, clip.frames)
            yield rows


def pack(rows: np.ndarray) -> np.ndarray:
    packed = np.empty(len(rows), _PACKED)
    packed["place"], packed["shape"] = rows[:, :RELATIVE_TIME], rows[:, _SHAPE]
    packed["histograms"] = rows[:, _HISTOGRAMS] * np.float32(_LEVELS) + np.float32(0.5)
    return packed.view(np.uint8)


def unpack(stored: np.ndarray) -> np.ndarray:
    """(n, 436) float32, with the relative time unset."""
    packed = stored.view(_PACKED)
    rows = np.empty((len(packed), COLUMNS), np.float32)
    rows[:, :RELATIVE_TIME], rows[:, RELATIVE_TIME], rows[:, _SHAPE] = packed["place"], 0, packed["shape"]
    np.multiply(packed["histograms"], np.float32(1 / _LEVELS), out=rows[:, _HISTOGRAMS])
    return rows
