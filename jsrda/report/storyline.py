"""A model's answers for one recording, laid along its frames."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, cycle
from statistics import fmean
from typing import Literal

import numpy as np
from matplotlib.colors import to_rgb

from jsrda.records import Label
from jsrda.report.captions import Colour
from jsrda.report.plot_style import OTHER_CLASSES, class_colours

Answers = Literal["events", "windows", "clip"]
BACKGROUND, TRACK, FAINT_TEXT, TEXT = (24, 26, 30), (52, 56, 64), (160, 166, 176), (255, 255, 255)


class Storyline:
    """A person's answers share no frame: those that overlap meet in the middle. Without tracks, the person is None."""

    def __init__(self, labels: Sequence[Label], answers: Answers, classes: Sequence[str], times: np.ndarray) -> None:
        """`times`: when each frame starts, and when the last one ends."""
        self.answers, self.times = answers, times - times[0]
        last, by_person = len(times) - 2, defaultdict[int | None, list[Label]](list)
        for label in sorted(labels, key=lambda label: (label.start, label.end)):
            # The file that the model read for a whole clip need not have a row for each frame.
            is_whole = answers == "clip" and label.person is None
            by_person[label.person].append(replace(label, end=last if is_whole else min(label.end, last)))
        self._labels = {person: parted for person, own in by_person.items() if (parted := _without_overlaps(own))}
        self._lane_of = _lanes(self._labels)
        self.lanes = 1 + max(self._lane_of.values(), default=0)
        # A class keeps its colour from one video to the next, if there are enough for all.
        palette, shown = class_colours(), {label.label for label in labels}
        named = [name for name in classes if name in shown or len(classes) <= len(palette)]
        self._colours = dict(zip(named, cycle(palette)))

    @property
    def seconds(self) -> float:
        return float(self.times[-1])

    def at(self, frame: int, person: int | None = None) -> Label | None:
        labels = self._labels.get(person, [])
        before = bisect_right(labels, frame, key=lambda label: label.start)
        return labels[before - 1] if before and frame <= labels[before - 1].end else None

    def colour_of(self, label: Label) -> Colour:
        red, green, blue = (round(255 * share) for share in to_rgb(self._colours.get(label.label, OTHER_CLASSES)))
        return red, green, blue

    def runs(self) -> list[Label]:
        """The answers in order, with neighbouring windows of one class joined under their mean score."""
        runs: list[list[Label]] = []
        for label in chain(*self._labels.values()):
            before = (runs[-1][-1].person, runs[-1][-1].label, runs[-1][-1].end + 1) if runs else None
            if self.answers == "windows" and before == (label.person, label.label, label.start):
                runs[-1].append(label)
            else:
                runs.append([label])
        joined = (replace(run[0], end=run[-1].end, score=fmean(each.score for each in run)) for run in runs)
        return sorted(joined, key=lambda run: run.start)

    def column_at(self, seconds: float, width: int) -> int:
        return min(int(width * seconds / (self.seconds or 1)), width - 1)

    def strip(self, width: int, height: int) -> np.ndarray:
        """RGB, from the start to the end, in lanes for people. The shortest answer is still two pixels wide."""
        strip = np.full((height, width, 3), TRACK, np.uint8)
        for run in self.runs():
            left, right = (self.column_at(self.times[frame], width) for frame in (run.start, run.end + 1))
            top, bottom = ((height + 1) * (self._lane_of[run.person] + edge) // self.lanes for edge in (0, 1))
            # Gaps part neighbours.
            rows, columns = slice(top, max(bottom - 1, top + 1)), slice(min(left, width - 2), max(right - 1, left + 2))
            strip[rows, columns] = self.colour_of(run)
        return strip


def clock(seconds: float, decimals: int = 0) -> str:
    """As in 1:05, 1:05.2 or 2:01:05."""
    minutes, rest = divmod(round(seconds, decimals), 60)
    hours, minutes = divmod(int(minutes), 60)
    return f"{f'{hours}:{minutes:02}' if hours else minutes}:{rest:0{3 + decimals if decimals else 2}.{decimals}f}"


def _without_overlaps(labels: Sequence[Label]) -> list[Label]:
    parted: list[Label] = []
    for label in labels:
        if parted and label.start <= parted[-1].end:
            middle = max(parted[-1].start, (label.start + min(label.end, parted[-1].end) + 1) // 2)
            parted[-1], label = replace(parted[-1], end=middle - 1), replace(label, start=middle)
        parted.append(label)
    return [label for label in parted if label.start <= label.end]


def _lanes(by_person: Mapping[int | None, Sequence[Label]]) -> dict[int | None, int]:
    """Each person, in the order of their coming, takes the first lane that is free."""
    lane_of, taken_until = {}, dict[int, int]()
    for person, labels in by_person.items():
        lane_of[person] = next((lane for lane, end in taken_until.items() if end < labels[0].start), len(taken_until))
        taken_until[lane_of[person]] = labels[-1].end
    return lane_of
