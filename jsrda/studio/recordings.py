"""Filmed takes → an uncut recording."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from jsrda.video import open_video, write_video

_FADE, _LONGEST_PAUSE = 10, 30  # frames


def write_recording(clips: Sequence[Path], path: Path, late: int = 0) -> None:
    """The clips shuffled, with pauses between them. Each camera's clips of the same takes give the same timing.

    `late` frames are missing at the start.
    """

    def frames() -> Iterator[np.ndarray]:
        random, last = np.random.default_rng(0), None
        for index in random.permutation(len(clips)):
            take = [*open_video(clips[index]).frames()]
            if last is not None:
                yield from (cv2.addWeighted(last, 1 - s, take[0], s, 0) for s in np.arange(_FADE) / _FADE)
            yield from [take[0]] * random.integers(_LONGEST_PAUSE) + take
            last = take[-1]

    write_video(path, islice(frames(), late, None))
