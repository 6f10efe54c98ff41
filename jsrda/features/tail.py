"""A number for each frame of a stream that may run for weeks."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from typing import Any

# Frames that stay before the earliest span that is still wanted, since an event is decided well after its start.
MARGIN = 1 << 15


class Tail(Sequence[float]):
    """Indexed by frame like a list, but it holds only the latest. The others read as −∞, so `bisect` still works."""

    def __init__(self) -> None:
        self._values, self.first = array("d"), 0
        self.before_forgetting: list[Callable[[], object]] = []  # for those who must see every value

    def append(self, value: float) -> None:
        self._values.append(value)

    def extend(self, values: Iterable[float]) -> None:
        self._values.extend(values)

    def forget_before(self, frame: int) -> None:
        if (surplus := min(frame, len(self)) - MARGIN - self.first) > MARGIN // 8:
            for catch_up in self.before_forgetting:
                catch_up()
            del self._values[:surplus]
            self.first += surplus

    def __len__(self) -> int:
        return self.first + len(self._values)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        index += len(self) if index < 0 else 0
        return self._values[index - self.first] if index >= self.first else -float("inf")


def per_frame(*, is_live: bool) -> "Tail | array[float]":
    return Tail() if is_live else array("d")


def forget_before(frame: int, *lists: Sequence[float]) -> None:
    """Those of a file stay whole."""
    for values in lists:
        if isinstance(values, Tail):
            values.forget_before(frame)
