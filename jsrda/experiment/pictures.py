"""Trajectories drawn over their clip."""

from itertools import islice, takewhile
from pathlib import Path

import numpy as np

from jsrda.atomic import replacing
from jsrda.errors import InputError
from jsrda.experiment.extraction import Extraction
from jsrda.report.drawing import draw_picture, draw_video, png_bytes
from jsrda.trajectories.columns import FRAME
from jsrda.video import write_video


def picture_of(extraction: Extraction, limit: int | None = None) -> np.ndarray:
    """The frame on which most trajectories end, among the first `limit` frames, with those trajectories."""
    best_frame, best = 0, np.empty((0, 16, 2), np.float32)
    batches = (batch for batch in extraction.batches(extraction.open()) if len(batch.rows))
    for batch in takewhile(lambda batch: limit is None or batch.rows[0, FRAME] < limit, batches):
        frames, counts = np.unique(batch.rows[:, FRAME], return_counts=True)
        if counts.max() > len(best):
            best_frame = int(frames[counts.argmax()])
            best = batch.points[batch.rows[:, FRAME] == best_frame]
    return draw_picture(next(islice(extraction.open().frames(), best_frame, None)), best)


def show(extraction: Extraction, out: Path) -> None:
    """Write a .png picture, or a video in the format of the suffix."""
    if out.resolve() == extraction.path.resolve():
        raise InputError(f"{out}: this is the clip itself; choose another --out")
    if out.suffix.lower() == ".png":
        picture = png_bytes(picture_of(extraction))
        with replacing(out) as partial:
            partial.write_bytes(picture)
        return
    video = extraction.open()
    batches = ((batch.rows[:, FRAME].astype(int), batch.points) for batch in extraction.batches(extraction.open()))
    write_video(out, draw_video(video.frames(), batches), video.fps)
