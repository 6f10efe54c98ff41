"""predict."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click

from jsrda.errors import InputError

from .options import (
    INTERRUPTED,
    PATH,
    boxes_option,
    finish,
    fps_option,
    jobs_option,
    list_failures,
)
from .startup import quick_imports


@click.command()
@click.argument("path", metavar="MODEL.h5", type=PATH)
@click.argument("videos", metavar="VIDEO…", nargs=-1, required=True, type=PATH)
@click.option("--window", metavar="SPAN", help="A timeline, in windows of this many frames (50) or seconds (2s).")
@click.option("--step", metavar="SPAN", help="From one window to the next.  [default: half a window]")
@click.option("--events", is_flag=True, help="A row for each action in a recording, with its start and end.")
@click.option("--threshold", type=float, metavar="SCORE", help="The least score of an event.  [default: the model's]")
@click.option("--all-scores", is_flag=True, help="Add a column with the probability of each class.")
@click.option("--unknown", is_flag=True, help="Answer `unknown` for what is unlike every class.")
@click.option("--tracks", type=PATH, help="Answer per person: a MOT file, or a folder with one for each clip.")
@fps_option
@boxes_option
@jobs_option
def predict(
    path: Path, videos: tuple[Path, ...], window: str | None, step: str | None, jobs: int | None, **given: Any
) -> None:
    """Label videos, or all the clips under folders. Prints CSV, each row when it is known.

    VIDEO may be `-` for standard input, or a named pipe: ffmpeg -i CAMERA -f nut - | jsrda predict MODEL - --events
    """
    with quick_imports(quick_exit=True):
        from tqdm import tqdm

        from jsrda.inference.answering import answers
        from jsrda.inference.model import Model
        from jsrda.inference.question import Question
        from jsrda.inference.windows import Window
        from jsrda.parallel.scheduler import Scheduler
        from jsrda.report import csv_line

        question, model = Question(Window.parse(window, step), **given), Model.load(path)
        if any(encoder.learns for encoder in model.encoders):
            import numba  # noqa: F401 (such a model runs kernels, and the import is quicker here)

    def show(cells: Sequence[object], person: object, probabilities: Iterable[object]) -> None:
        cells = [*cells[: None if is_timed else 3], *([person] if question.tracks else []), *probabilities]
        with tqdm.external_write_mode():
            click.echo(csv_line(cells).encode(errors="backslashreplace"))  # of odd file names

    is_timed, classes = question.window or question.events, model.classes if question.all_scores else ()
    found, failures = answers(model, videos, question, Scheduler(jobs, progress=True)), []
    columns = ["clip", "label", "score", "start", "end", "start_seconds", "end_seconds"]
    show(columns, "person", (f"p_{name}" for name in classes))
    try:
        for each in found:
            if isinstance(each, InputError):
                failures.append(str(each))
            else:
                seconds = f"{each.start_seconds:.2f}", f"{each.end_seconds:.2f}"
                shares = (f"{each.probabilities[name]:.4f}" if each.probabilities else "" for name in classes)
                show([each.clip, each.label, f"{each.score:.4f}", each.start, each.end, *seconds], each.person, shares)
    except KeyboardInterrupt:
        list_failures(failures)
        click.echo("\nInterrupted. The rows printed so far are final.", err=True)
        raise click.exceptions.Exit(INTERRUPTED) from None
    finish(failures)
