"""One picture of a recording: its timeline, and a frame of each answer."""

from collections import Counter
from collections.abc import Iterable

import cv2
import numpy as np

from jsrda.records import Label
from jsrda.report.captions import LINE, ink_of, write
from jsrda.report.event_video import draw_label
from jsrda.report.people import People, outline
from jsrda.report.storyline import BACKGROUND, FAINT_TEXT, TEXT, Storyline, clock

MOST_FRAMES = 60
_COLUMNS, _CELL, _GAP, _MARGIN = 6, 208, 12, 24
_SIZE, _SMALL, _STRIP = 16, 13, 28
_ACROSS = _COLUMNS * (_CELL + _GAP) - _GAP
_ROW = round(LINE * _SIZE)
_HEAD = _MARGIN + 3 * _ROW + _STRIP + 2 * _GAP
_TICK_SECONDS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800)
_MOST_TICKS = 12


def draw_overview(frames: Iterable[np.ndarray], story: Storyline, people: People | None, name: str) -> np.ndarray:
    """RGB frames in, and an RGB picture out."""
    runs = story.runs()
    shown = _chosen(runs)
    middles = [(run.start + run.end) // 2 for run in shown]
    wanted = set(middles)
    small = {number: _thumbnail(frame) for number, frame in enumerate(frames) if number in wanted}
    thumbnails = [small[middle][0].copy() for middle in middles]
    for run, middle, thumbnail in zip(shown, middles, thumbnails, strict=True):
        if people and run.person in (boxes := people.at(middle)):
            outline(thumbnail, boxes[run.person] * small[middle][1], story.colour_of(run), 2)
    row_height = (len(thumbnails[0]) if thumbnails else 0) + 2 * _ROW + _GAP
    rows = -(-len(shown) // _COLUMNS)
    picture = np.full((_HEAD + rows * row_height + _GAP, _ACROSS + 2 * _MARGIN, 3), BACKGROUND, np.uint8)
    end = write(picture, name, _MARGIN, _MARGIN, _SIZE, TEXT, _ACROSS // 2)
    write(picture, _summary(story, len(runs), len(shown)), end + _SIZE, _MARGIN, _SIZE, FAINT_TEXT)
    _draw_timeline(picture, story, shown, _MARGIN + _ROW + _GAP)
    for number, (run, thumbnail) in enumerate(zip(shown, thumbnails, strict=False)):
        row, column = divmod(number, _COLUMNS)
        left, top = _MARGIN + column * (_CELL + _GAP), _HEAD + row * row_height
        picture[top : top + len(thumbnail), left : left + thumbnail.shape[1]] = thumbnail
        top += len(thumbnail)
        draw_label(picture, run, story, left, top, _SIZE, left + _CELL)
        span = " – ".join(clock(story.times[frame], 1) for frame in (run.start, run.end + 1))
        who = "" if run.person is None else f"  #{run.person}"
        write(picture, f"{number + 1}.  {span}{who}", left, top + _ROW, _SMALL, FAINT_TEXT, _CELL)
    return picture


def _chosen(runs: list[Label]) -> list[Label]:
    """Of too many, each class in turn gives its best, so that a rare one is not crowded out."""
    taken, turn_of = Counter[str](), {}
    for run in sorted(runs, key=lambda run: -run.score):
        turn_of[run] = taken[run.label]
        taken[run.label] += 1
    return sorted(sorted(turn_of, key=turn_of.__getitem__)[:MOST_FRAMES], key=lambda run: run.start)


def _summary(story: Storyline, count: int, shown: int) -> str:
    if story.answers == "clip":
        return "the whole clip"
    singular, plural = ("event", "events") if story.answers == "events" else ("stretch", "stretches")
    some = f"; frames of {shown}, the best of each class" if shown < count else ""
    return f"{count or 'no'} {singular if count == 1 else plural}{some}"


def _thumbnail(frame: np.ndarray) -> tuple[np.ndarray, float]:
    """With its scale."""
    scale = _CELL / max(frame.shape[:2])
    size = [max(1, round(scale * side)) for side in frame.shape[1::-1]]
    return cv2.resize(frame, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC), scale


def _draw_timeline(picture: np.ndarray, story: Storyline, shown: list[Label], top: int) -> None:
    """The frames' numbers, the strip, and the time."""

    def centred(texts: Iterable[tuple[float, str]], top: int) -> None:
        """Where there is room."""
        free_from = 0
        for seconds, text in sorted(texts):
            left = _MARGIN + story.column_at(seconds, _ACROSS) - ink_of(text, _SMALL).shape[1] // 2
            if left >= free_from:
                free_from = write(picture, text, left, top, _SMALL, FAINT_TEXT) + 2

    centred((((story.times[r.start] + story.times[r.end + 1]) / 2, str(n)) for n, r in enumerate(shown, 1)), top)
    top += _ROW - _SIZE // 4
    picture[top : top + _STRIP, _MARGIN:-_MARGIN] = story.strip(_ACROSS, _STRIP)
    top += _STRIP
    least = story.seconds / _MOST_TICKS
    step = next((step for step in _TICK_SECONDS if step >= least), 3600 * np.ceil(least / 3600))
    ticks = np.arange(0, story.seconds + 1e-6, step).tolist()
    picture[top : top + 4, [_MARGIN + story.column_at(tick, _ACROSS) for tick in ticks]] = FAINT_TEXT
    centred(((tick, clock(tick, int(step < 1))) for tick in ticks), top + 4)
