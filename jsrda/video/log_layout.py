"""Where a sensor's log keeps its pixels and its clock, as told by its first lines."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

from jsrda.errors import InputError
from jsrda.video.log_stamps import ClockColumn, cannot_be_pixel, find_clock
from jsrda.video.log_text import DELIMITERS, cells_of, is_number, plain_lines, text_blocks

SHAPES = {64: (8, 8), 192: (12, 16), 256: (16, 16), 768: (24, 32), 1024: (32, 32)}  # rows and columns, by pixels
_SIZES = "64, 192, 256, 768 or 1024"
_MOST_PREAMBLE_LINES = 100
_SURVEYED_ROWS = 256  # four seconds of the quickest sensor
_SURVEYED_CHARACTERS = 4 << 20
_MOST_OTHER_COLUMNS = 8  # in a log without a header


class Layout(NamedTuple):
    delimiter: str
    first_line: int  # of the frames, counted from 1
    preamble: frozenset[str]  # the `outline` of each line above the frames, other than the header
    header: str | None
    cell_count: int  # of a row as it is written
    column_count: int  # without the empty cells that trailing delimiters make
    pixel_columns: list[int]  # row by row
    shape: tuple[int, int]
    clock: ClockColumn | None


def outline(line: str) -> str:
    """What a preamble line keeps when a logger writes it again with another date."""
    return re.sub(r"\d+", "0", line.strip(", "))


def read_layout(path: Path) -> tuple[Layout, list[str]]:
    """The layout, and the first rows that fit it."""
    return layout_of(path, text_blocks(path, 1 << 16))


def layout_of(path: Path, blocks: Iterable[str]) -> tuple[Layout, list[str]]:
    """The same from the log's text, in blocks of whole lines."""
    delimiter, lines, first = _head(path, blocks)
    header = lines[first] if _is_header(lines[first].split(",")) else None
    above, header_line = lines[:first], first + 1
    units = _units(header, lines[first + 1 :]) if header else None
    first += bool(header) + bool(units)
    preamble = frozenset(outline(line) for line in [*above, units or ""] if not is_number(line))
    counted = ((line, line.count(",")) for line in lines[first:] if line != header)
    # Rows hold more than delimiters, unlike the empty rows and titles that a spreadsheet pads to full width.
    wide = ((line, commas) for line, commas in counted if min(SHAPES) - 1 <= commas < len(line.rstrip(", ")))
    below = list(islice(wide, _SURVEYED_ROWS))
    if not below:
        raise InputError(f"{path}: it holds no frames: no row of temperatures follows the header in line {header_line}")
    commas = Counter(n for _, n in below).most_common(1)[0][0]
    rows = [line for line, n in below if n == commas]
    if header is None:
        first += lines[first].count(",") < commas  # a capture from a serial port starts in the middle of a line
        names, count = None, _filled_columns(rows)
        pixels, shape = _unnamed_pixels(path, rows, count, first + 1)
    else:
        names = [name.strip() for name in header.rstrip(", ").split(",")]
        count = len(names)
        if not _filled_columns(rows) <= count <= commas + 1:
            raise InputError(
                f"{path}, line {header_line}: the header names {count} columns, but the rows have {commas + 1}"
            )
        pixels, shape = _named_pixels(path, names, header_line)
        if units:
            names = [f"{name} {unit}".strip() for name, unit in zip(names, units.split(","), strict=False)]
    others = sorted(set(range(count)) - set(pixels))
    clock = find_clock(path, {column: _column(rows, column) for column in others}, names)
    return Layout(delimiter, first + 1, preamble, header, commas + 1, count, pixels, shape, clock), rows


def _head(path: Path, blocks: Iterable[str]) -> tuple[str, list[str], int]:
    """The delimiter, the first lines, and the position of the first that is wide enough for a header or a frame."""
    text, line_count = "", 0
    for block in blocks:
        text, line_count = text + block, line_count + block.count("\n")
        if line_count > _SURVEYED_ROWS or len(text) > _SURVEYED_CHARACTERS:
            break
    for position, line in enumerate(text.split("\n", _MOST_PREAMBLE_LINES)[:_MOST_PREAMBLE_LINES]):
        for delimiter in DELIMITERS:
            cells = cells_of(line, delimiter)
            filled = [cell for cell in cells if cell.strip()]
            # Sentences are wide too, if spaces or commas delimit, but their words hold no digits.
            if len(cells) >= min(SHAPES) and sum(bool(re.search(r"\d", cell)) for cell in filled[:64]) >= 32:
                return delimiter, plain_lines(text, delimiter), position
    raise InputError(
        f"{path}: not the log of a thermal array, which has a row of {_SIZES} temperatures for each frame; "
        "a manifest or other table is not footage"
    )


def _is_header(cells: Sequence[str]) -> bool:
    """Names, or the pixels' numbers in order, as pandas writes them."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    numbers = [cell for cell in filled if is_number(cell)]
    in_order = any(numbers == [str(first + step) for step in range(len(numbers))] for first in (0, 1))
    return in_order or 2 * len(numbers) < len(filled)


def _units(header: str, below: Sequence[str]) -> str | None:
    """The line under a header, if it gives the columns' units."""
    cells = below[0].split(",") if below else []
    has_digits = any(re.search(r"\d", cell) or is_number(cell) for cell in cells)
    return below[0] if len(cells) == header.count(",") + 1 and not has_digits else None


def _filled_columns(rows: Sequence[str]) -> int:
    """The count of columns up to the last that has a value."""
    trailing = min(row[len(row.rstrip(", ")) :].count(",") for row in rows)
    return rows[0].count(",") + 1 - trailing


def _column(rows: Sequence[str], column: int) -> list[str]:
    return [row.split(",", column + 1)[column].strip() for row in rows]


def _named_pixels(path: Path, names: Sequence[str], line: int) -> tuple[list[int], tuple[int, int]]:
    """The longest run of names that differ only in their numbers, or else that all hold a number."""
    longest = []
    outlines = outline(",".join(name.lstrip("# ") or "?" for name in names)).split(",")
    for likenesses in (outlines, ["0" in each for each in outlines]):
        runs = groupby(range(len(names)), likenesses.__getitem__)
        longest.append(max((list(run) for _, run in runs), key=len))
    pixels = next((run for run in longest if len(run) in SHAPES), None)
    if pixels is None:
        raise InputError(
            f"{path}, line {line}: the header numbers {len(longest[0])} columns in a row, "
            f"but a thermal array has {_SIZES} pixels; call them P0, P1 and so on"
        )
    numbers = [tuple(map(int, re.findall(r"\d{1,9}", names[column]))) for column in pixels]
    if len(set(numbers)) == len(pixels):
        if {len(each) for each in numbers} == {1}:  # an export may have sorted P10 before P2
            return [column for _, column in sorted(zip(numbers, pixels, strict=True))], SHAPES[len(pixels)]
        if {len(each) for each in numbers} == {2}:  # r0c0, r0c1, …: the number that changes first runs along a row
            width = len({each[numbers[0][0] == numbers[1][0]] for each in numbers})
            if width in SHAPES[len(pixels)]:
                return pixels, (len(pixels) // width, width)
    return pixels, SHAPES[len(pixels)]


def _unnamed_pixels(path: Path, rows: Sequence[str], count: int, line: int) -> tuple[list[int], tuple[int, int]]:
    """What is left between the columns at either end that cannot be pixels."""

    def others(columns: range) -> int:
        return next((n for n, column in enumerate(columns) if not cannot_be_pixel(_column(rows, column))), len(columns))

    before = others(range(_MOST_OTHER_COLUMNS + 1))
    after = others(range(count - 1, count - _MOST_OTHER_COLUMNS - 2, -1))
    if min(before, after) > _MOST_OTHER_COLUMNS:  # every pixel rises while a sensor warms up
        before = after = 0
    pixels = list(range(before, count - after))
    if len(pixels) not in SHAPES:
        raise InputError(
            f"{path}, line {line}: cannot tell which of the {count} columns are the {_SIZES} pixels of a thermal "
            "array; add a header line, such as time_ms,ambient,P0,P1,…"
        )
    return pixels, SHAPES[len(pixels)]
