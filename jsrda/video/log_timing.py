"""The stamps of a sensor's log → when each frame starts, and how long it lasts."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from jsrda.errors import InputError
from jsrda.video.log_rows import ROW
from jsrda.video.log_stamps import ClockColumn
from jsrda.video.timing import usual_rate

_RATES = (0.1, 250.0)  # frames a second. Outside them the unit is wrong, or the column is no clock.
_HOUR, _DAY = 3600, 86400
_RESTART_SLACK = 2.0  # seconds by which one start of a logger may be slower than another
_LONGEST_TICK = 2.5  # seconds for which a stamp may repeat
_DECIMALS = 6  # Unix time holds no more as a float


class LogTiming:
    """Times for the rows of a log. `stamps` are its first ones, of two rows at least."""

    def __init__(self, path: Path, clock: ClockColumn, stamps: np.ndarray) -> None:
        self._path, self._clock, self._first_stamp = path, clock, stamps[0]
        firsts = _run_starts(stamps)
        counts, steps = np.diff(firsts), np.diff(stamps[firsts])
        self._is_coarse = len(firsts) < 0.75 * len(stamps)  # as whole seconds are
        if self._is_coarse:  # the log starts in the middle of a tick
            counts, steps = counts[1:], steps[1:]
        where = f"{path}: the times in column {clock.column + 1}"
        if (steps < 0).sum() > (steps > 0).sum():
            raise InputError(f"{where} run backwards; sort the rows from the earliest")
        rate = usual_rate(np.append(0, np.repeat(steps / counts, counts).cumsum()))
        if rate is None:
            raise InputError(
                f"{where} hardly change; log fractions of a second, or remove the column and give the rate"
            )
        if not _RATES[0] <= rate <= _RATES[1]:
            raise InputError(
                f"{where} give {rate:.3g} frames a second; name their unit in the header: time_s, time_ms or time_us"
            )
        self.fps = round(rate, 4)

    def timed(self, blocks: Iterator[np.ndarray]) -> Iterator[np.ndarray]:
        """The rows with their times. Those of the latest stamp are held back until the next stamp is known."""
        held, elapsed, error = np.empty(0, ROW), 0.0, None
        try:
            for rows in self._forward(blocks):
                rows = np.concatenate([held, rows])
                firsts = _run_starts(rows["stamp"])
                self._check_ticking(rows, firsts)
                if firsts[-1]:
                    elapsed = self._spread(rows[: firsts[-1]], firsts, np.diff(rows["stamp"][firsts]), elapsed)
                    yield rows[: firsts[-1]]
                held = rows[firsts[-1] :]
        except InputError as caught:
            error = caught
        if len(held):
            self._spread(held, np.array([0, len(held)]), np.array([len(held) / self.fps]), elapsed)
            yield held
        if error:
            raise error

    def _spread(self, rows: np.ndarray, firsts: np.ndarray, steps: np.ndarray, elapsed: float) -> float:
        """Share each step of the clock among the rows of one stamp. Returns when the last row ends."""
        counts, usual = np.diff(firsts), 1 / self.fps
        steps = np.where(steps < 0, counts * usual, steps)  # time continues over a restart
        if elapsed == 0 and self._is_coarse:
            steps[0] = min(steps[0], counts[0] * usual)
        spacings = np.where(steps > 2 * counts * usual, usual, steps / counts)  # a pause stays a pause
        starts = elapsed + np.append(0, steps.cumsum())
        run = np.repeat(np.arange(len(counts)), counts)
        times = np.append(starts[run] + (np.arange(len(rows)) - firsts[run]) * spacings[run], starts[-1])
        times = times.round(_DECIMALS)
        rows["time"], rows["duration"] = times[:-1], np.diff(times).round(_DECIMALS)
        return float(starts[-1])

    def _check_ticking(self, rows: np.ndarray, firsts: np.ndarray) -> None:
        stuck = np.add.reduceat((rows["fault"] == "").astype(int), firsts) > max(4, _LONGEST_TICK * self.fps)
        if stuck.any():
            line = rows["line"][firsts[stuck.argmax()]]
            raise InputError(f"{self._path}, line {line}: the clock stands still; remove its column and give the rate")

    def _forward(self, blocks: Iterator[np.ndarray]) -> Iterator[np.ndarray]:
        """Rows whose stamps fall only where the logger restarts. A broken row gets the stamp of the one above."""
        previous, turned = self._first_stamp, 0.0  # `turned` is the seconds by which the clock has been put back
        for rows in blocks:
            stamps = np.append(previous, rows["stamp"])
            stamps = stamps[np.maximum.accumulate(np.where(np.isnan(stamps), 0, np.arange(len(stamps))))]
            rows["stamp"], previous = stamps[1:] + turned, stamps[-1]
            for index in np.flatnonzero(np.diff(stamps) < 0):
                before, stamp, *later = stamps[index : index + 3]
                if turn := self._turn(before - stamp):
                    rows["stamp"][index:] += turn
                    turned += turn
                elif not (rows["after_break"][index] or self._restarts(before, stamp, later)):
                    if index:
                        yield rows[:index]
                    raise InputError(
                        f"{self._path}, line {rows['line'][index]}: the clock goes back by {before - stamp:.6g} s; "
                        "mend or sort the rows, or split the log here"
                    )
            yield rows

    def _turn(self, fall: float) -> float:
        """The whole hours in a fall of a wall clock: at midnight, or at the end of summer time."""
        if self._clock.unit is not None:
            return 0.0
        if -fall % _HOUR <= _LONGEST_TICK + 1 / self.fps:
            return float(np.ceil(fall / _HOUR) * _HOUR)
        return _DAY if _DAY / 2 < fall <= _DAY else 0.0

    def _restarts(self, before: float, stamp: float, later: list[float]) -> bool:
        """Whether the clock is back at its start and stays there, as after a reset or the overflow of a counter."""
        is_at_start = stamp < min(self._first_stamp + _RESTART_SLACK, before - _RESTART_SLACK)
        return is_at_start and all(each < before for each in later)


def _run_starts(stamps: np.ndarray) -> np.ndarray:
    """Where each run of equal stamps starts."""
    return np.flatnonzero(np.diff(stamps, prepend=np.nan) != 0)
