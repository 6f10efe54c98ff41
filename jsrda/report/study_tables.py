"""The tables of a study: methods by task, differences, events, sweeps, and quoted figures."""

from dataclasses import replace

from jsrda.protocols import MEAN_CLASS_ACCURACY
from jsrda.records import Study
from jsrda.report.comparisons import Analysis, Comparison, Series, SweepPanel
from jsrda.report.differences import Difference
from jsrda.report.event_tables import event_tables
from jsrda.report.names import slug
from jsrda.report.notes import caveat, circumstances, counted, paired_notes, provenance
from jsrda.report.scores import Score, metric_name, with_interval
from jsrda.report.table_layout import Cell, Row, Table

# Beside the tasks' columns, the further metrics have only a short head, which a note explains.
_SHORT_HEADS = {"unseen_recall": "unseen", "seen_accuracy": "seen", MEAN_CLASS_ACCURACY: "by class"}


def _cell(score: Score | None, interval: bool = False, best: bool = False) -> Cell:
    if score is None:
        return Cell("skip")
    return Cell(with_interval(score) if interval else f"{score.value:.1f}", best, with_interval(score))


def _column(comparison: Comparison, scores: list[Score | None], interval: bool, ranked: bool) -> list[Cell]:
    """A cell per series. Only real input under a leak-free protocol can be best."""
    rivals = {
        row: round(score.value, 1)
        for row, (series, score) in enumerate(zip(comparison.series, scores, strict=True))
        if score and not series.noise
    }
    top = max(rivals.values()) if ranked and len(rivals) > 1 and not comparison.rules.leaks else -1
    return [_cell(score, interval, rivals.get(row) == top) for row, score in enumerate(scores)]


def _comparison_table(study: Study, comparison: Comparison, metrics: tuple[str, ...]) -> Table:
    """Means of all `metrics`, then the first of them for each task."""
    tasks, series, notes = comparison.tasks, comparison.series, circumstances(comparison)
    several = len(tasks) > 1
    heads: list[tuple[str, ...]] = [("source", "target") if several else ("method",)]
    columns = [[Cell(each.name) for each in series]]
    partial = any(len(each.outcomes) < len(tasks) for each in series)
    for metric in metrics:
        name = metric_name(metric)
        heads.append((("", "mean") if metric == metrics[0] else ("", _SHORT_HEADS[metric])) if several else (name,))
        means = [each.mean.get(metric) for each in series]
        columns.append(_column(comparison, means, metric == metrics[0] or not several, ranked=not partial))
    if partial:
        heads.append(("", "tasks"))
        columns.append([Cell(f"{len(each.outcomes)}/{len(tasks)}") for each in series])
    if several:
        views = {view for task in tasks for view in task.views}
        for task in tasks:
            rest = len(task.sources) > 2 and set(task.views) == views
            heads.append(("rest" if rest else "+".join(task.sources), task.target))
            scores = [each.scores.get(task, {}).get(metrics[0]) for each in series]
            columns.append(_column(comparison, scores, interval=False, ranked=True))
        if any(head[0] == "rest" for head in heads) and "rest" not in views:
            notes.insert(0, f"rest: all of {', '.join(sorted(views))} but the target.")
        if MEAN_CLASS_ACCURACY in metrics:
            notes.insert(0, "by class: mean class accuracy, in which a rare class counts as much as a common one.")
        elif len(metrics) > 1:
            notes.insert(0, "unseen, seen: mean recall of the unseen action, and mean accuracy on the others.")
    rows = [Row(list(cells), each.noise) for each, *cells in zip(series, *columns, strict=True)]
    title = f"{_scope(comparison)}: {metric_name(metrics[0])} (%)"
    name = f"{comparison.name}_{slug(metrics[0])}"
    return Table(title, provenance(study), heads, rows, notes, name=name, caveat=caveat(study, comparison))


def _scope(comparison: Comparison) -> str:
    return f"{comparison.protocol}, {comparison.tasks[0] if len(comparison.tasks) == 1 else comparison.kind}"


def p_text(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def _difference_cells(found: Difference | None) -> list[Cell]:
    if found is None:
        return [_cell(None)] * 3
    interval = f" ({found.low:+.1f} to {found.high:+.1f})" * found.bounded
    return [Cell(f"{found.value:+.1f}{interval}"), Cell(p_text(found.p)), Cell(f"{found.better:,}/{found.worse:,}")]


def _differences_table(study: Study, comparison: Comparison) -> Table:
    """For the headline metric, and the mean class accuracy where that is shown. differences.csv has the rest."""
    contrasts, tasks, shown = comparison.contrasts, len(comparison.tasks), comparison.shown_metrics
    metrics = [metric for metric in shown if metric in (shown[0], MEAN_CLASS_ACCURACY)]
    heads: list[tuple[str, ...]] = [(f"against {contrasts[0].baseline.name}",)]
    heads += [(text,) for metric in metrics for text in (metric_name(metric), "p", "better/worse")]
    partial = any(len(contrast.tasks) < tasks for contrast in contrasts)
    rows = []
    tested: list[Difference] = []
    for contrast in contrasts:
        found = [contrast.difference(metric) for metric in metrics]
        cells = [cell for each in found for cell in _difference_cells(each)]
        rows.append(Row([Cell(contrast.series.name), *cells, *[Cell(f"{len(contrast.tasks)}/{tasks}")] * partial]))
        tested += filter(None, found)
    mean = "mean " * (tasks > 1)
    return Table(
        f"{_scope(comparison)}: {mean}difference from {contrasts[0].baseline.name} (points)",
        provenance(study),
        heads + [("tasks",)] * partial,
        rows,
        paired_notes(tested) if tested else [],
        name=f"{comparison.name}_differences",
        caveat=caveat(study, comparison),
    )


def comparison_tables(study: Study, comparison: Comparison, brief: bool = False) -> list[Table]:
    """The headline table, the differences and, unless `brief`, a table for each further metric."""
    further = () if brief or len(comparison.tasks) < 2 else comparison.rules.metrics[1:]
    return [
        _comparison_table(study, comparison, comparison.shown_metrics),
        *([_differences_table(study, comparison)] if comparison.contrasts else []),
        *(_comparison_table(study, comparison, (metric,)) for metric in further),
    ]


def sweep_table(study: Study, panel: SweepPanel) -> Table:
    """The last key runs along the columns; the methods and any other keys run down the rows."""
    whole = panel.whole
    metric = whole.rules.metrics[0]
    values = list(dict.fromkeys(setting[-1] for setting in panel.settings))

    def cell(series: Series | None, oracle: bool) -> Cell:
        if series is None:
            return _cell(None)
        plain = _cell(series.mean[metric], best=oracle and not whole.rules.leaks)
        share = f" ({len(series.outcomes)}/{len(whole.tasks)} tasks)" * (len(series.outcomes) < len(whole.tasks))
        return replace(plain, text="*" * oracle + plain.text + share)

    rows, notes = [], []
    for curve in panel.curves.values():
        for leading in dict.fromkeys(setting[:-1] for setting in panel.settings):
            name = curve.first.name + (f", {panel.describe(leading)}" if leading else "")
            cells = [cell(curve.points.get((*leading, value)), (*leading, value) == curve.oracle) for value in values]
            rows.append(Row([Cell(name), *cells], curve.first.noise))
        if curve.oracle is not None:
            best = with_interval(curve.points[curve.oracle].mean[metric])
            notes.append(f"* oracle for {curve.first.method}: {best} at {panel.describe(curve.oracle)}")
    if notes:
        notes.append(
            "The oracle is meaningless under this protocol: choose settings under a leak-free one."
            if whole.rules.leaks
            else "An oracle value is picked on the test scores, so it overstates what new data would give."
        )
    tasks = whole.tasks
    scope = str(tasks[0]) if len(tasks) == 1 else f"mean of {counted(len(tasks), whole.kind + ' task')}"
    title = f"Sweep of {' and '.join(panel.keys)}, {whole.protocol}, {scope}: {metric_name(metric)} (%)"
    heads: list[tuple[str, ...]] = [(panel.keys[-1],), *((value,) for value in values)]
    notes += circumstances(whole)
    name = f"{panel.name}_{slug(metric)}"
    return Table(title, provenance(study), heads, rows, notes, name=name, caveat=caveat(study, whole))


def quoted_table(study: Study) -> Table:
    rows = [Row([Cell(text) for text in (q.method, q.setting, q.value, q.source)]) for q in study.quoted]
    heads: list[tuple[str, ...]] = [("method",), ("setting",), ("quoted value",), ("source",)]
    origin = "Quoted from the papers, on their data; not measured here"
    return Table("Quoted figures", origin, heads, rows, numeric=False, name="quoted_figures")


def study_tables(analysis: Analysis, brief: bool = False) -> list[Table]:
    study = analysis.study
    tables = [table for each in analysis.comparisons for table in comparison_tables(study, each, brief)]
    tables += [table for panel in analysis.events for table in event_tables(study, panel)]
    tables += [sweep_table(study, panel) for panels in analysis.sweeps for panel in panels]
    return [*tables, quoted_table(study)] if study.quoted else tables
