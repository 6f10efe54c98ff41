"""One input as several sources read it, side by side."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing

from jsrda.errors import InputError
from jsrda.features.base import Blocks, Recording, Timeline


class Together(Timeline):
    """The first source's recording keeps the time. Rows come as a list, with an entry for each source."""

    def __init__(self, openers: Sequence[Callable[[], Recording]]) -> None:
        with ExitStack() as opened:
            self.readers = [opened.enter_context(closing(open_one())) for open_one in openers]
            self._opened = opened.pop_all()
        self._lead = self.readers[0]
        self.name, self.fps, self.times = self._lead.name, self._lead.fps, self._lead.times

    def whole(self) -> list[Blocks | None]:
        return [recording.whole() for recording in self.readers]

    def progress(self) -> Iterator[int]:
        """Whichever is furthest behind reads on, so that none holds many rows."""
        readers = [recording.progress() for recording in self.readers]
        known, said = dict.fromkeys(readers, 0), 0
        while known:
            behind = min(known, key=known.__getitem__)
            if (frame := next(behind, None)) is None:
                del known[behind]
            else:
                known[behind] = frame
            if known and (reached := min(*known.values(), len(self.times))) > said:
                yield (said := reached)

    def span(self, first: int, last: int) -> list[Blocks | None]:
        return [recording.span(first, last) for recording in self.readers]

    def forget_before(self, frame: int) -> None:
        for recording in self.readers:
            recording.forget_before(frame)

    def seconds(self, first: int, last: int) -> tuple[float, float]:
        return self._lead.seconds(first, last)

    def check_window(self, frames: int, text: str) -> None:
        for recording in self.readers:
            recording.check_window(frames, text)

    def close(self) -> None:
        self._opened.close()

    @property
    def damage(self) -> InputError | None:
        return next((recording.damage for recording in self.readers if recording.damage), None)
