"""What `jsrda adapt` gains on a new camera, for people who were neither trained on nor recorded, as Markdown.

Usage: python -m scripts.check_adapt JOINED_IXMAS NUMA_RECORDINGS

Both are written by scripts.make_recordings.
"""

import sys
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import av
import numpy as np

from jsrda import adapt
from jsrda.config.files import load_config
from jsrda.events.matching import matches
from jsrda.experiment.adapting_demo import accuracy, restricted
from jsrda.experiment.corpus import Corpus
from jsrda.experiment.event_jobs import SteppedReel
from jsrda.experiment.models import fit_model
from jsrda.experiment.runner import Experiment
from jsrda.features.cached_steps import StepJob, extract_steps
from jsrda.inference.model import Model
from jsrda.records import Clip
from jsrda.video import frame_times
from scripts.compare_bridge import SEEDS
from scripts.render_numa import FPS

LATEST = 10 * FPS
SPLITS = 4  # for each seed


def started_late(path: Path, frames: int, folder: Path) -> Path:
    """Without coding it again: each frame of these recordings stands alone."""
    with av.open(str(path)) as source, av.open(str(folder / path.name), "w") as copy:
        stream = copy.add_stream_from_template(source.streams.video[0])
        stream.time_base = source.streams.video[0].time_base
        for number, packet in enumerate(islice((each for each in source.demux() if each.size), frames, None)):
            packet.stream, packet.pts, packet.dts = stream, number, number
            copy.mux(packet)
    return folder / path.name


def event_f1(model: Model, corpus: Corpus, clips: Sequence[Clip]) -> float:
    finder, hits, count = model.events, 0, 0
    assert finder
    for path in sorted({clip.path for clip in clips}):
        own = [clip for clip in clips if clip.path == path]
        steps: Any = tuple(
            extract_steps([StepJob(corpus.sources[0], path, None, None)], corpus.cache, corpus.scheduler)
        )
        reel = SteppedReel(path.name, steps, np.add(np.array([[c.start, c.end] for c in own]), [0, 1]), (), 0, False)
        found = [*finder.detector.find(reel.vectors(corpus.cache, finder.encoders))]
        spans, labels = np.array([each[:2] for each in found]).reshape(-1, 2), [finder.classes[e.label] for e in found]
        hits += (matches(spans, np.array(labels, str), reel.spans, np.array([c.label for c in own])) >= 0).sum()
        count += len(found) + len(own)
    return 200 * hits / count


def trial(experiment: Experiment, number: int, old: str, new: str) -> list[float]:
    """Four people are labelled on the old camera, four others are recorded by both, and the last two are tested."""
    corpus, random = experiment.extract(), np.random.default_rng(number)
    people = np.roll(sorted({str(clip.actor) for clip in corpus.readable}), 2 * (number // 2)).tolist()

    def clips_of(actors: Sequence[str], view: str) -> list[Clip]:
        return [clip for clip in corpus.readable if clip.actor in actors and clip.view == view]

    model, pairs, offsets = fit_model(restricted(experiment, people[:4], [old])), [], {}
    with TemporaryDirectory() as folder:
        for pair in zip(*(sorted({c.path for c in clips_of(people[4:8], view)}) for view in (old, new)), strict=True):
            most = min(LATEST, len(frame_times(pair[0])) // 2)
            late = int(random.integers(-most, most + 1))
            pairs.append([started_late(p, max(0, n), Path(folder)) for p, n in zip(pair, (-late, late), strict=True)])
            offsets[pair[0].name] = late / FPS
        adaptation = adapt(model, pairs)
    cases = (model, old), (model, new), (adaptation.model, new)
    return [
        *(score(m, corpus, clips_of(people[8:], view)) for score in (accuracy, event_f1) for m, view in cases),
        *(100 * share for share in adaptation.agreement or ()),
        max(abs(match.alignment.offset - offsets[match.old.name]) for match in adaptation.matches),
    ]


def trials(folder: Path, cameras: Sequence[tuple[str, str]]) -> Iterator[list[float]]:
    for seed in SEEDS:
        dataset = {"layout": "manifest", "root": str(folder / "events.csv")}
        experiment = Experiment(load_config({"dataset": dataset, "tasks": ["single"], "events": True, "seed": seed}))
        for number in range(SPLITS * seed, SPLITS * (seed + 1)):
            pair = cameras[number // 2 % len(cameras)]
            yield trial(experiment, number, *(pair[::-1] if number % 2 else pair))


def main(joined: Path, numa: Path) -> None:
    columns = {
        "Rendered NUMA, v01 ↔ v02": np.array([*trials(numa, [("v01", "v02")])]),
        "Joined IXMAS, cam0 ↔ cam1 and cam2 ↔ cam3": np.array([*trials(joined, [("cam0", "cam1"), ("cam2", "cam3")])]),
    }
    cases = "the model on its own camera", "the model on the new camera", "**adapted**, on the new camera"
    names = [f"{what}: {case}" for what in ("Accuracy", "Event F1") for case in cases]
    names += ["Agreement on held-out time, before", "Agreement on held-out time, after"]
    print(f"Percentages, as the mean of {len(SEEDS)} seeds with {SPLITS} splits each, at default settings.")
    print(f"{trial.__doc__}\nIn each pair, one recording starts up to {LATEST // FPS} s late.\n")
    print(f"| | {' | '.join(columns)} |\n|---|---|---|")
    for row, name in enumerate(names):
        print(f"| {name} | {' | '.join(f'{each[:, row].mean():.1f}' for each in columns.values())} |")
    gains = (each[:, 2] - each[:, 1] for each in columns.values())
    print(f"| Accuracy gained, least to most | {' | '.join(f'{g.min():+.1f} to {g.max():+.1f}' for g in gains)} |")
    print(f"| Largest error of an offset | {' | '.join(f'{each[:, -1].max():.2f} s' for each in columns.values())} |")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*(Path(each).absolute() for each in sys.argv[1:]))
