"""A dataset with its clips' rows from one source."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from jsrda.config.recipes import Recipe
from jsrda.datasets import Dataset
from jsrda.encoding import AsGiven, Encoder
from jsrda.errors import InputError
from jsrda.features.base import ClipRows, Source
from jsrda.features.noise import Noise
from jsrda.filenames import natural_key
from jsrda.parallel.scheduler import Scheduler
from jsrda.records import Clip
from jsrda.store.cache import Cache


@dataclass(eq=False)
class Corpus:
    dataset: Dataset
    source: Source
    cache: Cache
    scheduler: Scheduler
    rows: dict[str, ClipRows] = field(default_factory=dict)  # by clip name
    failed: dict[str, str] = field(default_factory=dict)  # clip name -> cause
    _controls: dict[Noise, "Corpus"] = field(default_factory=dict)

    @property
    def views(self) -> list[str]:
        return sorted({clip.view for clip in self.dataset.clips}, key=natural_key)

    @property
    def readable(self) -> list[Clip]:
        return [clip for clip in self.dataset.clips if clip.name not in self.failed]

    def has_rows(self, clip: Clip) -> bool:
        return self.rows[clip.name].count > 0

    def extract(self, clips: Iterable[Clip]) -> None:
        wanted = {clip.name for clip in clips} - self.rows.keys() - self.failed.keys()
        if not (new := [clip for clip in self.dataset.clips if clip.name in wanted]):
            return
        for clip, result in zip(new, self.source.extract(new, self.dataset, self.cache, self.scheduler), strict=True):
            if isinstance(result, InputError):
                self.failed[clip.name] = str(result)
            else:
                self.rows[clip.name] = result

    def encoders(self, recipe: Recipe) -> tuple[Encoder, ...]:
        return (AsGiven(),) if self.source.ready_made else recipe.encoders

    def noise_control(self, recipe: Recipe, seed: int) -> "Corpus":
        """The same clips as random vectors, as long as the recipe's."""
        noise = Noise(sum(encoder.dimensions_for(self.source.columns) for encoder in self.encoders(recipe)), seed)
        if noise not in self._controls:
            self._controls[noise] = Corpus(self.dataset, noise, self.cache, self.scheduler)
            self._controls[noise].extract(self.dataset.clips)
        return self._controls[noise]

    def copies(self) -> dict[str, str]:
        """An id of the content, for each clip whose rows another clip has too. Clips without rows don't count."""
        counts = Counter(rows.key for rows in self.rows.values() if rows.count)
        return {name: rows.key for name, rows in self.rows.items() if counts[rows.key] > 1}
