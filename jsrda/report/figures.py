"""The numbers behind the heat maps and confusion matrices."""

from collections import Counter
from dataclasses import dataclass
from operator import attrgetter

from jsrda.records import NO_MOTION, Task
from jsrda.report.comparisons import Comparison, Series, class_order
from jsrda.report.scores import Score

MOST_CLASSES = 40  # a larger matrix is illegible and grows with the square; its commonest errors are listed instead
LISTED_ERRORS = 30
MOST_NAMED_CLASSES = 120  # in a PDF, which can be enlarged


@dataclass(frozen=True)
class HeatMap:
    series: Series
    targets: list[str]
    rows: dict[str, list[Score | None]]  # by source


def heat_maps(comparison: Comparison) -> list[HeatMap]:
    """The headline metric by source and target, for each method."""
    if comparison.kind != "cross-view" or len(comparison.tasks) < 2:
        return []
    metric = comparison.rules.metrics[0]
    sources = list(dict.fromkeys(task.sources[0] for task in comparison.tasks))
    asked = [task.target for task in comparison.tasks]
    targets = [view for view in dict.fromkeys(sources + asked) if view in asked]  # keeps the diagonal straight
    return [
        HeatMap(
            series,
            targets,
            {
                source: [series.scores.get(Task((source,), target), {}).get(metric) for target in targets]
                for source in sources
            },
        )
        for series in comparison.series
    ]


class Confusion:
    """A method's predictions, pooled over tasks and folds. Under `unseen-action`, only the unseen action's."""

    def __init__(self, series: Series, unseen_only: bool) -> None:
        self.series, self.unseen_only = series, unseen_only
        self.counts: Counter[tuple[str, str]] = Counter()
        for outcome in series.outcomes.values():
            chosen = [p for p in outcome.predictions if p.label == p.held_out] if unseen_only else outcome.predictions
            self.counts.update(map(attrgetter("label", "predicted"), chosen))
        self.totals: Counter[str] = Counter()
        for (label, _), count in self.counts.items():
            self.totals[label] += count
        self.labels = sorted(self.totals, key=class_order)
        others = {predicted for _, predicted in self.counts} - self.totals.keys()
        self.answers = self.labels + sorted(others, key=lambda answer: (answer == NO_MOTION, answer))
        self.fits = len(self.answers) <= MOST_CLASSES

    def row(self, label: str) -> list[tuple[int, float]]:
        """For each answer, its count and its percentage of the true class."""
        counts = [self.counts[label, answer] for answer in self.answers]
        return [(count, 100 * count / self.totals[label]) for count in counts]

    def recall(self, label: str) -> float:
        return 100 * self.counts[label, label] / self.totals[label]

    def commonest_errors(self) -> list[tuple[str, str, int, float]]:
        errors = [(*pair, count) for pair, count in self.counts.most_common() if pair[0] != pair[1]][:LISTED_ERRORS]
        return [(label, answer, count, 100 * count / self.totals[label]) for label, answer, count in errors]
