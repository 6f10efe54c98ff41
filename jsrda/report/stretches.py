"""Which stretches of the recordings a timeline shows, so that its size is bounded and its events stay visible."""

import math
from dataclasses import dataclass, field
from statistics import median

from jsrda.records import Task
from jsrda.report.comparisons import EventPanel
from jsrda.report.event_tallies import JudgedEvent
from jsrda.report.notes import counted

MOST_STRETCHES, MOST_EVENTS = 24, 3000
_EVENTS_ACROSS = 100  # of the median length
_SHORTEST_CUT = 10  # seconds


@dataclass(frozen=True)
class Stretch:
    task: Task
    recording: str
    start: float  # in seconds
    end: float
    events: list[JudgedEvent] = field(default_factory=list)  # also those that reach beyond it


@dataclass(frozen=True)
class Selection:
    stretches: list[Stretch]
    seconds: float  # the width of a row
    left_out: str  # a sentence, if anything is


def round_up(seconds: float) -> float:
    """To 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(seconds))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= seconds)


def _row_seconds(panel: EventPanel) -> float:
    longest = max(judged.recording.seconds for judged in panel.recordings) or 1.0
    lengths = [
        each.event.end_seconds - each.event.start_seconds for judged in panel.recordings for each in judged.events
    ]
    return min(longest, round_up(max(_EVENTS_ACROSS * median(lengths), _SHORTEST_CUT))) if lengths else longest


def _cut(panel: EventPanel, width: float) -> list[Stretch]:
    stretches = []
    for task, recordings in panel.judged.items():
        for judged in recordings:
            name, seconds = judged.recording.name, judged.recording.seconds
            starts = [row * width for row in range(max(1, math.ceil(seconds / width)))]
            rows = [Stretch(task, name, start, min(start + width, seconds)) for start in starts]
            for each in judged.events:
                first = min(int(each.event.start_seconds // width), len(rows) - 1)
                for row in rows[first : max(first + 1, math.ceil(each.event.end_seconds / width))]:
                    row.events.append(each)
            stretches += rows
    return stretches


def select_stretches(panel: EventPanel) -> Selection:
    """Idle stretches go first. The rest are thinned evenly, which favours neither the good ones nor the bad."""
    width = _row_seconds(panel)
    every = _cut(panel, width)
    room = max(1, min(MOST_STRETCHES, MOST_EVENTS // max(1, *(len(each.events) for each in every))))
    if len(every) <= room:
        return Selection(every, width, "")
    busy = [each for each in every if each.events]
    candidates = busy or every
    count = min(room, len(candidates))
    shown = [candidates[row * len(candidates) // count] for row in range(count)]
    what = counted(len(every), "recording") if len(every) == len(panel.recordings) else f"{len(every):,} stretches"
    if count >= len(busy):
        which = ". The others have no event"
    else:
        which = ", evenly spaced" + f" among the {len(busy):,} with events" * (len(busy) < len(every))
    return Selection(shown, width, f"Shown: {count} of {what}{which}.")
