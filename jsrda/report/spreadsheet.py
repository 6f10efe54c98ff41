"""CSV that scripts can parse and that spreadsheets do not execute."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from jsrda.records import Outcome, Study, Task
from jsrda.report.comparisons import Analysis, Comparison, EventPanel, Series
from jsrda.report.scores import Score

TASK_COLUMNS = ("dataset", "method", "protocol", "source", "target", "input")
RESULT_COLUMNS = (*TASK_COLUMNS, "metric", "value", "low", "high", "n")
PREDICTION_COLUMNS = (*TASK_COLUMNS, "fold", "clip", "actor", "label", "predicted", "score")
DIFFERENCE_COLUMNS = (
    *("dataset", "method", "baseline", "protocol", "source", "target", "scope", "metric"),
    *("value", "low", "high", "p", "test", "unit", "units", "better", "worse", "tasks"),
)
EVENT_COLUMNS = (
    *("dataset", "protocol", "source", "target", "fold", "recording", "kind", "label", "score"),
    *("start", "end", "start_seconds", "end_seconds", "matched"),
)

_NUMBER = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")


@lru_cache(maxsize=1 << 16)
def _field(text: str) -> str:
    if text.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text):
        text = "'" + text
    # Spreadsheets may split at semicolons and tabs too, which would start a new cell.
    return '"' + text.replace('"', '""') + '"' if any(char in text for char in ',;\t"\r\n') else text


def csv_line(cells: Iterable[object]) -> str:
    return ",".join(_field("" if cell is None else str(cell)) for cell in cells)


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """CSV in which a cell that a spreadsheet would take for a formula starts with an apostrophe."""
    return "".join(csv_line(row) + "\n" for row in (header, *rows))


def score_text(score: float | None) -> str:
    return "" if score is None else f"{score:.4f}"


def _task_cells(study: Study, outcome: Outcome) -> tuple[str, ...]:
    return study.dataset, outcome.method, outcome.protocol, *_views(outcome.task), outcome.input


def prediction_chunks(study: Study) -> Iterator[str]:
    """predictions.csv, an outcome at a time."""
    yield csv_text(PREDICTION_COLUMNS, ())
    for outcome in study.outcomes:
        task = csv_line(_task_cells(study, outcome))
        yield "".join(
            f"{task},{_field(p.fold)},{_field(p.clip)},{_field(p.actor or '')},"
            f"{_field(p.label)},{_field(p.predicted)},{score_text(p.score)}\n"
            for p in outcome.predictions
        )


def _views(task: Task) -> tuple[str, str]:
    return "+".join(task.sources), task.target


def event_chunks(analysis: Analysis) -> Iterator[str]:
    """event-predictions.csv, a row at a time."""
    yield csv_text(EVENT_COLUMNS, ())
    for panel in analysis.events:
        for task, recordings in panel.judged.items():
            for judged in recordings:
                where = analysis.study.dataset, panel.protocol, *_views(task), judged.recording.fold
                for each in sorted(judged.events, key=lambda each: each.event.start):
                    event = each.event
                    what = judged.recording.name, each.kind, event.label, score_text(event.score)
                    when = event.start, event.end, f"{event.start_seconds:.3f}", f"{event.end_seconds:.3f}"
                    yield csv_line((*where, *what, *when, int(each.matched))) + "\n"


def _score_cells(score: Score) -> tuple[object, ...]:
    return score.metric, *(f"{figure:.4f}" for figure in (score.value, score.low, score.high)), score.n


def _event_result_rows(study: Study, panel: EventPanel) -> Iterator[tuple[object, ...]]:
    for task, scores in panel.scores.items():
        for score in scores:
            yield study.dataset, "events", panel.protocol, *_views(task), "real", *_score_cells(score)


def _result_rows(study: Study, series: Series, only: Sequence[str] = ()) -> Iterator[tuple[object, ...]]:
    for task, outcome in series.outcomes.items():
        for score in series.scores[task].values():
            if score.metric in only or not only:
                yield *_task_cells(study, outcome), *_score_cells(score)


def results_csv(analysis: Analysis) -> str:
    every_series = (series for comparison in analysis.comparisons for series in comparison.series)
    rows = [row for series in every_series for row in _result_rows(analysis.study, series)]
    rows += [row for panel in analysis.events for row in _event_result_rows(analysis.study, panel)]
    return csv_text(RESULT_COLUMNS, rows)


def _difference_rows(study: Study, comparison: Comparison) -> Iterator[tuple[object, ...]]:
    for contrast in comparison.contrasts:
        names = study.dataset, contrast.series.method, contrast.baseline.method, comparison.protocol
        for task in (*contrast.tasks, *[None] * (len(comparison.tasks) > 1)):
            where = (*_views(task), "task") if task else ("", "", f"{comparison.kind} mean")
            for metric in contrast.series.mean:
                if found := contrast.difference(metric, task):
                    figures = (f"{figure:.4f}" for figure in (found.value, found.low, found.high))
                    test = f"{found.p:.6f}", "exact" if found.exact else "random"
                    units = "+".join(found.units), sum(found.units.values()), found.better, found.worse
                    yield *names, *where, metric, *figures, *test, *units, found.tasks


def differences_csv(analysis: Analysis) -> str:
    rows = (row for comparison in analysis.comparisons for row in _difference_rows(analysis.study, comparison))
    return csv_text(DIFFERENCE_COLUMNS, rows)


def sweeps_csv(analysis: Analysis) -> str:
    """The rows of results.csv for every setting, with a column for each swept key. Only the protocol's own metrics."""
    keys = list(dict.fromkeys(key for sweep in analysis.study.sweeps for key in sweep.keys))
    rows: list[tuple[object, ...]] = []
    for number, panels in enumerate(analysis.sweeps, 1):
        for panel in panels:
            for curve in panel.curves.values():
                for setting, series in curve.points.items():
                    values = list(map(dict(zip(panel.keys, setting, strict=True)).get, keys))
                    mark = "oracle (leaky protocol)" if panel.whole.rules.leaks else "oracle"
                    best = mark if setting == curve.oracle else ""
                    results = _result_rows(analysis.study, series, panel.whole.rules.metrics)
                    rows += [(number, *values, *row, best) for row in results]
    return csv_text(("sweep", *keys, *RESULT_COLUMNS, "best"), rows)
