"""An experiment from its config to the study that the report shows."""

from collections import Counter
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from platform import python_version

from jsrda.config.schema import Config
from jsrda.experiment.corpus import Corpus, open_dataset
from jsrda.experiment.training import answer, nothing_to_run, outcome_of, plan, splits_of
from jsrda.parallel.scheduler import Scheduler
from jsrda.records import Study, Sweep
from jsrda.report import png_bytes
from jsrda.report.notes import counted
from jsrda.report.pictures import picture_of
from jsrda.store.cache import DEFAULT_FOLDER, Cache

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
        identity = (settings.dataset, settings.trajectories)
        if identity not in self._corpora:
            dataset = open_dataset(settings.dataset, self.cache, self.scheduler)
            self._corpora[identity] = Corpus(
                dataset, settings.trajectories, settings.dataset.excerpt, settings.dataset.fps
            )
        return self._corpora[identity]

    def extract(self) -> Corpus:
        corpus = self.corpus()
        corpus.extract(corpus.dataset.clips, self.cache, self.scheduler)
        return corpus

    def train(self, *, sweeps_only: bool = False) -> Study:
        """Predictions for every fold, joined with their labels."""
        points = [config for grid in self.config.grids for _, config in grid.points]
        configs = points if sweeps_only else [self.config, *points]
        # Planning the folds first finds what is wrong with a dataset before hours of extraction.
        wanted = [
            [clip for each in splits_of(config, self.corpus(config)) for clip in each.clips] for config in configs
        ]
        for config, clips in zip(configs, wanted, strict=True):
            self.corpus(config).extract(clips, self.cache, self.scheduler)
        plans = [[*plan(config, self.corpus(config), self.cache)] for config in configs]
        answers = answer([trial for trials in plans for trial in trials], self.cache, self.scheduler)
        results = [
            tuple(outcome_of(trial, self.corpus(config), answers) for trial in trials)
            for config, trials in zip(configs, plans, strict=True)
        ]
        corpus = self.corpus(configs[0])
        if all(outcome.skipped for outcomes in results for outcome in outcomes):
            raise nothing_to_run((str(outcome.skipped) for outcome in results[0]), corpus)
        in_turn = iter(results)
        outcomes = () if sweeps_only else next(in_turn)
        sweeps = [Sweep(grid.keys, tuple((at, next(in_turn)) for at, _ in grid.points)) for grid in self.config.grids]
        return replace(self._circumstances(corpus), outcomes=outcomes, sweeps=tuple(sweeps))

    def evaluate(self, *, sweeps_only: bool = False) -> Study:
        """`train`, with a picture of one clip's trajectories for the report."""
        study = self.train(sweeps_only=sweeps_only)
        extracted = sorted(self.corpus().extracted.items(), key=lambda item: (item[1].count, item[0]))
        if not self.config.settings.picture or not extracted:
            return study
        name, clip = extracted[len(extracted) // 2]
        return replace(study, pictures={f"Trajectories of {name}": png_bytes(picture_of(clip.extraction, limit=300))})

    def _circumstances(self, corpus: Corpus) -> Study:
        settings, corpora = self.config.settings, self._corpora.values()
        extracted = [item for each in corpora for item in each.extracted.items()]
        return Study(
            corpus.dataset.name,
            corpus.dataset.footage,
            len(corpus.dataset.clips),
            outcomes=(),
            title=settings.title,
            quoted=settings.quoted,
            notes=(*corpus.dataset.notes, *self._notes(corpus)),
            failed={name: cause for each in corpora for name, cause in each.failed.items()},
            motionless=tuple(dict.fromkeys(name for name, clip in extracted if not clip.count)),
            stretched=tuple(dict.fromkeys(name for name, clip in extracted if clip.stretched)),
            config=self.config.resolved(),
            versions={"python": python_version(), **{name: version(name) for name in LIBRARIES}},
        )

    def _notes(self, corpus: Corpus) -> list[str]:
        notes = []
        if copies := corpus.copies():
            notes.append(
                f"{len(copies)} clips have the same content as another, such as {min(copies)}; "
                "leak-free protocols never train on a copy of a test clip"
            )
        extractions = [clip.extraction for clip in corpus.extracted.values()]
        if rates := [each.rate for each in extractions if each.rate]:
            steady = f"{rates[0]:g} frames a second" if len(set(rates)) == 1 else "a steady rate"
            notes.append(f"{counted(len(rates), 'clip')} resampled to {steady}")
        if rescaled := sum(each.settings != corpus.settings for each in extractions):
            notes.append(f"{counted(rescaled, 'clip')} of another frame size brought to the scale of the commonest")
        settings = self.config.settings
        wanted = settings.random_split.train + settings.random_split.test
        counts = Counter(clip.label for clip in corpus.readable if clip.label is not None)
        if "random-split" in settings.protocols and min(counts.values()) < wanted:
            notes.append(f"random-split: classes with fewer than {wanted} clips are split in the same ratio")
        return notes
