"""Outcomes scored and arranged for display: methods against tasks or swept values, and events by task."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from jsrda.protocols import MEAN_CLASS_ACCURACY, PROTOCOLS, Protocol
from jsrda.records import EventOutcome, Outcome, Study, Sweep, Task
from jsrda.report.differences import Difference, difference
from jsrda.report.event_metrics import score_events
from jsrda.report.event_tallies import EventCounts, JudgedRecording, count_events, judge
from jsrda.report.scores import Score, score_tallies
from jsrda.report.tallies import Tally
from jsrda.report.units import units_of

BALANCED = 0.95  # the classes' harmonic mean size over their mean size; two classes at 3:2 give 0.96

Setting = tuple[str, ...]  # a value for each swept key


def class_order(label: str) -> tuple[int, str]:
    """Names, then numbers by their size."""
    return len(label) if label.isdigit() else 0, label


def _part_name(protocol: str, kind: str) -> str:
    """How the names of a part's files start."""
    return f"{protocol}_{kind.removesuffix(' domain')}"


def task_kind(outcome: Outcome | EventOutcome) -> str:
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
    def tallies(self) -> dict[Task, Tally]:
        return {task: Tally(outcome) for task, outcome in self.outcomes.items()}

    @cached_property
    def scores(self) -> dict[Task, dict[str, Score]]:
        return {task: {s.metric: s for s in score_tallies([tally])} for task, tally in self.tallies.items()}

    @cached_property
    def mean(self) -> dict[str, Score]:
        if len(self.outcomes) == 1:
            return next(iter(self.scores.values()))
        return {score.metric: score for score in score_tallies(list(self.tallies.values()))}


@dataclass
class Contrast:
    """One method against the baseline, on the tasks that both ran."""

    series: Series
    baseline: Series
    _found: dict[tuple[str, Task | None], Difference | None] = field(default_factory=dict)

    @property
    def tasks(self) -> list[Task]:
        return [task for task in self.series.outcomes if task in self.baseline.outcomes]

    def difference(self, metric: str, task: Task | None = None) -> Difference | None:
        """On one task, or the mean over all. None if the two were never scored by that metric."""
        tasks = [task] if task else self.tasks
        key = metric, tasks[0] if len(tasks) == 1 else None
        if key not in self._found:
            pairs = [(self.series.tallies[each], self.baseline.tallies[each]) for each in tasks]
            pairs = [pair for pair in pairs if all(metric in tally.metrics for tally in pair)]
            self._found[key] = difference(pairs, metric) if pairs else None
        return self._found[key]


@dataclass
class Comparison:
    """Every method on the tasks of one kind, under one protocol."""

    protocol: str
    kind: str
    outcomes: list[Outcome] = field(default_factory=list)  # skipped ones too

    @property
    def rules(self) -> Protocol:
        return PROTOCOLS[self.protocol]

    @property
    def name(self) -> str:
        return _part_name(self.protocol, self.kind)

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

    @property
    def real_series(self) -> list[Series]:
        return [series for series in self.series if not series.noise]

    @cached_property
    def contrasts(self) -> list[Contrast]:
        """Each method against the first that ran. A protocol that leaks ranks nothing."""
        real = [] if self.rules.leaks else self.real_series
        return [contrast for series in real[1:] if (contrast := Contrast(series, real[0])).tasks]

    @cached_property
    def units(self) -> dict[str, int]:
        """How many actors, groups and clips the intervals resample."""
        return units_of([tally for series in self.series for tally in series.tallies.values()]).kinds

    @cached_property
    def shown_metrics(self) -> tuple[str, ...]:
        """The protocol's metrics, and the mean class accuracy if the classes are too unequal to go without it."""
        rates = (t.rates.get(MEAN_CLASS_ACCURACY) for series in self.series for t in series.tallies.values())
        efficiencies = [rate.efficiency for rate in rates if rate]
        unbalanced = bool(efficiencies) and sum(efficiencies) / len(efficiencies) < BALANCED
        return (*self.rules.metrics, *[MEAN_CLASS_ACCURACY] * unbalanced)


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

    number: int  # of the sweep, from 1
    keys: tuple[str, ...]
    settings: list[Setting]
    whole: Comparison  # the outcomes of all settings together, for their circumstances only
    curves: dict[tuple[str, bool], Curve] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return f"sweep-{self.number}_{self.whole.name}"

    def describe(self, setting: Setting) -> str:
        return ", ".join(f"{key}={value}" for key, value in zip(self.keys, setting, strict=False))


def sweep_panels(number: int, sweep: Sweep) -> list[SweepPanel]:
    settings = [setting for setting, _ in sweep.points]
    wholes = compare(outcome for _, outcomes in sweep.points for outcome in outcomes)
    panels = {(whole.protocol, whole.kind): SweepPanel(number, sweep.keys, settings, whole) for whole in wholes}
    for setting, outcomes in sweep.points:
        for comparison in compare(outcomes):
            curves, metric = panels[comparison.protocol, comparison.kind].curves, comparison.rules.metrics[0]
            for series in comparison.series:
                if metric in series.mean:
                    curves.setdefault((series.method, series.noise), Curve(metric)).points[setting] = series
    return list(panels.values())


@dataclass
class EventPanel:
    """The event detector on the tasks of one kind, under one protocol."""

    protocol: str
    kind: str
    outcomes: list[EventOutcome] = field(default_factory=list)  # skipped ones too

    @property
    def name(self) -> str:
        return _part_name(self.protocol, self.kind)

    @cached_property
    def judged(self) -> dict[Task, list[JudgedRecording]]:
        """For the tasks that ran."""
        return {each.task: [*map(judge, each.recordings)] for each in self.outcomes if each.recordings}

    @cached_property
    def recordings(self) -> list[JudgedRecording]:
        return [each for recordings in self.judged.values() for each in recordings]

    @cached_property
    def scores(self) -> dict[Task, list[Score]]:
        return {task: score_events([recordings]) for task, recordings in self.judged.items()}

    @cached_property
    def mean(self) -> list[Score]:
        return score_events([*self.judged.values()])

    @cached_property
    def classes(self) -> dict[str, EventCounts]:
        counts = count_events(self.recordings, lambda _, event: event.label)
        return {label: counts[label] for label in sorted(counts, key=class_order)}


def event_panels(outcomes: Iterable[EventOutcome]) -> list[EventPanel]:
    panels: dict[tuple[str, str], EventPanel] = {}
    for outcome in outcomes:
        key = outcome.protocol, task_kind(outcome)
        panels.setdefault(key, EventPanel(*key)).outcomes.append(outcome)
    return list(panels.values())


class Analysis:
    """A study, scored once for all the formats that show it."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.title = study.title or f"Results on {study.dataset}"
        self.comparisons = compare(study.outcomes)
        self.events = event_panels(study.events)
        self.sweeps = [sweep_panels(number, sweep) for number, sweep in enumerate(study.sweeps, 1)]
