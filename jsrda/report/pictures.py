"""Trajectories drawn over their clip."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice, takewhile
from pathlib import Path

import numpy as np

from jsrda.errors import InputError
from jsrda.features.trajectories.extraction import Extraction
from jsrda.outputs import OutputKind
from jsrda.report.drawing import draw_picture, draw_video, png_bytes
from jsrda.report.own_drawings import TRACKS_MARK, is_own_picture, is_own_video
from jsrda.report.png import marked
from jsrda.trajectories.columns import FRAME
from jsrda.video import write_video

_NO_TRACKS = np.empty((0, 16, 2), np.float32)


def picture_of(extraction: Extraction, limit: int | None = None) -> np.ndarray:
    """The frame on which most trajectories end, among the first `limit` frames, with those trajectories."""
    best_frame, best = 0, _NO_TRACKS
    extraction = replace(extraction, rate=None)  # they are drawn over one of the clip's own frames
    batches = extraction.batches(extraction.open())
    for batch in takewhile(lambda batch: limit is None or batch.rows[0, FRAME] < limit, batches):
        if len(batch.rows) > len(best):
            best_frame, best = int(batch.rows[0, FRAME]), batch.points
    return draw_picture(next(islice(extraction.open_video().frames(), best_frame, None)), best)


def show(extraction: Extraction, out: Path) -> None:
    """Write a .png picture, or a video in the format of the suffix. Noise is removed first, as it is for a model."""
    extraction = replace(extraction, denoise=True)
    if os.path.realpath(out) == os.path.realpath(extraction.path):
        raise InputError(f"{out}: this is the clip itself; choose another --out")

    def bare() -> np.ndarray:
        return draw_picture(next(extraction.open_video().frames()), _NO_TRACKS)

    if out.suffix.lower() == ".png":
        with OutputKind("a picture of trajectories", partial(is_own_picture, bare)).replacing(out) as new:
            new.write_bytes(marked(png_bytes(picture_of(extraction)), TRACKS_MARK))
        return
    kind = OutputKind("a video of trajectories", partial(is_own_video, bare))
    target = kind.check(out)
    video = extraction.open_video()
    batches = ((batch.rows[:, FRAME].astype(int), batch.points) for batch in extraction.batches(extraction.open()))

    def frames() -> Iterator[np.ndarray]:
        yield from draw_video(video.frames(), batches)
        kind.check(out)  # a file may have appeared in the meantime

    write_video(target, frames(), video.fps)
