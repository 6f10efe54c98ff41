"""The stretches of a recording in which nothing changes, so that tracking can rest."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from jsrda.trajectories.constants import STEPS
from jsrda.video.noise import halved, squared_change

# In grey levels. Less than a third of what counts as motion, and measured over a whole trajectory's length.
_LEAST_CHANGE = 1.5
_SHARE_OF_CONTRAST = 0.04  # a dim picture has dim movers
_PATIENCE = 10  # quiet blocks; a shorter pause is not worth starting afresh
_SAMPLE = 3  # frames


def with_rests(frames: Iterator[np.ndarray], may_have_rested: bool = False) -> Iterator[tuple[np.ndarray, bool]]:
    """Each denoised frame, and whether it can go untracked.

    Frames are judged in blocks as long as a trajectory. Those next to a change are tracked, so no moving track is cut.
    `may_have_rested`: these frames go on from others, so a rest may begin at once.
    """
    held, reference, quiet_blocks = list[np.ndarray](), None, _PATIENCE * may_have_rested
    while block := list(islice(frames, STEPS)):
        samples = [halved(frame) for frame in block[::-_SAMPLE]]
        reference = halved(block[0]) if reference is None and may_have_rested else reference
        quiet_blocks = quiet_blocks + 1 if reference is not None and _are_like(reference, samples) else 0
        yield from ((frame, quiet_blocks > _PATIENCE) for frame in held)
        held, reference = block, samples[0]
        if quiet_blocks < _PATIENCE:  # it is tracked whatever follows, so it need not wait
            yield from ((frame, False) for frame in block)
            held = []
    yield from ((frame, quiet_blocks > _PATIENCE) for frame in held)


def _are_like(reference: np.ndarray, samples: list[np.ndarray]) -> bool:
    least = min(_LEAST_CHANGE, _SHARE_OF_CONTRAST * float(reference.std()))
    return all(squared_change(reference, sample).max() <= least**2 for sample in samples)
