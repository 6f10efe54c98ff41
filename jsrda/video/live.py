"""Footage that is read once, as it arrives."""

from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np

from jsrda.errors import InputError
from jsrda.video.blocks import in_blocks
from jsrda.video.clip import Video
from jsrda.video.grey import Mapping, following_sensor_mapping
from jsrda.video.source import Damaged, Footage, PictureBlock, TimedFrame

HEAD = 16  # frames that may be looked at again and again: a thermal array has warmed up by then


class LiveVideo(Video):
    """Its iterators can be started again only until one of them has passed the first HEAD frames."""

    is_live = True

    def __init__(self, path: Path, footage: Footage, pictures: Iterator[TimedFrame]) -> None:
        self._describe(path, footage)
        self._pictures, self._head, self._is_spent = pictures, list[TimedFrame](), False
        self._ending: Damaged | None = None  # met among the first frames

    @classmethod
    def shared(cls, path: Path, footage: Footage, readers: int) -> list["LiveVideo"]:
        """One for each reader. A frame is held until all have had it."""
        source, queues = footage.pictures(0, None), [deque[TimedFrame | InputError]() for _ in range(readers)]

        def pictures(own: deque[TimedFrame | InputError]) -> Iterator[TimedFrame]:
            while True:
                if not own:
                    arrived: TimedFrame | InputError | None
                    try:
                        arrived = next(source, None)
                    except InputError as error:
                        arrived = error
                    if arrived is None:
                        return
                    for queue in queues:
                        queue.append(arrived)
                if isinstance(item := own.popleft(), InputError):
                    raise item
                yield item

        return [cls(path, footage, pictures(queue)) for queue in queues]

    def pictures(self) -> Iterator[TimedFrame]:
        assert not self._is_spent, "live footage is read once"
        yield from self._first_pictures()
        self._is_spent, self._head = True, []
        yield from self._pictures
        if self._ending:
            raise self._ending

    def picture_blocks(self) -> Iterator[PictureBlock]:
        return self.in_blocks(self.pictures())

    def in_blocks(self, frames: Iterator[TimedFrame]) -> Iterator[PictureBlock]:
        """The first frames together, and then each alone."""
        singles = (PictureBlock(pixels[None], np.array([time]), np.array([span])) for pixels, time, span in frames)
        return chain(in_blocks(islice(frames, HEAD)), singles)

    def _first_pictures(self) -> list[TimedFrame]:
        if not self._head:
            try:
                self._head.extend(islice(self._pictures, HEAD))
            except Damaged as damage:
                self._ending = damage
            if not self._head:
                raise InputError(str(self._ending or f"{self.path}: it holds no frames"))
        return self._head

    def _surveyed_pixels(self) -> Iterator[np.ndarray]:
        return (picture.pixels for picture in self._first_pictures())

    def _sensor_mapping(self, pictures: Iterator[TimedFrame]) -> tuple[Mapping | None, Iterator[TimedFrame]]:
        return following_sensor_mapping(self._surveyed_pixels(), self.fps), pictures
