"""Outcomes scored and arranged for display: methods against tasks, and methods against swept values."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from jsrda.protocols import PROTOCOLS, Protocol
from jsrda.records import Outcome, Study, Sweep, Task
from jsrda.report.scores import Score, Tally, score_tallies

Setting = tuple[str, ...]  # a value for each swept key


def task_kind(outcome: Outcome) -> str:
    if outcome.task.is_single:
        return "single domain"
    return "cross-view" if len(outcome.sources) == 1 else "multi-view"


@dataclass
class Series:
    """One method on one input, over the tasks that it ran."""

    method: str
    noise: bool
    outcomes: dict[Task, Outcome] = field(default_factory=dict)

    @property
    def name(self) -> str:
        queries = any(outcome.used_queries for outcome in self.outcomes.values())
        return self.method + " on noise" * self.noise + " (q)" * queries

    @cached_property
    def _tallies(self) -> dict[Task, Tally]:
        return {task: Tally(outcome) for task, outcome in self.outcomes.items()}

    @cached_property
    def scores(self) -> dict[Task, dict[str, Score]]:
        return {task: {s.metric: s for s in score_tallies([tally])} for task, tally in self._tallies.items()}

    @cached_property
    def mean(self) -> dict[str, Score]:
        return {score.metric: score for score in score_tallies(list(self._tallies.values()))}


@dataclass
class Comparison:
    """Every method on the tasks of one kind, under one protocol."""

    protocol: str
    kind: str
    outcomes: list[Outcome] = field(default_factory=list)  # skipped ones too

    @property
    def rules(self) -> Protocol:
        return PROTOCOLS[self.protocol]

    @cached_property
    def tasks(self) -> list[Task]:
        """The tasks that some method ran."""
        return list(dict.fromkeys(each.task for each in self.outcomes if each.predictions))

    @cached_property
    def series(self) -> list[Series]:
        """In the order of the methods, each followed by its noise control."""
        methods = dict.fromkeys(outcome.method for outcome in self.outcomes)
        found = {(method, noise): Series(method, noise) for method in methods for noise in (False, True)}
        for outcome in self.outcomes:
            if outcome.predictions:
                found[outcome.method, outcome.input == "noise"].outcomes[outcome.task] = outcome
        return [series for series in found.values() if series.outcomes]


def compare(outcomes: Iterable[Outcome]) -> list[Comparison]:
    """Group outcomes by protocol and kind of task, leak-free protocols first."""
    found: dict[str, dict[str, Comparison]] = {}
    for outcome in outcomes:
        kind = task_kind(outcome)
        kinds = found.setdefault(outcome.protocol, {})
        kinds.setdefault(kind, Comparison(outcome.protocol, kind)).outcomes.append(outcome)
    return sorted((each for kinds in found.values() for each in kinds.values()), key=lambda each: each.rules.leaks)


@dataclass
class Curve:
    """One method on one input, along a sweep."""

    metric: str
    points: dict[Setting, Series] = field(default_factory=dict)

    @property
    def first(self) -> Series:
        return next(iter(self.points.values()))

    @cached_property
    def oracle(self) -> Setting | None:
        """The best setting on the test scores. One that skipped tasks cannot win by having dropped the hard ones."""
        if self.first.noise:
            return None
        return max(self.points, key=lambda at: (len(self.points[at].outcomes), self.points[at].mean[self.metric].value))


@dataclass
class SweepPanel:
    """A sweep's results for one protocol and kind of task."""

    keys: tuple[str, ...]
    settings: list[Setting]
    whole: Comparison  # the outcomes of all settings together, for their circumstances only
    curves: dict[tuple[str, bool], Curve] = field(default_factory=dict)

    def describe(self, setting: Setting) -> str:
        return ", ".join(f"{key}={value}" for key, value in zip(self.keys, setting, strict=False))


def sweep_panels(sweep: Sweep) -> list[SweepPanel]:
    settings = [setting for setting, _ in sweep.points]
    wholes = compare(outcome for _, outcomes in sweep.points for outcome in outcomes)
    panels = {(whole.protocol, whole.kind): SweepPanel(sweep.keys, settings, whole) for whole in wholes}
    for setting, outcomes in sweep.points:
        for comparison in compare(outcomes):
            curves, metric = panels[comparison.protocol, comparison.kind].curves, comparison.rules.metrics[0]
            for series in comparison.series:
                if metric in series.mean:
                    curves.setdefault((series.method, series.noise), Curve(metric)).points[setting] = series
    return list(panels.values())


class Analysis:
    """A study, scored once for all the formats that show it."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.title = study.title or f"Results on {study.dataset}"
        self.comparisons = compare(study.outcomes)
        self.sweeps = [sweep_panels(sweep) for sweep in study.sweeps]
