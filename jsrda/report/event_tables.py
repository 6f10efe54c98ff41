"""The tables of the event detector: by task, and by class."""

from dataclasses import astuple

from jsrda.records import Study
from jsrda.report.comparisons import EventPanel
from jsrda.report.event_metrics import F1, FALSE_ALARMS, PRECISION, RECALL, fractions
from jsrda.report.event_tallies import HOUR
from jsrda.report.notes import ENOUGH_ACTORS, caveat, counted, provenance, skipped
from jsrda.report.scores import Score, with_interval
from jsrda.report.table_layout import Cell, Row, Table

MATCHING = "A found event is right if a true one has its label, and the two overlap by at least half of their union."
_HEADS = {F1: "F1 (%)", PRECISION: "precision (%)", RECALL: "recall (%)", FALSE_ALARMS: "false alarms per hour"}


def _circumstances(panel: EventPanel) -> list[str]:
    recordings = [each for outcome in panel.outcomes for each in outcome.recordings]
    if not recordings:
        return []
    seconds, folds = {each.name: each.seconds for each in recordings}, len({each.fold for each in recordings})
    hours = f"{sum(seconds.values()) / HOUR:,.2f} hours"
    notes = [MATCHING, f"Searched {counted(len(seconds), 'recording')}, {hours} in all, in {counted(folds, 'fold')}."]
    if thresholds := [value for outcome in panel.outcomes for value in outcome.thresholds.values()]:
        ends = dict.fromkeys(f"{value:.2f}" for value in (min(thresholds), max(thresholds)))
        notes.append(f"Threshold, chosen from each fold's training data: {' to '.join(ends)}.")
    if folds < ENOUGH_ACTORS:
        notes.append(f"With only {counted(folds, 'fold')} tested, the intervals are too narrow.")
    return notes


def _task_row(name: str, scores: list[Score]) -> Row:
    return Row([Cell(name), *(Cell(with_interval(each, 2 if each.metric == FALSE_ALARMS else 1)) for each in scores)])


def _class_rows(panel: EventPanel) -> list[Row]:
    rows = []
    for label, counts in panel.classes.items():
        above, below = fractions(*astuple(counts))[F1]
        texts = label, *(f"{count:,}" for count in astuple(counts)), f"{100 * above / below:.1f}"
        rows.append(Row([*map(Cell, texts)]))
    return rows


def event_tables(study: Study, panel: EventPanel) -> list[Table]:
    """Where nothing ran, one table without rows says why."""
    several = len(panel.judged) > 1
    scope = f"{panel.protocol}, {next(iter(panel.judged)) if len(panel.judged) == 1 else panel.kind}"

    def table(title: str, name: str, heads: list[str], rows: list[Row], notes: list[str]) -> Table:
        columns: list[tuple[str, ...]] = [(head,) for head in heads]
        name = f"{panel.name}_{name}"
        return Table(f"{scope}: {title}", provenance(study), columns, rows, notes, name=name, caveat=caveat(study))

    rows = [_task_row(str(task), scores) for task, scores in panel.scores.items()]
    if several:
        rows.append(_task_row("mean", panel.mean))
    attempts = [
        ("", each.task, None if each.recordings else each.skipped or "no recording to test") for each in panel.outcomes
    ]
    tables = [table("events", "events", ["task", *_HEADS.values()], rows, _circumstances(panel) + skipped(attempts))]
    if panel.classes:
        heads = ["class", "true events", "found", "false alarms", _HEADS[F1]]
        note = "found: how many of the true events were found." + " The counts are sums over the tasks." * several
        tables.append(table("events by class", "event-classes", heads, _class_rows(panel), [note]))
    return tables
