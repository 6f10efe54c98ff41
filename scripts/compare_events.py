"""Event detection for people who were not trained on, over three seeds, as Markdown.

Usage: python -m scripts.compare_events JOINED_IXMAS IXMAS_SUBSET FIR NUMA_RECORDINGS

The first and the last are written by scripts.make_recordings.
"""

import csv
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Any

from jsrda.config.files import load_config
from jsrda.experiment.events import score_events
from jsrda.experiment.runner import Experiment
from jsrda.experiment.training import tasks_of
from jsrda.records import EventOutcome, Label
from jsrda.report import event_scores
from scripts.compare_bridge import SEEDS


def outcomes(config: dict[str, Any]) -> Iterator[EventOutcome]:
    for seed in SEEDS:
        experiment = Experiment(load_config(config | {"tasks": ["single"], "seed": seed}))
        corpus = experiment.extract()
        yield from score_events(experiment.config, corpus, tasks_of(experiment.config, corpus))


def row(heading: str, found: list[EventOutcome]) -> str:
    by_seed = [[score.value for score in event_scores(outcome)] for outcome in found]
    means = [f"{mean(values):.1f}" for values in zip(*by_seed, strict=True)]
    return f"| {heading} | {' | '.join(means)} | {', '.join(f'{values[0]:.1f}' for values in by_seed)} |"


def only(label: str, outcome: EventOutcome) -> EventOutcome:
    def kept(events: tuple[Label, ...]) -> tuple[Label, ...]:
        return tuple(event for event in events if event.label == label)

    recordings = (replace(each, true=kept(each.true), found=kept(each.found)) for each in outcome.recordings)
    return replace(outcome, recordings=tuple(recordings))


def write_cut_manifest(joined: Path, subset: Path, out: Path) -> None:
    """A split for each actor: the others' clips, as they are distributed, train for that actor's recordings."""
    events = list(csv.DictReader((joined / "events.csv").read_text().splitlines()))
    actors = sorted({event["actor"] for event in events})
    lines = [["path", "label", "view", "actor", "take", "start", "end", *(f"split{n + 1}" for n in range(len(actors)))]]
    for path, label, view, actor, take, start, end in (event.values() for event in events):
        (clip,) = subset.glob(f"{take.partition('-')[0]}_*_{label}_{view}_*")
        lines.append([str(clip), label, view, actor, f"cut-{take}", "", "", *("train" * (a != actor) for a in actors)])
        lines.append(
            [str(joined / path), label, view, actor, take, start, end, *("test" * (a == actor) for a in actors)]
        )
    with out.open("w", newline="") as file:
        csv.writer(file).writerows(lines)


def main(joined: Path, subset: Path, fir: Path, numa: Path) -> None:
    def manifest(path: Path) -> dict[str, Any]:
        return {"dataset": {"layout": "manifest", "root": str(path)}}

    print(f"Percentages, as the mean of {len(SEEDS)} seeds, at default settings. All cameras are pooled.\n")
    print(f"| Recordings | F1 | Precision | Recall | False alarms an hour | F1 by seed |\n{'|---' * 6}|")
    print(row("Joined IXMAS", [*outcomes(manifest(joined / "events.csv"))]), flush=True)
    with TemporaryDirectory() as folder:
        write_cut_manifest(joined, subset, path := Path(folder, "cut.csv"))
        cut = [*outcomes(manifest(path) | {"protocols": ["fixed-split"]})]
    print(row("The same, fitted on cut clips only", cut), flush=True)
    thermal = [*outcomes({"extends": "fir-events.yaml", "dataset": {"root": str(fir)}})]
    print(row("FIR: falling, sitdown and standup; a day left out", thermal))
    print(row("Its 360 falls alone", [only("falling", outcome) for outcome in thermal]), flush=True)
    print(row("Rendered NUMA", [*outcomes(manifest(numa / "events.csv"))]))


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    main(*(Path(each).absolute() for each in sys.argv[1:]))
