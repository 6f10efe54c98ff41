"""fit and predict."""

from pathlib import Path
from typing import Any

import click

from .options import OUT_FILE, PATH, Request, dataset_options, finish, jobs_option, work_options


@click.command()
@click.option("--task", help="Such as 'a->b', 'a+b->c' or single.  [default: the config's only task]")
@click.option("--method", help="Such as bridge, jsrda or rews.  [default: the config's first]")
@click.option("--out", "path", type=OUT_FILE, required=True, metavar="MODEL.h5", help="The model file to write.")
@dataset_options
@work_options
def fit(task: str | None, method: str | None, path: Path, **given: Any) -> None:
    """Train on everything, and save a model for the target camera."""
    from jsrda.experiment.fitting import fit_model
    from jsrda.experiment.own_hdf5 import MODEL_FILE

    MODEL_FILE.check(path)
    experiment = Request(**given).completed().experiment(remember=False)
    model = fit_model(experiment, task, method)
    model.save(path)
    click.echo(f"Wrote {path}: {type(model.method).__name__} for {model.task}; classes {', '.join(model.classes)}")
    finish(experiment.corpus().failed.values())


@click.command()
@click.argument("path", metavar="MODEL.h5", type=PATH)
@click.argument("videos", metavar="VIDEO…", nargs=-1, required=True, type=PATH)
@click.option("--window", metavar="SPAN", help="A timeline, in windows of this many frames (50) or seconds (2s).")
@click.option("--step", metavar="SPAN", help="From one window to the next.  [default: half a window]")
@jobs_option
def predict(path: Path, videos: tuple[Path, ...], window: str | None, step: str | None, jobs: int | None) -> None:
    """Label videos, or all the clips under folders. Prints CSV."""
    from jsrda.errors import InputError
    from jsrda.experiment.extraction import clips_under
    from jsrda.experiment.model import Model
    from jsrda.experiment.scheduler import Scheduler
    from jsrda.experiment.windows import Window
    from jsrda.report import csv_text

    span, model = Window.parse(window, step), Model.load(path)
    header = ["clip", "label", "score", *(["start", "end", "start_seconds", "end_seconds"] if span else [])]
    rows, failures = [], []
    for labels in model.predict_all(clips_under(videos), span, Scheduler(jobs, progress=True)):
        if isinstance(labels, InputError):
            failures.append(str(labels))
            continue
        for each in labels:
            seconds = (f"{each.start / each.fps:.2f}", f"{(each.end + 1) / each.fps:.2f}")
            rows.append([each.clip, each.label, f"{each.score:.4f}", each.start, each.end, *seconds][: len(header)])
    click.echo(csv_text(header, rows).encode(errors="backslashreplace"), nl=False)  # a name may not be Unicode
    finish(failures)
