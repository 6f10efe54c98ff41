"""extract and show."""

import sys
from dataclasses import replace
from os.path import realpath
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from jsrda.errors import InputError

from .options import (
    OUT_FILE,
    PATH,
    Request,
    boxes_option,
    config_option,
    dataset_options,
    finish,
    fps_option,
    set_option,
    work_options,
)

if TYPE_CHECKING:
    from jsrda.features.trajectories.tracking import TrackingJob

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
@click.option(
    "--out", type=OUT_FILE, help="A .png, .mp4, .avi, .mkv, .webm or .gif.  [default: VIDEO-trajectories.png]"
)
@camera_option
@boxes_option
@fps_option
@config_option
@set_option
def show(
    video: Path, out: Path | None, camera: str | None, boxes: Path | None, fps: float | None, **given: Any
) -> None:
    """Draw a clip's trajectories over it, as a picture or a video."""
    from jsrda.report import pictures

    clips = _jobs((video,), _with_camera(Request(**given), camera), boxes)
    if len(clips) > 1:
        raise InputError(f"{video}: the folder holds {len(clips)} clips; name one")
    out = out or Path(f"{video.absolute().stem}-trajectories.png")
    pictures.show(replace(clips[0], fps=fps), out)
    click.echo(f"Wrote {out}")


def _with_camera(request: Request, camera: str | None) -> Request:
    return replace(request, changes=(*request.changes, f"trajectories.camera={camera}")) if camera else request


def _jobs(videos: tuple[Path, ...], request: Request, boxes: Path | None) -> list["TrackingJob"]:
    from jsrda.config.files import load_trajectory_settings
    from jsrda.config.overrides import parse_assignment
    from jsrda.features.inputs import clips_under
    from jsrda.features.trajectories.tracking import TrackingJob, box_files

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
