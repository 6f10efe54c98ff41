"""An experiment from its config to the study that the report shows."""

from collections import Counter
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from platform import python_version

from jsrda.config.schema import Config, Grid
from jsrda.datasets import load_dataset
from jsrda.errors import InputError
from jsrda.experiment.corpus import Corpus
from jsrda.experiment.training import NothingToRun, answer, nothing_to_run, outcome_of, plan, splits_of, tasks_of
from jsrda.features.registry import SourceSettings, sources_for
from jsrda.parallel.scheduler import Scheduler
from jsrda.records import Study, Sweep
from jsrda.store.cache import DEFAULT_FOLDER, Cache, digest
from jsrda.studio.cached import filmed

LIBRARIES = ("jsrda", "numpy", "scipy", "scikit-learn", "numba", "av", "h5py")


class Experiment:
    """Each stage reuses the cache, and runs a missing earlier stage itself."""

    def __init__(self, config: Config, cache: str | Path = DEFAULT_FOLDER, scheduler: Scheduler | None = None) -> None:
        self.config = config
        self.cache = Cache(Path(cache).expanduser().absolute())
        self.scheduler = scheduler or Scheduler()
        self._corpora: dict[object, Corpus] = {}
        self.cache.drop_abandoned_files()

    def corpus(self, config: Config | None = None) -> Corpus:
        """The dataset of the config, or of one of its sweep points."""
        settings = (config or self.config).settings
        identity = digest(settings.model_dump(mode="json", include={"dataset", *SourceSettings.model_fields}))
        if identity not in self._corpora:
            where = settings.dataset
            if where.layout == "synthetic":
                where = where.model_copy(update={"root": filmed(where.studio, self.cache, self.scheduler)})
            dataset = load_dataset(where, settings.features or (), needs_splits="fixed-split" in settings.protocols)
            self._corpora[identity] = Corpus(dataset, sources_for(dataset, settings), self.cache, self.scheduler)
        return self._corpora[identity]

    def extract(self) -> Corpus:
        corpus = self.corpus()
        corpus.extract(corpus.dataset.clips)
        return corpus

    def train(self, *, sweeps_only: bool = False) -> Study:
        """Predictions for every fold, joined with their labels."""
        points = [config for grid in self.config.grids for _, config in grid.points]
        configs = points if sweeps_only else [self.config, *points]
        for grid in self.config.grids:
            self._refuse_if_idle(grid)
        # Planning the folds first finds what is wrong with a dataset before hours of extraction.
        wanted = [
            [clip for each in splits_of(config, self.corpus(config)) for clip in each.clips] for config in configs
        ]
        for config, clips in zip(configs, wanted, strict=True):
            self.corpus(config).extract(clips)
        plans = [[*plan(config, self.corpus(config))] for config in configs]
        answers = answer([each for planned in plans for each in planned], self.cache, self.scheduler)
        results = [tuple(outcome_of(each, answers) for each in planned) for planned in plans]
        corpus = self.corpus(configs[0])
        if all(outcome.skipped for outcomes in results for outcome in outcomes):
            raise nothing_to_run((str(outcome.skipped) for outcome in results[0]), corpus)
        in_turn = iter(results)
        outcomes = () if sweeps_only else next(in_turn)
        sweeps = [Sweep(grid.keys, tuple((at, next(in_turn)) for at, _ in grid.points)) for grid in self.config.grids]
        return replace(self._circumstances(corpus), outcomes=outcomes, sweeps=tuple(sweeps))

    def evaluate(self, *, sweeps_only: bool = False) -> Study:
        """`train`, with the events and the sources' pictures for the report."""
        corpus, wants_events = self.corpus(), self.config.settings.events and not sweeps_only
        study = self._with_events() if wants_events else self.train(sweeps_only=sweeps_only)
        if not (self.config.settings.picture and corpus.rows):
            return study
        drawn = [source.pictures(rows) for source, rows in corpus.by_source()]
        return replace(study, pictures={caption: picture for each in drawn for caption, picture in each.items()})

    def _with_events(self) -> Study:
        """Events can be scored where clips cannot, as for a single class."""
        from jsrda.experiment.events import check_sources, score_events

        corpus, refusal = self.corpus(), None
        check_sources(corpus)
        try:
            study = self.train()
        except NothingToRun as error:
            refusal, study = error, self._circumstances(self.extract())
        events = score_events(self.config, self.extract(), tasks_of(self.config, corpus))
        if refusal and all(outcome.skipped for outcome in events):
            raise InputError(f"{refusal}; events: {events[0].skipped}")
        return replace(study, events=events, failed=study.failed | corpus.failed)

    def _refuse_if_idle(self, grid: Grid) -> None:
        """Only now is it known which sources there are, and so which settings count."""
        sources = self.corpus(grid.points[0][1]).sources
        meanings = {config.resolved(self.corpus(config).sources) for _, config in grid.points}
        if len(grid.points) > len(meanings) == 1 and any(source.encoders != () for source in sources):
            names = " + ".join(source.name for source in sources)
            raise InputError(f"sweeps: {' and '.join(grid.keys)} changes nothing for the features {names}")

    def _circumstances(self, corpus: Corpus) -> Study:
        settings, corpora = self.config.settings, self._corpora.values()
        features = {tuple(source.name for source in each.sources) for each in corpora}
        extracted = [item for each in corpora for item in each.rows.items()]
        return Study(
            corpus.dataset.name,
            corpus.dataset.footage,
            len(corpus.dataset.clips),
            outcomes=(),
            title=settings.title,
            quoted=settings.quoted,
            notes=(*corpus.dataset.notes, *self._notes(corpus)),
            failed={name: cause for each in corpora for name, cause in each.failed.items()},
            motionless=tuple(dict.fromkeys(name for name, rows in extracted if not any(r.count for r in rows))),
            stretched=tuple(dict.fromkeys(name for name, rows in extracted if any(r.stretched for r in rows))),
            config=self.config.resolved([source for each in corpora for source in each.sources]),
            features=features.pop() if len(features) == 1 else (),  # a sweep may vary them
            versions={"python": python_version(), **{name: version(name) for name in LIBRARIES}},
        )

    def _notes(self, corpus: Corpus) -> list[str]:
        notes = corpus.notes()
        settings = self.config.settings
        wanted = settings.random_split.train + settings.random_split.test
        counts = Counter(clip.label for clip in corpus.readable if clip.label is not None)
        if "random-split" in settings.protocols and min(counts.values()) < wanted:
            notes.append(f"random-split: classes with fewer than {wanted} clips are split in the same ratio")
        return notes
