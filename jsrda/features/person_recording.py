"""The part of a file in which one person is tracked, as a recording of its own."""

from array import array
from collections.abc import Iterator

from jsrda.errors import InputError
from jsrda.features.base import Blocks, Recording
from jsrda.features.person import Person


class PersonRecording(Recording):
    """`rows` counts the file's frames and gives only this person's rows. Here, frames and times start with theirs."""

    times: "array[float]"

    def __init__(self, rows: Recording, person: Person) -> None:
        self.file, self.person = rows, person
        self.name, self.fps, self.times = rows.name, rows.fps, array("d")

    def whole(self) -> Blocks | None:
        for known in self.progress():
            self.forget_before(known)
        return self.span(0, len(self.times) - 1)

    def progress(self) -> Iterator[int]:
        first, stop, times = self.person.first, self.person.last + 1, self.file.times
        for known in self.file.progress():
            if known <= first:
                self.file.forget_before(known)
                continue
            self.times.extend(time - times[first] for time in times[first + len(self.times) : min(known, stop)])
            yield len(self.times)
            if known >= stop:
                return
        if not self.times:
            raise self.damage or PastTheEnd()

    def span(self, first: int, last: int) -> Blocks | None:
        return self.file.span(*self.in_file(first, last)) if self.is_there(first, last) else None

    def is_there(self, first: int, last: int) -> bool:
        return bool(len(self.person.boxes_in(*self.in_file(first, last))))

    def in_file(self, first: int, last: int) -> tuple[int, int]:
        return self.person.first + first, self.person.first + last

    def forget_before(self, frame: int) -> None:
        self.file.forget_before(self.person.first + frame)

    def seconds(self, first: int, last: int) -> tuple[float, float]:
        start, end = self.file.seconds(*self.in_file(first, last))
        return start - self.origin, end - self.origin

    @property
    def origin(self) -> float:
        """When in the file it starts."""
        return self.file.times[self.person.first]

    def check_window(self, frames: int, text: str) -> None:
        self.file.check_window(frames, text)

    def close(self) -> None:
        self.file.close()

    @property
    def damage(self) -> InputError | None:
        return self.file.damage


class PastTheEnd(InputError):
    """The footage ended before the person came."""
