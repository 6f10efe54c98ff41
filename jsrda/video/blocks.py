"""Between single frames and blocks of them."""

from collections.abc import Iterable, Iterator

import numpy as np

from jsrda.video.source import BLOCK_BYTES, Damaged, PictureBlock, TimedFrame


def in_blocks(frames: Iterable[TimedFrame]) -> Iterator[PictureBlock]:
    """Damage is raised after the frames that came before it. A change between grey and colour starts a new block."""
    batch: list[TimedFrame] = []
    damage = None
    try:
        for frame in frames:
            is_full = (len(batch) + 1) * frame.pixels.nbytes > BLOCK_BYTES
            if batch and (is_full or frame.pixels.shape != batch[0].pixels.shape):
                yield _stacked(batch)
                batch = []
            batch.append(frame)
    except Damaged as error:
        damage = error
    if batch:
        yield _stacked(batch)
    if damage:
        raise damage


def one_by_one(blocks: Iterable[PictureBlock]) -> Iterator[TimedFrame]:
    for block in blocks:
        yield from map(TimedFrame, block.pixels, block.times.tolist(), block.durations.tolist())


def _stacked(frames: list[TimedFrame]) -> PictureBlock:
    return PictureBlock(*map(np.array, zip(*frames, strict=True)))
