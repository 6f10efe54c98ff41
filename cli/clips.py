"""extract and show."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from os.path import realpath
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from jsrda.errors import InputError
from jsrda.filenames import ARRAY_SOURCES, VIDEO_SUFFIXES, clip_stem

from .options import (
    OUT_FILE,
    PATH,
    Request,
    boxes_option,
    config_option,
    dataset_options,
    finish,
    fps_option,
    jobs_option,
    set_option,
    work_options,
)

if TYPE_CHECKING:
    from jsrda.features.trajectories.tracking import TrackingJob
    from jsrda.inference.model import Model

Item = TypeVar("Item")
camera_option = click.option("--camera", type=click.Choice(["auto", "fixed", "moving"]), help="[default: auto]")


@click.command()
@click.argument("videos", metavar="[VIDEO]…", nargs=-1, type=PATH)
@click.option("--format", "style", type=click.Choice(["idt", "h5"]), help="For VIDEO: 436-column text, or HDF5.")
@click.option("--out", type=PATH, help="For VIDEO, the file to write; else the folder for later results.")
@camera_option
@boxes_option
@dataset_options
@work_options
def extract(videos: tuple[Path, ...], style: str | None, camera: str | None, boxes: Path | None, **given: Any) -> None:
    """Extract a dataset's features into the cache, or each VIDEO's trajectories to standard output or a file."""
    if videos:
        given["fps"] = None  # exported rows count frames, whatever their rate
    request = _with_camera(Request(**given), camera)
    if videos:
        _export(_jobs(videos, request, boxes), style, request)
        return
    if style or boxes:
        raise click.UsageError("--format and --boxes need a VIDEO")
    corpus = request.completed().experiment().extract()
    if corpus.rows:
        for source, rows in corpus.by_source():
            click.echo(source.summary([*rows.values()]))
    finish(corpus.failed.values())


@click.command()
@click.argument("video", type=PATH)
@click.option("--model", type=PATH, metavar="MODEL.h5", help="Draw this model's answers instead of trajectories.")
@click.option(
    "--out",
    type=OUT_FILE,
    help="A .png, .mp4, .avi, .mkv, .webm or .gif.  [default: VIDEO-trajectories.png, or VIDEO-events.mp4]",
)
@click.option("--threshold", type=float, metavar="SCORE", help="The least score of an event.  [default: the model's]")
@click.option("--window", metavar="SPAN", help="Label windows of this many frames (50) or seconds (2s).")
@click.option("--step", metavar="SPAN", help="From one window to the next.  [default: half a window]")
@click.option("--tracks", type=PATH, help="Label each person's box: a MOT file, or a folder with the clip's.")
@camera_option
@boxes_option
@fps_option
@config_option
@set_option
@jobs_option
def show(
    video: Path,
    model: Path | None,
    out: Path | None,
    camera: str | None,
    config: str | None,
    changes: tuple[str, ...],
    boxes: Path | None,
    fps: float | None,
    **asked: Any,
) -> None:
    """Draw a clip's trajectories, or a model's events, as a picture or a video."""
    if model:
        if camera or config or changes:
            raise click.UsageError("--camera, --config and --set are for trajectories; a model has its own settings")
        _show_answers(video, model, out, boxes, fps, **asked)
        return
    if needless := [name for name, value in asked.items() if value is not None]:
        raise click.UsageError(f"--{needless[0]} needs --model")
    from jsrda.report import pictures

    clip = _only(_jobs((video,), _with_camera(Request(config, changes=changes), camera), boxes), video)
    out = out or Path(f"{video.absolute().stem}-trajectories.png")
    pictures.show(replace(clip, fps=fps), out)
    click.echo(f"Wrote {out}")


def _show_answers(
    video: Path,
    model_file: Path,
    out: Path | None,
    boxes: Path | None,
    fps: float | None,
    threshold: float | None,
    window: str | None,
    step: str | None,
    tracks: Path | None,
    jobs: int | None,
) -> None:
    from jsrda.features.inputs import box_files
    from jsrda.inference.answering import answers
    from jsrda.inference.model import Model
    from jsrda.inference.question import Question
    from jsrda.inference.windows import Window
    from jsrda.parallel.scheduler import Scheduler
    from jsrda.report.footage import Footage
    from jsrda.report.showing import check_output, show_answers
    from jsrda.video.mot import read_tracks

    model, windows = Model.load(model_file), Window.parse(window, step)
    events = not windows and (model.events is not None or threshold is not None)
    question = Question(window=windows, events=events, threshold=threshold, fps=fps, boxes=boxes, tracks=tracks)
    model.check(question)
    footage = Footage(_footage_of(video, model, model_file), fps or model.fps)
    out = out or Path(f"{footage.path.absolute().stem}-events.mp4")
    check_output(footage, out)
    found = list(answers(model, [footage.path], question, Scheduler(jobs)))
    labels = [each for each in found if not isinstance(each, InputError)]
    errors = [each for each in found if isinstance(each, InputError)]
    if errors and not labels and not (events and footage.is_damaged()):  # what decodes may hold no event
        raise errors[0]
    people = read_tracks(file) if (file := box_files(tracks, [footage.path])[0]) else []
    show_answers(footage, labels, "events" if events else "windows" if windows else "clip", model.classes, out, people)
    click.echo(f"Wrote {out}")
    finish([*map(str, errors)] or filter(None, [footage.damage]))


def _footage_of(video: Path, model: "Model", model_file: Path) -> Path:
    """The clip to draw on: `video`, or the footage beside it if it is a file of numbers that the model reads."""
    from jsrda.features.inputs import clips_under
    from jsrda.features.vectors import Vectors

    if isinstance(model.sources[0], Vectors):
        raise InputError(f"{model_file}: this model was fitted on ready-made vectors, so there is no footage to show")
    clip = _only(clips_under([video]), video)
    readers = [s.name for s in model.sources if s.name in ARRAY_SOURCES and clip.is_file() and s.file_of(clip) == clip]
    if not readers:
        return clip
    for beside in sorted(clip.parent.iterdir()):
        if clip_stem(beside) == clip_stem(clip) and (beside.suffix.lower() in VIDEO_SUFFIXES or beside.is_dir()):
            return beside
    raise InputError(
        f"{clip}: this file for `{readers[0]}` is no footage; put its video beside it, as in {clip_stem(clip)}.mp4"
    )


def _only(clips: Sequence[Item], video: Path) -> Item:
    if len(clips) > 1:
        raise InputError(f"{video}: the folder holds {len(clips)} clips; name one")
    return clips[0]


def _with_camera(request: Request, camera: str | None) -> Request:
    return replace(request, changes=(*request.changes, f"trajectories.camera={camera}")) if camera else request


def _jobs(videos: tuple[Path, ...], request: Request, boxes: Path | None) -> list["TrackingJob"]:
    from jsrda.config.files import load_trajectory_settings
    from jsrda.config.overrides import parse_assignment
    from jsrda.features.inputs import box_files, clips_under
    from jsrda.features.trajectories.tracking import TrackingJob

    settings = load_trajectory_settings(request.config, map(parse_assignment, request.changes))
    clips = clips_under(videos)
    files = box_files(boxes, clips)
    return [TrackingJob(clip, settings, boxes=file) for clip, file in zip(clips, files, strict=True)]


def _export(clips: list["TrackingJob"], style: str | None, request: Request) -> None:
    from jsrda.features.trajectories.export import export_hdf5, export_text, text_output
    from jsrda.parallel.scheduler import Scheduler

    out, scheduler = request.out, Scheduler(request.jobs, progress=True)
    if request.data or request.scheduler:
        raise click.UsageError("--data and --scheduler are for a dataset, not for VIDEO")
    if out and (out.is_dir() or realpath(out) in {realpath(clip.path) for clip in clips}):
        raise InputError(f"{out}: with VIDEO, --out names a new file, not a folder or a clip")
    if style == "h5" or (style is None and out and out.suffix.lower() in (".h5", ".hdf5")):
        if out is None:
            raise click.UsageError("--format h5 needs --out FILE")
        finish(export_hdf5(clips, out, scheduler))
    elif out is None:
        finish(export_text(clips, sys.stdout.buffer, scheduler))
    else:
        with text_output(out) as file:
            failures = export_text(clips, file, scheduler)
            if len(failures) == len(clips):  # leave an earlier file as it is
                finish(failures)
        finish(failures)
