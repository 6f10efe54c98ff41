"""The original program's text output."""

import numpy as np

from jsrda.lanes import kernel
from jsrda.trajectories.columns import COLUMNS, DESCRIPTORS

_FIRST_HISTOGRAM = DESCRIPTORS["hog"].start
_LARGEST = 1e11  # with its decimals, still a 64-bit integer
_LONGEST = 22
_TAB, _NEWLINE, _MINUS, _POINT, _ZERO = b"\t\n-.0"
_FOUR_DIGITS = (np.arange(10_000)[:, None] // [1000, 100, 10, 1] % 10 + _ZERO).astype(np.uint8)


@kernel
def _write(rows: np.ndarray, text: np.ndarray) -> int:
    end = 0
    for row in rows:
        for column in range(COLUMNS):
            decimals, unit = (0, 1) if column == 0 else (6, 10**6) if column < _FIRST_HISTOGRAM else (7, 10**7)
            text[end] = _MINUS
            end += np.signbit(row[column])
            # The product is exact in float64, so this rounds as printf does.
            number = np.int64(np.rint(abs(np.float64(row[column])) * unit))
            whole, fraction = divmod(number, unit) if number >= unit else (0, number)
            digits, rest = 1, whole
            while rest >= 10:
                digits, rest = digits + 1, rest // 10
            for place in range(digits - 1, -1, -1):
                text[end + place] = _ZERO + whole % 10
                whole //= 10
            end += digits
            if decimals:
                high, low = divmod(fraction * (100 if decimals == 6 else 10), 10_000)
                text[end] = _POINT
                for place in range(4):
                    text[np.uint64(end + 1 + place)] = _FOUR_DIGITS[np.uint64(high), place]
                    text[np.uint64(end + 5 + place)] = _FOUR_DIGITS[np.uint64(low), place]
                end += 1 + decimals
            text[end] = _TAB
            end += 1
        text[end] = _NEWLINE
        end += 1
    return end


def format_idt(rows: np.ndarray) -> bytes:
    """A line per row of (n, 436): each number followed by a tab, with 0, then 6, and in histograms 7 decimals."""
    rows = np.require(rows, np.float32, ["C", "W"])
    if rows.shape[1:] != (COLUMNS,) or not abs(rows).max(initial=0) < _LARGEST:
        raise ValueError(f"trajectories must be rows of {COLUMNS} finite numbers below {_LARGEST:g}")
    text = np.empty(rows.size * _LONGEST, np.uint8)
    return text[: _write(rows, text)].tobytes()
