"""fit and predict."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from jsrda.errors import InputError

from .options import (
    INTERRUPTED,
    OUT_FILE,
    PATH,
    Request,
    boxes_option,
    dataset_options,
    finish,
    fps_option,
    jobs_option,
    list_failures,
    work_options,
)


@click.command()
@click.option("--task", help="Such as 'a->b', 'a+b->c' or single.  [default: the config's only task]")
@click.option("--method", help="Such as bridge, jsrda or rews.  [default: the config's first]")
@click.option("--out", "path", type=OUT_FILE, required=True, metavar="MODEL.h5", help="The model file to write.")
@click.option("--events", is_flag=True, help="Also learn where actions start and end, for `predict --events`.")
@dataset_options
@work_options
def fit(task: str | None, method: str | None, path: Path, events: bool, **given: Any) -> None:
    """Train on everything, and save a model for the target camera."""
    from jsrda.experiment.models import fit_model
    from jsrda.store.own_files import MODEL_FILE

    MODEL_FILE.check(path)
    experiment = Request(**given).completed().experiment(*([("events", True)] if events else []), remember=False)
    model = fit_model(experiment, task, method)
    model.save(path)
    click.echo(f"Wrote {path}: {type(model.method).__name__} for {model.task}; classes {', '.join(model.classes)}")
    if model.events:
        click.echo(f"It finds events that score over {model.events.detector.threshold_:g}.")
    for advice in dict.fromkeys(filter(None, (source.advice() for source in model.sources))):
        click.echo(advice, err=True)
    finish(experiment.corpus().failed.values())


@click.command()
@click.argument("path", metavar="MODEL.h5", type=PATH)
@click.argument("videos", metavar="VIDEO…", nargs=-1, required=True, type=PATH)
@click.option("--window", metavar="SPAN", help="A timeline, in windows of this many frames (50) or seconds (2s).")
@click.option("--step", metavar="SPAN", help="From one window to the next.  [default: half a window]")
@click.option("--events", is_flag=True, help="A row for each action in a recording, with its start and end.")
@click.option("--threshold", type=float, metavar="SCORE", help="The least score of an event.  [default: the model's]")
@fps_option
@boxes_option
@jobs_option
def predict(path: Path, videos: tuple[Path, ...], window: str | None, step: str | None, **given: Any) -> None:
    """Label videos, or all the clips under folders. Prints CSV, each row when it is known."""
    from tqdm import tqdm

    from jsrda.inference.model import Model
    from jsrda.parallel.scheduler import Scheduler
    from jsrda.report import csv_line

    def show(cells: Sequence[object]) -> None:
        with tqdm.external_write_mode():
            click.echo(
                csv_line(cells[: None if window or given["events"] else 3]).encode(errors="backslashreplace")
            )  # of odd file names

    scheduler, failures = Scheduler(given["jobs"], progress=True), []
    answers = Model.load(path).answers(
        videos, window, step, given["fps"], given["boxes"], scheduler, given["events"], given["threshold"]
    )
    show(["clip", "label", "score", "start", "end", "start_seconds", "end_seconds"])
    try:
        for each in answers:
            if isinstance(each, InputError):
                failures.append(str(each))
            else:
                seconds = f"{each.start_seconds:.2f}", f"{each.end_seconds:.2f}"
                show([each.clip, each.label, f"{each.score:.4f}", each.start, each.end, *seconds])
    except KeyboardInterrupt:
        list_failures(failures)
        click.echo("\nInterrupted. The rows printed so far are final.", err=True)
        raise click.exceptions.Exit(INTERRUPTED) from None
    finish(failures)
