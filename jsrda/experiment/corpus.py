"""A dataset made ready for folds: listed, filmed if it is synthetic, and extracted."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

import numpy as np

from jsrda.datasets import Clip, Dataset, DatasetSettings, load_dataset
from jsrda.errors import InputError
from jsrda.experiment.vectors import Imported
from jsrda.features.ranges import in_frames
from jsrda.features.trajectories.cached import Extracted, extract_all
from jsrda.features.trajectories.extraction import Extraction
from jsrda.features.trajectories.standard import Standard
from jsrda.features.trajectories.survey import survey_all
from jsrda.filenames import natural_key
from jsrda.parallel.scheduler import Scheduler
from jsrda.store.cache import Cache, key_for
from jsrda.studio.cached import filmed
from jsrda.trajectories import TrajectorySettings

Result = TypeVar("Result")


def open_dataset(settings: DatasetSettings, cache: Cache, scheduler: Scheduler) -> Dataset:
    if settings.layout == "synthetic":
        settings = settings.model_copy(update={"root": filmed(settings.studio, cache, scheduler)})
    return load_dataset(settings)


@dataclass
class Corpus:
    dataset: Dataset
    settings: TrajectorySettings
    share: float
    fps: float | None  # of footage that states none
    standard: Standard | None = None  # set by the first clips that are extracted
    extracted: dict[str, Extracted] = field(default_factory=dict)  # by clip name
    failed: dict[str, str] = field(default_factory=dict)  # clip name -> cause
    _imported: dict[tuple[int | None, ...], Imported] = field(default_factory=dict)

    @property
    def views(self) -> list[str]:
        return sorted({clip.view for clip in self.dataset.clips}, key=natural_key)

    @property
    def readable(self) -> list[Clip]:
        return [clip for clip in self.dataset.clips if clip.name not in self.failed]

    def moves(self, clip: Clip) -> bool:
        return self.dataset.features is not None or self.extracted[clip.name].count > 0

    def extract(self, clips: Iterable[Clip], cache: Cache, scheduler: Scheduler) -> None:
        known = self.extracted.keys() | self.failed.keys()
        new = {clip.name: clip for clip in clips if clip.name not in known}
        if self.dataset.features is not None or not new:
            return
        plain = self.extractions(new.values(), cache, scheduler)
        surveys = self._without_failures(plain, survey_all(cache, scheduler, [*plain.values()]))
        if surveys:
            standard = self.standard = self.standard or Standard.of([*surveys.values()])
            jobs = [standard.applied(plain[name], found) for name, found in surveys.items()]
            self.extracted |= self._without_failures(surveys, extract_all(cache, scheduler, jobs))

    def extractions(self, clips: Iterable[Clip], cache: Cache, scheduler: Scheduler) -> dict[str, Extraction]:
        """By name, before they are brought to the standard. A range that its file lacks goes to `failed`."""
        clips = list(clips)
        framed = self._without_failures((clip.name for clip in clips), in_frames(clips, self.fps, cache, scheduler))
        return {
            name: Extraction(clip.path, self.settings, clip.start, clip.end, self.share, clip.boxes, self.fps, True)
            for name, clip in framed.items()
        }

    def _without_failures(self, names: Iterable[str], results: Sequence[Result | InputError]) -> dict[str, Result]:
        named = dict(zip(names, results, strict=True))
        self.failed |= {name: str(result) for name, result in named.items() if isinstance(result, InputError)}
        self.failed = dict(sorted(self.failed.items(), key=lambda item: natural_key(item[0])))
        return {name: result for name, result in named.items() if not isinstance(result, InputError)}

    def imported(self, clips: Sequence[Clip], cache: Cache) -> Imported:
        """These clips' rows of a features file."""
        rows = tuple(clip.row for clip in clips)
        if rows not in self._imported and self.dataset.features is not None:
            vectors = self.dataset.features[np.array(rows, int)]
            key = key_for("vectors", vectors.shape, hashlib.sha256(vectors.data).hexdigest())
            cache.remember("vectors", key, lambda: vectors)
            self._imported[rows] = Imported(key)
        return self._imported[rows]

    def copies(self) -> dict[str, str]:
        """An id of the content, for each clip whose content another clip has too. Motionless clips don't count."""
        if self.dataset.features is None:
            return _repeated({name: clip.key for name, clip in self.extracted.items() if clip.count})
        return self._repeated_rows

    @cached_property
    def _repeated_rows(self) -> dict[str, str]:
        features = np.asarray(self.dataset.features)
        # Adding 0 turns -0.0 into 0.0.
        return _repeated({c.name: hashlib.sha256(features[c.row] + 0).hexdigest() for c in self.dataset.clips})


def _repeated(contents: dict[str, str]) -> dict[str, str]:
    counts = Counter(contents.values())
    return {name: content for name, content in contents.items() if counts[content] > 1}
