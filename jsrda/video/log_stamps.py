"""Which column of a sensor's log is its clock, and how its cells become seconds."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from math import nan
from pathlib import Path
from typing import NamedTuple

import numpy as np

from jsrda.errors import InputError

_UNITS = {
    1e-9: "ns|nsecs?|nanos|nanoseconds?",
    1e-6: "[uµμ]s|usecs?|micros|microseconds?",
    1e-3: "ms|msecs?|millis|milliseconds?",
    1.0: "s|secs?|seconds?",
}
_TIME_WORDS = "t|ts|.*time|.*stamp|times|elapsed|epoch|unix|clock"
_INTERVAL_WORDS = "dt|delta|interval|duration|period|exposure|latency"
_OTHER_WORDS = "|index|idx|id|frames?|count|counter|seq|sample|row|ptat|ta|temp.*|therm.*|amb.*"
_TIME_OF_DAY = re.compile(r"(?:.*[ T_])?(\d+):(\d\d?):(\d\d?(?:\.\d+)?)\s*(?:([AP])M)?(?: ?[A-Z]{1,4})?", re.IGNORECASE)
_MINUTES = re.compile(r"(\d+):(\d\d\.\d+)")  # as Excel saves a time with fractions of a second
_UNIX_TIMES = (9e8, 4.2e9)  # 1998 to 2103
_LONGEST_STEP = 2.0  # for a column without a unit to be seconds; as milliseconds it would be over 500 frames a second
_FEWEST_STEPS = 8  # for a rise not to be chance


class ClockColumn(NamedTuple):
    column: int
    unit: float | None  # in seconds; None for dates and times of day

    def seconds(self, lines: Sequence[str]) -> np.ndarray:
        """NaN where the cell cannot be read."""
        cells = [line.split(",", self.column + 1)[self.column] for line in lines]
        return _written_times(cells) if self.unit is None else _numbers(cells) * self.unit


def find_clock(path: Path, columns: dict[int, Sequence[str]], names: Sequence[str] | None) -> ClockColumn | None:
    """From the first cells of the columns that are not pixels. Of several clocks, the finest is taken."""
    ticks: dict[ClockColumn, int] = {}
    doubt = None
    for column, cells in columns.items():
        name = names[column] if names else None
        numbers, written = _numbers(cells), _written_times(cells)
        if _mostly(np.isfinite(written)):
            ticks[ClockColumn(column, None)] = len(np.unique(written))
        elif _says(name, _INTERVAL_WORDS):
            continue
        elif unit := _unit(name, numbers):
            ticks[ClockColumn(column, unit)] = len(np.unique(numbers))
        elif _says(name, _TIME_WORDS) or (_rises(numbers) and not (_counts(numbers) or _says(name, _OTHER_WORDS))):
            doubt = doubt or f"column {column + 1}{f' ({name!r})' if name else ''}, which starts with {cells[0]!r}"
    if doubt and not ticks:
        cure = "call" if names else "add a header line that calls"
        raise InputError(
            f"{path}: cannot tell the time from {doubt}; write times as HH:MM:SS.fff, or {cure} it "
            "time_s, time_ms, time_us or, if it is no time, index"
        )
    return max(ticks, key=ticks.__getitem__, default=None)


def cannot_be_pixel(cells: Sequence[str]) -> bool:
    """Whether a column holds text, times or a counter."""
    numbers = _numbers(cells)
    is_text = _mostly(np.isnan(numbers) & [cell.strip().lower() not in ("", "nan") for cell in cells])
    return is_text or _rises(numbers) or _counts(numbers) or _unix_unit(numbers) is not None


def _unit(name: str | None, numbers: np.ndarray) -> float | None:
    """The unit of a column of numbers, if it is certainly a clock."""
    if not _mostly(np.isfinite(numbers)):
        return None
    for unit, words in _UNITS.items():
        if _says(name, words):
            return unit
    if unit_of_unix := _unix_unit(numbers):
        return unit_of_unix
    if _says(name, _TIME_WORDS) or (name is None and _rises(numbers)):
        steps = np.diff(numbers[np.isfinite(numbers)])
        # Whole numbers that never repeat may count frames or milliseconds.
        if (steps % 1 > 0).any() or (len(steps) and _mostly(steps == 0)):
            return 1.0 if np.median(steps) <= _LONGEST_STEP and steps.max() > 0 else None
    return None


def _unix_unit(numbers: np.ndarray) -> float | None:
    return next((u for u in _UNITS if _mostly((numbers * u > _UNIX_TIMES[0]) & (numbers * u < _UNIX_TIMES[1]))), None)


def _says(name: str | None, words: str) -> bool:
    """Whether a name holds one of the words, as 'Time (ms)', 'time_ms' and 'timeMs' hold 'ms'."""
    if name is None or name == "T":  # which is a temperature
        return False
    parts = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name).lower())
    return any(re.fullmatch(words, part) for part in parts or [""])


def _rises(numbers: np.ndarray) -> bool:
    return len(numbers) > _FEWEST_STEPS and bool((np.diff(numbers) > 0).mean() > 0.9)


def _counts(numbers: np.ndarray) -> bool:
    return len(numbers) > 2 and bool((np.diff(numbers) == 1).mean() > 0.75)


def _mostly(truths: np.ndarray) -> bool:
    return 2 * int(truths.sum()) >= len(truths)


def _numbers(cells: Sequence[str]) -> np.ndarray:
    try:
        numbers = np.array(cells, float)
    except ValueError:
        numbers = np.concatenate([_numbers([cell]) for cell in cells]) if len(cells) > 1 else np.array([nan])
    return np.where(np.isfinite(numbers), numbers, nan)


def _written_times(cells: Sequence[str]) -> np.ndarray:
    return np.array([_written_time(cell.strip(" []'")) if ":" in cell else nan for cell in cells])


def _written_time(cell: str) -> float:
    """Seconds since 1970 if the year comes first. Other dates are ambiguous, so only their time of day is read."""
    if cell.count(":") > 1:
        with suppress(ValueError):
            moment = datetime.fromisoformat(cell.replace("/", "-"))
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    if match := _TIME_OF_DAY.fullmatch(cell):
        hours = int(match[1]) % 12 + 12 * (match[4] in "pP") if match[4] else int(match[1])
        return hours * 3600 + int(match[2]) * 60 + float(match[3])
    match = _MINUTES.fullmatch(cell)
    return int(match[1]) * 60 + float(match[2]) if match else nan
