"""Recordings' steps in the cache. They are read just as `predict` reads them."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from jsrda.errors import InputError
from jsrda.features.base import Source
from jsrda.features.steps import step_rows
from jsrda.features.together import Together
from jsrda.parallel.scheduler import Scheduler
from jsrda.store.cache import REVISIONS, Cache, key_for
from jsrda.store.fingerprints import users_digest
from jsrda.store.storage import Unreadable, new_stored, open_stored
from jsrda.video import source_files

log = logging.getLogger(__name__)
KIND = "steps"
_BLOCK_BYTES = 8 << 20


@dataclass(frozen=True)
class StepJob:
    source: Source
    path: Path
    boxes: Path | None
    fps: float | None


@dataclass(frozen=True, eq=False)
class CachedSteps:
    key: str
    job: StepJob
    counts: np.ndarray  # of rows, in each of the source's windows
    steps: int
    times: np.ndarray  # each frame's start, then the last one's end
    fps: float

    def windows(self, cache: Cache, chosen: Sequence[int] | np.ndarray | None = None) -> Iterator[np.ndarray]:
        """The rows of each window, or of the `chosen` ones (sorted)."""
        wanted, source = iter(range(len(self.counts)) if chosen is None else chosen), self.job.source
        ends, number = np.cumsum(self.counts), next(wanted, None)
        for attempt in range(2):
            try:
                with open_stored(cache.path(KIND, self.key), KIND) as reader:
                    firsts, held, block = reader.get("firsts"), -1, np.empty((0, 0))
                    while number is not None:
                        start, count = ends[number] - self.counts[number], self.counts[number]
                        if count and (index := int(np.searchsorted(firsts, start, "right")) - 1) != held:
                            held, block = (
                                index,
                                reader.get(f"block{index}").reshape(firsts[index + 1] - firsts[index], -1),
                            )
                        start -= firsts[held]
                        yield (
                            source.unpacked(block[start : start + count])
                            if count
                            else np.empty((0, source.columns.width))
                        )
                        number = next(wanted, None)
                return
            except Unreadable:  # the entry is damaged: extract again, and go on
                if attempt:
                    raise
                _store(cache, self.key, self.job)


def extract_steps(jobs: Sequence[StepJob], cache: Cache, scheduler: Scheduler) -> list[CachedSteps | InputError]:
    """All for one source. A file that cannot be read gives its error, and the others go on."""
    started, source = time.perf_counter(), jobs[0].source
    found = scheduler.map("look up recordings", partial(_look_up, cache), jobs)
    missing = [(key, job) for key, job in zip(found, jobs, strict=True) if isinstance(key, str)]
    scheduler = source.scheduler_for_inputs(scheduler) if missing else scheduler
    made = iter(scheduler.map("steps", partial(_extract, cache), missing, None, source.warm_up))
    log.info(
        "steps: %d computed, %d cached, %.1f s", len(missing), len(jobs) - len(missing), time.perf_counter() - started
    )
    return [next(made) if isinstance(each, str) else each for each in found]


def content_of(cache: Cache, source: Source, path: Path) -> str:
    """The same for copies of a file."""
    return users_digest(cache, source_files(source.file_of(path)))


def _key(cache: Cache, job: StepJob) -> str:
    source: Any = job.source
    # Footage beside the source's file gives it its clock.
    others = [*(source_files(job.path) if source.file_of(job.path) != job.path else []), *filter(None, [job.boxes])]
    content = content_of(cache, source, job.path), others and users_digest(cache, others)
    revisions = REVISIONS.get(source.name), getattr(source, "revision", None)
    return key_for(KIND, source.name, revisions, asdict(source), content, job.fps)


def _look_up(cache: Cache, job: StepJob) -> CachedSteps | InputError | str:
    """The cached steps, or else their key."""
    try:
        key = _key(cache, job)
    except InputError as error:
        return error
    summary = cache.load(KIND, key)
    return key if summary is None else CachedSteps(key, job, **summary)


def _extract(cache: Cache, keyed: tuple[str, StepJob]) -> CachedSteps | InputError:
    try:
        return _store(cache, *keyed)
    except InputError as error:
        return error


def _store(cache: Cache, key: str, job: StepJob) -> CachedSteps:
    source, steps = job.source, 0
    counts, firsts, held = list[int](), [0], list[np.ndarray]()
    openers = source.inputs([job.path], job.fps, job.boxes)
    with closing(Together(openers)) as recording, new_stored(cache.path(KIND, key), KIND) as writer:

        def write_held() -> None:
            if held:
                writer.put(f"block{len(firsts) - 1}", block := np.concatenate(held))
                firsts.append(firsts[-1] + len(block))
                held.clear()

        for (rows,) in step_rows(recording, [source]):
            steps += 1
            if rows is not None:
                counts.append(len(rows))
                held += [source.packed(rows)] if len(rows) else []
            if sum(each.nbytes for each in held) > _BLOCK_BYTES:
                write_held()
        write_held()
        if recording.damage:
            raise recording.damage
        if _key(cache, job) != key:
            raise InputError(f"{job.path}: the clip changed during the run")
        times = np.array([*recording.times, recording.seconds(0, len(recording.times) - 1)[1]])
        summary: dict[str, Any] = {"counts": np.array(counts), "steps": steps, "times": times, "fps": recording.fps}
        writer.put("firsts", np.array(firsts))
        writer.put_tree(summary)
    return CachedSteps(key, job, **summary)
