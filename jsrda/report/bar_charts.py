"""Bars and intervals for a paper: means, differences, and recall per class."""

from collections.abc import Sequence

from matplotlib.ticker import MaxNLocator

from jsrda.report.comparisons import Comparison
from jsrda.report.differences import Difference
from jsrda.report.figures import Confusion
from jsrda.report.plot_style import FAINT, distinct_colours, lettering
from jsrda.report.scores import metric_name
from jsrda.report.sheet import Sheet
from jsrda.report.study_tables import p_text

_LENGTH, _ROW = 150, 14  # of the scale, and of a row beside it
_BAR, _NOISE_BAR, _MARK = "#6ea6e0", "#ecc27c", "#2166b5"
_METHOD_COLOURS = distinct_colours()


class _Rows:
    """Named rows along one horizontal scale."""

    def __init__(self, names: Sequence[str], ticks: Sequence[float], title: str) -> None:
        self.sheet, self._ticks = Sheet(), ticks
        self.bottom = len(names) * _ROW
        for row, name in enumerate(names):
            self.sheet.text(-4, (row + 0.5) * _ROW, lettering(name), "right")
        for tick in ticks:
            self.sheet.line([(self.x(tick), 0), (self.x(tick), self.bottom + 2)], FAINT)
            self.sheet.text(self.x(tick), self.bottom + 8, f"{round(tick, 6) + 0:g}".replace("-", "−"))
        self.sheet.line([(0, self.bottom), (_LENGTH, self.bottom)])
        self.sheet.text(_LENGTH / 2, self.bottom + 19, title)

    def x(self, value: float) -> float:
        return _LENGTH * (value - self._ticks[0]) / (self._ticks[-1] - self._ticks[0])

    def interval(self, row: int, low: float, high: float) -> None:
        y = (row + 0.5) * _ROW
        self.sheet.line([(self.x(low), y), (self.x(high), y)])
        for end in (low, high):
            self.sheet.line([(self.x(end), y - 2), (self.x(end), y + 2)])

    def remark(self, row: int, text: str) -> None:
        self.sheet.text(_LENGTH + 5, (row + 0.5) * _ROW, text, "left")


def means_chart(comparison: Comparison) -> Sheet | None:
    metric = comparison.rules.metrics[0]
    shown = [series for series in comparison.series if metric in series.mean]
    if not shown:
        return None
    rows = _Rows([series.name for series in shown], range(0, 101, 20), f"{metric_name(metric)} (%), with 95% interval")
    for row, series in enumerate(shown):
        score, ran, tasks = series.mean[metric], len(series.outcomes), len(comparison.tasks)
        rows.sheet.box(0, row * _ROW + 2.5, rows.x(score.value), _ROW - 5, _NOISE_BAR if series.noise else _BAR)
        rows.interval(row, score.low, score.high)
        rows.remark(row, f"{score.value:.1f}" + f" ({ran}/{tasks} tasks)" * (ran < tasks))
    return rows.sheet


def differences_chart(comparison: Comparison) -> Sheet | None:
    metric = comparison.rules.metrics[0]
    shown: dict[str, Difference] = {
        contrast.series.name: found for contrast in comparison.contrasts if (found := contrast.difference(metric))
    }
    if not shown:
        return None
    ends = [end for each in shown.values() for end in ((each.low, each.high) if each.bounded else (each.value,))]
    ticks = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(min(*ends, -0.1), max(*ends, 0.1))
    baseline = lettering(comparison.contrasts[0].baseline.name)
    rows = _Rows([*shown], [*ticks], f"{metric_name(metric)} minus that of {baseline} (points)")
    rows.sheet.line([(rows.x(0), 0), (rows.x(0), rows.bottom)])
    for row, each in enumerate(shown.values()):
        if each.bounded:
            rows.interval(row, each.low, each.high)
        rows.sheet.box(rows.x(each.value) - 2.5, (row + 0.5) * _ROW - 2.5, 5, 5, _MARK)
        p = p_text(each.p)
        test = f"p < {p[1:]}" if p.startswith("<") else f"p = {p}"
        partial = f" ({each.tasks}/{len(comparison.tasks)} tasks)" * (each.tasks < len(comparison.tasks))
        rows.remark(row, f"{each.value:+.1f}, {test}{partial}".replace("-", "−"))
    return rows.sheet


def recall_chart(matrices: Sequence[Confusion]) -> Sheet:
    """A group of upright bars per class, with a bar per method."""
    sheet, height = Sheet(), 100
    labels = list(dict.fromkeys(label for matrix in matrices for label in matrix.labels))
    bar = max(3.0, min(12.0, 200 / (len(labels) * len(matrices))))
    step = max(bar * len(matrices) + 5, 11)
    width = step * len(labels)
    for tick in range(0, 101, 20):
        sheet.line([(-2, height - tick), (width, height - tick)], FAINT if tick else "black")
        sheet.text(-4, height - tick, str(tick), "right")
    sheet.text(-24, height / 2, "unseen " * matrices[0].unseen_only + "recall (%)", rotation=90)
    for column, label in enumerate(labels):
        sheet.text((column + 0.5) * step + 2, height + 5, lettering(label), "right", rotation=45)
    for number, matrix in enumerate(matrices):
        colour = _METHOD_COLOURS[number % len(_METHOD_COLOURS)]
        for column, label in enumerate(labels):
            if label in matrix.totals:
                left = (column + 0.5) * step + (number - len(matrices) / 2) * bar
                sheet.box(left, height - matrix.recall(label), bar, matrix.recall(label), colour)
        sheet.box(width + 8, 11 * number, 7, 7, colour)
        sheet.text(width + 18, 11 * number + 3.5, lettering(matrix.series.name), "left")
    return sheet
