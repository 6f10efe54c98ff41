"""Filling the cache with vectors ahead of the folds, so that no two of them fit the same encoder."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from jsrda import encoding
from jsrda.encoding import Encoder
from jsrda.experiment.held_rows import HeldRows
from jsrda.experiment.vectors import EncodedClips, by_encoder, encode
from jsrda.parallel.scheduler import Scheduler
from jsrda.store.cache import Cache
from jsrda.store.registry import state_arrays

# A job's encoders share the reading of its clips. More would save little, and an interruption would lose more.
MOST_ENCODERS = 16
MOST_BYTES = 128 << 20  # of the fitted encoders and vectors that a job gathers before it stores them

Group = Sequence[EncodedClips]  # what one encoder is to encode


def encode_all(cache: Cache, scheduler: Scheduler, wanted: Iterable[EncodedClips]) -> None:
    groups = by_encoder(each for each in wanted if each.by.encoder.learns)
    lacking = ([each for each in group if not cache.path("vectors", each.key).exists()] for group in groups)
    missing = [group for group in lacking if group]
    if groups:
        jobs = [*_jobs(missing, min(MOST_ENCODERS, scheduler.largest_batch(missing)))]
        warm_up = partial(encoding.warm_up, {type(group[0].by.encoder) for group in groups})
        scheduler.map("encode", partial(_run, cache), jobs, len(groups) - len(missing), warm_up, len(missing))


def _jobs(groups: Iterable[Group], size: int) -> Iterator[list[Group]]:
    """The groups of a job have the same clips, in the same order."""
    families: dict[object, list[Group]] = {}
    for group in groups:
        by_clips = {tuple(clip.key for clip in each.clips): each for each in group}
        families.setdefault(tuple(sorted(by_clips)), []).append([by_clips[keys] for keys in sorted(by_clips)])
    for family in families.values():
        count = -(-len(family) // size)
        yield from (family[len(family) * job // count : len(family) * (job + 1) // count] for job in range(count))


def _run(cache: Cache, job: Sequence[Group]) -> None:
    rows = HeldRows(cache, job[0][0].by.columns)
    groups: list[Group] = []
    encoders: list[Encoder] = []
    size = 0
    for group in job:
        groups.append(group)
        encoders.append(encoder := group[0].by.fitted(cache, rows))
        # An encoder's tables are about as large as its state.
        size += 2 * sum(array.nbytes for array in state_arrays(encoder))
        size += 3 * encoder.dimensions * max(len(each.clips) for each in group)
        if size > MOST_BYTES or group is job[-1]:
            for same_clips in zip(*groups, strict=True):
                encode(rows, same_clips, encoders)
            groups, encoders, size = [], [], 0
