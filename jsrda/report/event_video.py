"""Footage over a panel with the current answer, the time, and a strip of all answers."""

from collections.abc import Iterable, Iterator

import numpy as np

from jsrda.records import Label
from jsrda.report.captions import LINE, ink_of, write
from jsrda.report.drawing import legible
from jsrda.report.storyline import BACKGROUND, FAINT_TEXT, TEXT, Storyline, clock

NARROWEST = 480
_SIZES_ACROSS = 26  # the width of the picture, in font sizes


def draw_events(frames: Iterable[np.ndarray], story: Storyline) -> Iterator[np.ndarray]:
    """RGB frames in and out. Nothing covers the footage. Both sides are even, as most players need."""
    panel = None
    for number, frame in zip(range(len(story.times) - 1), map(legible, frames), strict=False):
        height, width = frame.shape[:2]
        panel = panel or _Panel(story, max(NARROWEST, width + width % 2))
        picture = np.zeros((height + height % 2 + panel.height, panel.width, 3), np.uint8)
        left = (panel.width - width) // 4 * 2
        picture[:height, left : left + width] = frame
        picture[-panel.height :] = panel.at(number)
        yield picture


class _Panel:
    def __init__(self, story: Storyline, width: int) -> None:
        self._story, self.width = story, width
        self._size = size = width // _SIZES_ACROSS
        self._margin, self._top = size // 2, size // 4
        self._strip_top = self._top + round(LINE * size) + size // 4
        self._strip_width = width - 2 * self._margin
        self.height = (self._strip_top + size + self._margin + 1) // 2 * 2
        self._bare = np.full((self.height, width, 3), BACKGROUND, np.uint8)
        strip = story.strip(self._strip_width, size)
        self._bare[self._strip_top : self._strip_top + size, self._margin : -self._margin] = strip
        self._clock_left = width - self._margin - ink_of(self._time(story.seconds), self._small).shape[1]
        self._shown: tuple[Label | None, str] | None = None
        self._lettered = self._bare

    def at(self, frame: int) -> np.ndarray:
        seconds = float(self._story.times[frame])
        if (shown := (self._story.at(frame), self._time(seconds))) != self._shown:
            self._shown, self._lettered = shown, self._with_text(*shown)
        panel, reach, half = self._lettered.copy(), self._size // 4, max(1, self._size // 16)
        column = self._margin + self._story.column_at(seconds, self._strip_width)
        panel[self._strip_top - reach : self._strip_top + self._size + reach, column - half : column + half] = TEXT
        return panel

    @property
    def _small(self) -> int:
        return self._size * 3 // 4

    def _time(self, seconds: float) -> str:
        return f"{clock(int(seconds))} / {clock(int(self._story.seconds))}"

    def _with_text(self, label: Label | None, time: str) -> np.ndarray:
        panel, size = self._bare.copy(), self._size
        write(panel, time, self._clock_left, self._top + size // 4, self._small, FAINT_TEXT)
        if label:
            draw_label(panel, label, self._story, self._margin, self._top, size, self._clock_left - self._margin)
        elif self._story.answers == "events":
            write(panel, "no event", self._margin, self._top, size, FAINT_TEXT)
        return panel


def draw_label(picture: np.ndarray, label: Label, story: Storyline, left: int, top: int, size: int, right: int) -> None:
    """Its colour, its name and its score, on one line."""
    middle, score, gap = top + round(LINE * size / 2), f"{label.score:.2f}", size // 2
    picture[middle - gap : middle + gap, left : left + 2 * gap] = story.colour_of(label)
    left += 3 * gap
    # Apart, so that a name in a right-to-left script does not reorder the score.
    end = write(picture, label.label, left, top, size, TEXT, right - left - gap - ink_of(score, size).shape[1])
    write(picture, score, end + gap, top, size, FAINT_TEXT)
