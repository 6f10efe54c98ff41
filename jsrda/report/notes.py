"""The sentences that go with the figures."""

from collections.abc import Iterable, Mapping, Sequence

from jsrda.records import NO_MOTION, Outcome, Study, Task
from jsrda.report.comparisons import Comparison
from jsrda.report.differences import Difference
from jsrda.report.sign_flips import DRAWS, FEWEST_UNITS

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
UNIT_NAMES = {"actor": "actor", "group": "source video", "take": "take", "clip": "clip"}
MOST_FOLDS_NAMED = 3
ENOUGH_ACTORS = 5  # for resampling them to show how much people differ
LEGEND = "Figures are percentages, with 95% intervals in parentheses."


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _lacking(study: Study) -> str:
    """What a clip without rows lacks. A skeleton or an array can be empty however much the person moves."""
    return "motion" if set(study.features) <= {"trajectories"} else "features"


def caveat(study: Study, comparison: Comparison | None = None) -> str:
    """What a figure or table must still say when it stands alone in a paper."""
    made_up = study.footage in ("rendered", "synthetic")
    leaks = comparison is not None and comparison.rules.leaks
    return " ".join([f"{study.footage.capitalize()} footage."] * made_up + ["This protocol leaks."] * leaks)


def provenance(study: Study) -> str:
    """Such as "ixmas: 360 clips of real footage, none missing; features: trajectories + network"."""
    missing = f"{len(study.failed):,}" if study.failed else "none"
    parts = [f"{counted(study.clip_count, 'clip')} {FOOTAGE[study.footage]}", f"{missing} missing"]
    if study.motionless:
        parts.append(f"{len(study.motionless):,} without {_lacking(study)}")
    if study.stretched:
        parts.append(f"{len(study.stretched):,} stretched in time")
    features = f"; features: {' + '.join(study.features)}" if study.features and study.footage != "features" else ""
    return ("" if study.dataset == study.footage else f"{study.dataset}: ") + ", ".join(parts) + features


def clip_lists(study: Study) -> dict[str, list[str]]:
    """The clips that were not used as they are, under a sentence that says what became of them."""
    lists = {
        "Unreadable, and missing from every table": [f"{clip}: {cause}" for clip, cause in study.failed.items()],
        f"Without {_lacking(study)}: not trained on, predicted {NO_MOTION} and counted as wrong": [*study.motionless],
        "Too short, and so stretched in time": [*study.stretched],
    }
    return {f"{what} ({counted(len(clips), 'clip')})": sorted(clips) for what, clips in lists.items() if clips}


def _listed(names: Iterable[str], everything: set[str]) -> str:
    distinct = dict.fromkeys(names)
    return "every task" if len(distinct) == len(everything) > 1 else ", ".join(distinct)


def skipped(attempts: Sequence[tuple[str, Task, str | None]]) -> list[str]:
    """From each (method, task, why it did not run), a line per reason. It names methods only if it spares some."""
    methods = {method for method, _, _ in attempts}
    tasks = {str(task) for _, task, _ in attempts}
    affected: dict[tuple[str, str], dict[str, None]] = {}
    for method, attempted, why in attempts:
        if why:
            affected.setdefault((why, str(attempted)), {})[method] = None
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
            parts.append(f"{'up to ' * (len(counts) > 1)}{shared:,} of {counted(tested, f'tested {UNIT_NAMES[unit]}')}")
        lines.append(f"Split '{fold}' has on its training side too: {', '.join(parts)}.")
    return lines


def _units(kinds: Mapping[str, int]) -> str:
    return " and ".join(counted(count, UNIT_NAMES[kind]) for kind, count in kinds.items())


def paired_notes(differences: Sequence[Difference]) -> list[str]:
    """How a table's differences were tested."""
    tests = dict.fromkeys(
        f"{_units(each.units)} ({'exact' if each.exact else f'{DRAWS:,} random flips'})" for each in differences
    )
    notes = [
        f"Paired sign-flip test over {' or '.join(tests)}; better/worse counts them.",
        "p is two-sided, and not adjusted for the number of comparisons.",
    ]
    if any("clip" in each.units for each in differences):
        notes.append("Clips count as independent, so p is too small if several show one person or scene.")
    if not all(each.bounded for each in differences):
        notes.append(f"With fewer than {FEWEST_UNITS} to flip, p cannot fall below 0.05, and there is no interval.")
    return notes


def _resampling(comparison: Comparison, ran: Sequence[Outcome]) -> list[str]:
    actors = {prediction.actor for outcome in ran for prediction in outcome.predictions} - {None}
    notes = []
    if 0 < len(actors) < ENOUGH_ACTORS:
        notes.append(f"With only {counted(len(actors), 'actor')} tested, the intervals are too narrow.")
    if "group" in comparison.units:
        too_few = sum(comparison.units.values()) < ENOUGH_ACTORS
        notes.append(f"Intervals resample {_units(comparison.units)}{', and so few make them too narrow' * too_few}.")
    return notes


def _splits(comparison: Comparison, ran: Sequence[Outcome]) -> list[str]:
    if not (ran and comparison.rules.named_splits):
        return []
    names = [f"'{name}'" for name in dict.fromkeys(p.fold for outcome in ran for p in outcome.predictions)]
    return [f"{'Mean over the splits' if len(names) > 1 else 'On the split'} {', '.join(names)}."]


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
    notes += _splits(comparison, ran) + _overlaps(ran) + _resampling(comparison, ran)
    left_out: dict[int, list[str]] = {}
    for outcome in ran:
        if outcome.takes_left_out:
            left_out.setdefault(outcome.takes_left_out, []).append(str(outcome.task))
    if left_out:
        tasks = set(map(str, comparison.tasks))
        counts = "; ".join(f"{count:,} in {_listed(names, tasks)}" for count, names in sorted(left_out.items()))
        notes.append(f"Takes left out because a view lacks them: {counts}.")
    attempts = [
        (each.method, each.task, None if each.predictions else each.skipped or "no clip to test")
        for each in comparison.outcomes
    ]
    return notes + _untrained(ran, lost_to_copies=True) + _untrained(ran, lost_to_copies=False) + skipped(attempts)
