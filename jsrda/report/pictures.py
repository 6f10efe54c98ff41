"""Trajectories drawn over their clip."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from jsrda.errors import InputError
from jsrda.features.trajectories.tracking import NO_TRACKS, TrackingJob
from jsrda.outputs import OutputKind
from jsrda.report.drawing import draw_picture, draw_video, png_bytes
from jsrda.report.own_drawings import TRACKS_MARK, is_own_picture, is_own_video
from jsrda.report.png import marked
from jsrda.trajectories.columns import FRAME
from jsrda.video import write_video


def check_other_than(clip: Path, out: Path) -> None:
    if os.path.realpath(out) == os.path.realpath(clip):
        raise InputError(f"{out}: this is the clip itself; choose another --out")


def show(job: TrackingJob, out: Path) -> None:
    """Write a .png picture, or a video in the format of the suffix. Noise is removed first, as it is for a model."""
    job = replace(job, denoise=True)
    check_other_than(job.path, out)

    def bare() -> np.ndarray:
        return draw_picture(next(job.own_frames()), NO_TRACKS)

    if out.suffix.lower() == ".png":
        with OutputKind("a picture of trajectories", partial(is_own_picture, bare)).replacing(out) as new:
            new.write_bytes(marked(png_bytes(draw_picture(*job.busiest_frame())), TRACKS_MARK))
        return
    kind = OutputKind("a video of trajectories", partial(is_own_video, bare))
    target = kind.check(out)
    batches = ((batch.rows[:, FRAME].astype(int), batch.points) for batch in job.batches(job.open()))

    def frames() -> Iterator[np.ndarray]:
        yield from draw_video(job.own_frames(), batches)
        for _ in batches:  # to their end, where damage is named
            pass
        kind.check(out)  # a file may have appeared in the meantime

    write_video(target, frames(), job.open_video().fps)
