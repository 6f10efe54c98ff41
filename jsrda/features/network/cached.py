"""Clips' rows in the cache."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from jsrda.errors import InputError
from jsrda.features.base import ClipRows, Value
from jsrda.features.network.footage import Excerpt, Footage, Sample
from jsrda.features.network.viewer import Viewer, device
from jsrda.parallel.scheduler import Scheduler
from jsrda.store.cache import Cache, key_for
from jsrda.store.fingerprints import users_digest
from jsrda.video import source_files

log = logging.getLogger(__name__)
KIND = "network"


@dataclass(frozen=True)
class NetworkRows(ClipRows):
    key: str
    count: int
    viewer: Viewer
    excerpt: Excerpt
    stretched = False

    def read(
        self, cache: Cache, use: Callable[[Iterator[np.ndarray]], Value], chosen: np.ndarray | None = None
    ) -> Value:
        if (rows := cache.load(KIND, self.key)) is None:  # the entry is damaged
            if error := _extract(cache, self):
                raise error
            rows = cache.require(KIND, self.key)
        return use(iter([(rows if chosen is None else rows[chosen]).astype(np.float32)]))


def extract_all(
    viewer: Viewer, excerpts: Sequence[Excerpt | InputError], cache: Cache, scheduler: Scheduler
) -> list[NetworkRows | InputError]:
    """Extract what the cache lacks. A clip that cannot be read gives its error, and the others go on."""
    started = time.perf_counter()
    found = scheduler.map("look up clips", partial(_look_up, viewer, cache), excerpts)
    readable = {index: clip for index, clip in enumerate(found) if isinstance(clip, NetworkRows)}
    missing = {index: clip for index, clip in readable.items() if not cache.path(KIND, clip.key).exists()}
    clips = [*missing.values()]
    if clips and not scheduler.address and device() != "cpu":
        # The workers only decode, and this process feeds the GPU.
        samples = scheduler.stream("network", partial(_sample, cache), clips)
        errors = [_store(cache, clip, sample) for clip, sample in zip(clips, samples, strict=True)]
    else:
        errors = scheduler.map("network", partial(_extract, cache), clips, None, viewer.warm_up)
    seconds = time.perf_counter() - started
    log.info("network: %d computed, %d cached, %.1f s", len(missing), len(readable) - len(missing), seconds)
    failed = dict(zip(missing, errors, strict=True))
    return [failed.get(index) or clip for index, clip in enumerate(found)]


def _key(viewer: Viewer, cache: Cache, excerpt: Excerpt) -> str:
    """Without the device and the precision: they only change the rounding, and unlike machines may share a cache."""
    content = users_digest(cache, source_files(excerpt.path, excerpt.start, excerpt.end))
    frames = (excerpt.start or 0, excerpt.end, excerpt.share, excerpt.fps)
    return key_for(KIND, content, frames, viewer.weights.revision, vars(viewer.sampling))


def _look_up(viewer: Viewer, cache: Cache, excerpt: Excerpt | InputError) -> NetworkRows | InputError:
    if isinstance(excerpt, InputError):
        return excerpt
    try:
        return NetworkRows(_key(viewer, cache, excerpt), viewer.architecture.num_frames, viewer, excerpt)
    except InputError as error:
        return error


def _extract(cache: Cache, clip: NetworkRows) -> InputError | None:
    return _store(cache, clip, _sample(cache, clip))


def _sample(cache: Cache, clip: NetworkRows) -> Sample | InputError:
    try:
        footage = Footage(clip.excerpt, clip.viewer.sampling)
        sample = footage.sample_whole()
        if _key(clip.viewer, cache, clip.excerpt) != clip.key:
            return InputError(f"{clip.excerpt.path}: the clip changed during the run")
    except InputError as error:
        return error
    return footage.damage or sample


def _store(cache: Cache, clip: NetworkRows, sample: Sample | InputError) -> InputError | None:
    """Trouble with the network is not the clip's fault, and fails the run."""
    if isinstance(sample, InputError):
        return sample
    cache.store(KIND, clip.key, clip.viewer.rows(sample))
    return None
