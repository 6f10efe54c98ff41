"""Footage over a panel with the current answer, the time, and a strip of all answers."""

from collections.abc import Iterable, Iterator

import numpy as np

from jsrda.records import Label
from jsrda.report.captions import LINE, ink_of, write
from jsrda.report.drawing import legible
from jsrda.report.people import People, outline
from jsrda.report.storyline import BACKGROUND, FAINT_TEXT, TEXT, Storyline, clock

NARROWEST = 480
_SIZES_ACROSS = 26  # the width of the picture, in font sizes
_MOST_HALF_SIZES = 6  # the height of the strip, however many lanes it has


def draw_events(frames: Iterable[np.ndarray], story: Storyline, people: People | None) -> Iterator[np.ndarray]:
    """RGB frames in and out. Only people's boxes cover the footage. Both sides are even, as most players need."""
    panel = None
    for number, original in zip(range(len(story.times) - 1), frames, strict=False):
        height, width = (frame := legible(original)).shape[:2]
        for person, box in people.at(number).items() if people else ():
            _draw_person(frame, box * height / len(original), person, story.at(number, person), story)
        panel = panel or _Panel(story, max(NARROWEST, width + width % 2), says_idle=not people)
        picture = np.zeros((height + height % 2 + panel.height, panel.width, 3), np.uint8)
        left = (panel.width - width) // 4 * 2
        picture[:height, left : left + width] = frame
        picture[-panel.height :] = panel.at(number)
        yield picture


def _draw_person(frame: np.ndarray, box: np.ndarray, person: int, label: Label | None, story: Storyline) -> None:
    """Their box in the colour of their answer, under a tag that stays within the frame."""
    height, width = frame.shape[:2]
    size = max(NARROWEST, width) * 3 // (4 * _SIZES_ACROSS)
    outline(frame, box, story.colour_of(label) if label else FAINT_TEXT, max(2, size // 8))
    tag = np.full((round(LINE * size), width, 3), BACKGROUND, np.uint8)
    end = write(tag, f"#{person}", size // 4, 0, size, TEXT)
    if label:
        end = draw_label(tag, label, story, end + size // 2, 0, size, width)
    tag = tag[:height, : end + size // 4]
    left, top = np.clip(box[:2] - [0, len(tag)], 0, [width - tag.shape[1], height - len(tag)]).astype(int)
    frame[top : top + len(tag), left : left + tag.shape[1]] = tag


class _Panel:
    def __init__(self, story: Storyline, width: int, *, says_idle: bool) -> None:
        self._idle = "no event" if says_idle and story.answers == "events" else None
        self._story, self.width = story, width
        self._size = size = width // _SIZES_ACROSS
        self._margin, self._top = size // 2, size // 4
        self._strip_top = self._top + round(LINE * size) + size // 4
        self._strip_width = width - 2 * self._margin
        self._strip_bottom = self._strip_top + size * min(story.lanes + 1, _MOST_HALF_SIZES) // 2
        self.height = (self._strip_bottom + self._margin + 1) // 2 * 2
        self._bare = np.full((self.height, width, 3), BACKGROUND, np.uint8)
        strip = story.strip(self._strip_width, self._strip_bottom - self._strip_top)
        self._bare[self._strip_top : self._strip_bottom, self._margin : -self._margin] = strip
        self._clock_left = width - self._margin - ink_of(self._time(story.seconds), self._small).shape[1]
        self._shown: tuple[Label | None, str] | None = None
        self._lettered = self._bare

    def at(self, frame: int) -> np.ndarray:
        seconds = float(self._story.times[frame])
        if (shown := (self._story.at(frame), self._time(seconds))) != self._shown:
            self._shown, self._lettered = shown, self._with_text(*shown)
        panel, reach, half = self._lettered.copy(), self._size // 4, max(1, self._size // 16)
        column = self._margin + self._story.column_at(seconds, self._strip_width)
        panel[self._strip_top - reach : self._strip_bottom + reach, column - half : column + half] = TEXT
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
        elif self._idle:
            write(panel, self._idle, self._margin, self._top, size, FAINT_TEXT)
        return panel


def draw_label(picture: np.ndarray, label: Label, story: Storyline, left: int, top: int, size: int, right: int) -> int:
    """Its colour, its name and its score, on one line. Returns where that ends."""
    middle, score, gap = top + round(LINE * size / 2), f"{label.score:.2f}", size // 2
    picture[middle - gap : middle + gap, left : left + 2 * gap] = story.colour_of(label)
    left += 3 * gap
    # Apart, so that a name in a right-to-left script does not reorder the score.
    end = write(picture, label.label, left, top, size, TEXT, right - left - gap - ink_of(score, size).shape[1])
    return write(picture, score, end + gap, top, size, FAINT_TEXT)
