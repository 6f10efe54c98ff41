"""A dataset with its clips' rows from each source."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from jsrda.config.recipes import Recipe
from jsrda.datasets import Dataset
from jsrda.encoding import Encoder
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
    sources: tuple[Source, ...]
    cache: Cache
    scheduler: Scheduler
    rows: dict[str, tuple[ClipRows, ...]] = field(default_factory=dict)  # by clip name, then by source
    failed: dict[str, str] = field(default_factory=dict)  # clip name -> cause
    _controls: dict[Noise, "Corpus"] = field(default_factory=dict)

    @property
    def views(self) -> list[str]:
        return sorted({clip.view for clip in self.dataset.clips}, key=natural_key)

    @property
    def readable(self) -> list[Clip]:
        return [clip for clip in self.dataset.clips if clip.name not in self.failed]

    def has_rows(self, clip: Clip) -> bool:
        return any(rows.count for rows in self.rows[clip.name])

    def by_source(self) -> Iterator[tuple[Source, dict[str, ClipRows]]]:
        for index, source in enumerate(self.sources):
            yield source, {name: rows[index] for name, rows in self.rows.items()}

    def extract(self, clips: Iterable[Clip]) -> None:
        """A clip that one source cannot read is left out for all."""
        wanted = {clip.name for clip in clips} - self.rows.keys() - self.failed.keys()
        if not (new := [clip for clip in self.dataset.clips if clip.name in wanted]):
            return
        for source in self.sources:
            source.check()
        found: dict[str, dict[str, ClipRows]] = {clip.name: {} for clip in new}
        for source in sorted(self.sources, key=lambda source: not source.quick):
            for clip, result in zip(new, source.extract(new, self.dataset, self.cache, self.scheduler), strict=True):
                if isinstance(result, InputError):
                    self.failed[clip.name] = str(result)
                else:
                    found[clip.name][source.name] = result
            if not (new := [clip for clip in new if clip.name not in self.failed]):
                break
        self.rows |= {clip.name: tuple(found[clip.name][source.name] for source in self.sources) for clip in new}

    def encoders(self, recipe: Recipe) -> list[tuple[int, Encoder]]:
        """Each with the number of its source."""
        by_source = (recipe.encoders_for(source, fused=len(self.sources) > 1) for source in self.sources)
        return [(index, encoder) for index, encoders in enumerate(by_source) for encoder in encoders]

    def noise_control(self, recipe: Recipe, seed: int) -> "Corpus":
        """The same clips as random vectors, as long as the recipe's."""
        width = sum(encoder.dimensions_for(self.sources[index].columns) for index, encoder in self.encoders(recipe))
        if (noise := Noise(width, seed)) not in self._controls:
            self._controls[noise] = Corpus(self.dataset, (noise,), self.cache, self.scheduler)
            self._controls[noise].extract(self.dataset.clips)
        return self._controls[noise]

    def copies(self) -> dict[str, str]:
        """An id of the content, for each clip whose rows another clip has too. The first source with rows decides."""
        keys = {name: key for name, rows in self.rows.items() if (key := next((r.key for r in rows if r.count), ""))}
        counts = Counter(keys.values())
        return {name: key for name, key in keys.items() if counts[key] > 1}

    def notes(self) -> list[str]:
        """What a reader of the results should know about the extracted clips."""
        notes = [note for source, rows in self.by_source() for note in source.notes([*rows.values()])]
        if copies := self.copies():
            same = f"{len(copies)} clips have the same content as another, such as {min(copies)}"
            notes.insert(0, f"{same}; leak-free protocols never train on a copy of a test clip")
        return notes
