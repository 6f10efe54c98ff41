"""The sentences that go with the figures."""

from collections.abc import Iterable, Sequence

from jsrda.records import NO_MOTION, Outcome, Study
from jsrda.report.comparisons import Comparison
from jsrda.trajectories.constants import TRAJECTORY_FRAMES

FOOTAGE = {
    "real": "of real footage",
    "rendered": "of rendered footage",
    "synthetic": "of synthetic footage",
    "features": "as imported features",
}
LEAK = "This protocol leaks: it only asks about the held-out class, which can stand out even if every clip is noise."
NOISE = "On noise: the same folds with every clip replaced by random numbers, which should score chance."
QUERIES = "(q): also learned from the test clips, without their labels."
UNTRAINED = {
    True: "Dropping copies of test clips left these classes with no training clip, so they cannot be predicted",
    False: "These classes are tested with no usable training clip, so they cannot be predicted",
}
MOST_FOLDS_NAMED = 3
ENOUGH_ACTORS = 5  # for resampling them to show how much people differ
LEGEND = "Figures are percentages, with 95% intervals in parentheses."


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def provenance(study: Study) -> str:
    """Such as "ixmas: 360 clips of real footage, none missing; features: trajectories + network"."""
    missing = f"{len(study.failed):,}" if study.failed else "none"
    parts = [f"{counted(study.clip_count, 'clip')} {FOOTAGE[study.footage]}", f"{missing} missing"]
    if study.motionless:
        parts.append(f"{len(study.motionless):,} without motion")
    if study.stretched:
        parts.append(f"{len(study.stretched):,} stretched in time")
    features = f"; features: {' + '.join(study.features)}" if study.features and study.footage != "features" else ""
    return ("" if study.dataset == study.footage else f"{study.dataset}: ") + ", ".join(parts) + features


def clip_lists(study: Study) -> dict[str, list[str]]:
    """The clips that were not used as they are, under a sentence that says what became of them."""
    lists = {
        "Unreadable, and missing from every table": [f"{clip}: {cause}" for clip, cause in study.failed.items()],
        f"Without motion: not trained on, predicted {NO_MOTION} and counted as wrong": list(study.motionless),
        f"Stretched in time to reach {TRAJECTORY_FRAMES} frames": list(study.stretched),
    }
    return {f"{what} ({counted(len(clips), 'clip')})": sorted(clips) for what, clips in lists.items() if clips}


def _listed(names: Iterable[str], everything: set[str]) -> str:
    distinct = dict.fromkeys(names)
    return "every task" if len(distinct) == len(everything) > 1 else ", ".join(distinct)


def skipped(comparison: Comparison) -> list[str]:
    """A line per reason, which names methods only if it spares some."""
    methods = {outcome.method for outcome in comparison.outcomes}
    tasks = {str(outcome.task) for outcome in comparison.outcomes}
    affected: dict[tuple[str, str], dict[str, None]] = {}
    for outcome in comparison.outcomes:
        if not outcome.predictions:
            key = outcome.skipped or "no clip to test", str(outcome.task)
            affected.setdefault(key, {})[outcome.method] = None
    lines: dict[tuple[str, str], list[str]] = {}
    for (reason, task), names in affected.items():
        lines.setdefault((reason, "" if names.keys() == methods else f" for {', '.join(names)}"), []).append(task)
    if tasks == {"single"}:
        return [f"Skipped{whom}: {reason}" for reason, whom in lines]
    return [f"Skipped {_listed(names, tasks)}{whom}: {reason}" for (reason, whom), names in lines.items()]


def _untrained(outcomes: Sequence[Outcome], lost_to_copies: bool) -> list[str]:
    """A line that names each such class with its folds, if there is one."""
    folds: dict[str, dict[str, None]] = {}
    for outcome in outcomes:
        task = str(outcome.task)
        for each in outcome.untrained:
            if each.lost_to_copies == lost_to_copies:
                where = f"fold '{each.fold}'" + ("" if task == "single" else f" of {task}")
                folds.setdefault(each.label, {})[where] = None
    parts = []
    for label, places in sorted(folds.items()):
        named, others = [*places][:MOST_FOLDS_NAMED], len(places) - MOST_FOLDS_NAMED
        parts.append(f"{label} in {', '.join(named)}" + (f" and {others:,} more" if others > 0 else ""))
    return [f"{UNTRAINED[lost_to_copies]}: {'; '.join(parts)}."] if parts else []


def _overlaps(outcomes: Sequence[Outcome]) -> list[str]:
    """A line per fixed split that trains on some of what it tests, with the counts of the task that has most."""
    found: dict[str, dict[str, set[tuple[int, int]]]] = {}
    for outcome in outcomes:
        for each in outcome.overlaps:
            found.setdefault(each.fold, {}).setdefault(each.unit, set()).add((each.shared, each.tested))
    lines = []
    for fold, units in found.items():
        parts = []
        for unit, counts in units.items():
            shared, tested = max(counts)
            parts.append(f"{'up to ' * (len(counts) > 1)}{shared:,} of {counted(tested, f'tested {unit}')}")
        lines.append(f"Split '{fold}' has on its training side too: {', '.join(parts)}.")
    return lines


def circumstances(comparison: Comparison) -> list[str]:
    """What is needed to read a comparison's figures rightly."""
    notes = []
    ran = [outcome for outcome in comparison.outcomes if outcome.predictions]
    if ran and comparison.rules.leaks:
        notes.append(LEAK)
    elif any(outcome.input == "noise" for outcome in ran):
        notes.append(NOISE)
    if any(outcome.used_queries for outcome in ran):
        notes.append(QUERIES)
    actors = {prediction.actor for outcome in ran for prediction in outcome.predictions} - {None}
    if 0 < len(actors) < ENOUGH_ACTORS:
        notes.append(f"With only {counted(len(actors), 'actor')} tested, the intervals are too narrow.")
    left_out: dict[int, list[str]] = {}
    for outcome in ran:
        if outcome.takes_left_out:
            left_out.setdefault(outcome.takes_left_out, []).append(str(outcome.task))
    if left_out:
        tasks = set(map(str, comparison.tasks))
        counts = "; ".join(f"{count:,} in {_listed(names, tasks)}" for count, names in sorted(left_out.items()))
        notes.append(f"Takes left out because a view lacks them: {counts}.")
    notes += _overlaps(ran)
    return notes + _untrained(ran, lost_to_copies=True) + _untrained(ran, lost_to_copies=False) + skipped(comparison)
