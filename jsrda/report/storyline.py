"""A model's answers for one recording, laid along its frames."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from typing import Literal

import numpy as np
from matplotlib.colors import to_rgb

from jsrda.records import Label
from jsrda.report.captions import Colour
from jsrda.report.plot_style import OTHER_CLASSES, class_colours

Answers = Literal["events", "windows", "clip"]
BACKGROUND, TRACK, FAINT_TEXT, TEXT = (24, 26, 30), (52, 56, 64), (160, 166, 176), (255, 255, 255)


class Storyline:
    """`labels` are in order, and share no frame: overlapping answers meet in the middle."""

    def __init__(self, labels: Sequence[Label], answers: Answers, classes: Sequence[str], times: np.ndarray) -> None:
        """`times`: when each frame starts, and when the last one ends."""
        self.answers, self.times = answers, times - times[0]
        last = len(times) - 2
        if answers == "clip":  # the file that the model read need not have a row for each frame
            labels = [replace(label, start=0, end=last) for label in labels]
        self.labels = _without_overlaps([replace(each, end=min(each.end, last)) for each in labels])
        self._starts = [label.start for label in self.labels]
        # A class keeps its colour from one video to the next, if there are enough for all.
        palette, shown = class_colours(), {label.label for label in labels}
        named = [name for name in classes if name in shown or len(classes) <= len(palette)]
        self._colours = dict(zip(named, cycle(palette)))

    @property
    def seconds(self) -> float:
        return float(self.times[-1])

    def at(self, frame: int) -> Label | None:
        before = bisect_right(self._starts, frame)
        return self.labels[before - 1] if before and frame <= self.labels[before - 1].end else None

    def colour_of(self, label: Label) -> Colour:
        red, green, blue = (round(255 * share) for share in to_rgb(self._colours.get(label.label, OTHER_CLASSES)))
        return red, green, blue

    def runs(self) -> list[Label]:
        """The labels, with neighbouring windows of one class joined under their mean score."""
        runs: list[list[Label]] = []
        for label in self.labels:
            if (
                runs
                and self.answers == "windows"
                and (label.label, label.start - 1) == (runs[-1][-1].label, runs[-1][-1].end)
            ):
                runs[-1].append(label)
            else:
                runs.append([label])
        return [replace(run[0], end=run[-1].end, score=float(np.mean([each.score for each in run]))) for run in runs]

    def column_at(self, seconds: float, width: int) -> int:
        return min(int(width * seconds / (self.seconds or 1)), width - 1)

    def strip(self, width: int, height: int) -> np.ndarray:
        """RGB, from the start to the end. The shortest answer is still two pixels wide."""
        strip = np.full((height, width, 3), TRACK, np.uint8)
        for run in self.runs():
            left, right = (self.column_at(self.times[frame], width) for frame in (run.start, run.end + 1))
            strip[:, min(left, width - 2) : max(right - 1, left + 2)] = self.colour_of(run)  # a gap parts neighbours
        return strip


def clock(seconds: float, decimals: int = 0) -> str:
    """As in 1:05, 1:05.2 or 2:01:05."""
    minutes, rest = divmod(round(seconds, decimals), 60)
    hours, minutes = divmod(int(minutes), 60)
    return f"{f'{hours}:{minutes:02}' if hours else minutes}:{rest:0{3 + decimals if decimals else 2}.{decimals}f}"


def _without_overlaps(labels: Sequence[Label]) -> list[Label]:
    parted: list[Label] = []
    for label in sorted(labels, key=lambda label: (label.start, label.end)):
        if parted and label.start <= parted[-1].end:
            middle = max(parted[-1].start, (label.start + min(label.end, parted[-1].end) + 1) // 2)
            parted[-1], label = replace(parted[-1], end=middle - 1), replace(label, start=middle)
        parted.append(label)
    return [label for label in parted if label.start <= label.end]
