"""A dataset made ready for folds: listed, filmed if it is synthetic, and extracted."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

from jsrda.datasets import Clip, Dataset, DatasetSettings, load_dataset, studio
from jsrda.errors import InputError
from jsrda.experiment.cache import STUDIO, Cache, digest, key_for
from jsrda.experiment.extraction import Footage
from jsrda.experiment.scheduler import Scheduler
from jsrda.experiment.trajectory_store import Extracted, extract_all
from jsrda.experiment.vectors import Imported
from jsrda.filenames import natural_key
from jsrda.trajectories import TrajectorySettings


def open_dataset(settings: DatasetSettings, cache: Cache, scheduler: Scheduler) -> Dataset:
    if settings.layout == "synthetic":
        folder = cache.folder / STUDIO / digest(studio.STUDIO_VERSION, settings.studio.model_dump())
        takes, views = studio.studio_takes(settings.studio), settings.studio.views
        missing = [take for take in takes if not all((folder / take.path(view)).exists() for view in views)]
        studio.write_manifest(settings.studio, folder)
        scheduler.map(
            "film", partial(studio.film_take, settings.studio, folder=folder), missing, len(takes) - len(missing)
        )
        settings = settings.model_copy(update={"root": folder})
    return load_dataset(settings)


@dataclass
class Corpus:
    dataset: Dataset
    settings: TrajectorySettings
    share: float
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
        footage = [Footage(c.path, self.settings, c.start, c.end, self.share, c.boxes) for c in new.values()]
        for name, result in zip(new, extract_all(cache, scheduler, footage), strict=True):
            if isinstance(result, InputError):
                self.failed[name] = str(result)
            else:
                self.extracted[name] = result

    def imported(self, clips: Sequence[Clip], cache: Cache) -> Imported:
        """These clips' rows of a features file."""
        rows = tuple(clip.row for clip in clips)
        if rows not in self._imported and self.dataset.features is not None:
            vectors = self.dataset.features[list(rows)]
            key = key_for("vectors", vectors.shape, hashlib.sha256(vectors.data).hexdigest())
            cache.remember("vectors", key, lambda: vectors)
            self._imported[rows] = Imported(key)
        return self._imported[rows]

    def copies(self) -> list[str]:
        """The clips whose content another clip has too."""
        counts = Counter(clip.key for clip in self.extracted.values())
        return [name for name, clip in self.extracted.items() if counts[clip.key] > 1]
