"""The rows of a sensor's log that are frames, and their temperatures."""

import re
from collections.abc import Iterable, Iterator
from math import nan
from pathlib import Path

import numpy as np

from jsrda.video.log_layout import Layout, outline
from jsrda.video.log_text import is_number, plain_lines, text_blocks
from jsrda.video.source import Damaged

ROW = np.dtype(
    [
        ("line", int),  # in the file, from 1
        ("text", object),
        ("fault", object),  # why the row cannot be read, or ""
        ("after_break", bool),  # a header, a message or a broken row is above it, as when the logger restarts
        ("stamp", float),  # seconds on the log's clock
        ("time", float),
        ("duration", float),
    ]
)
_DROPPED = frozenset({"", "na", "n/a", "#n/a", "null", "none", "-"})
_COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?]|#+,)")  # but not a spreadsheet's error in the first cell
_MOST_BROKEN_ROWS = 1000  # in succession


def read_rows(path: Path, layout: Layout) -> Iterator[np.ndarray]:
    """Blocks of ROW, without times. Broken rows keep their places, but those that end the file raise Damaged."""
    return rows_in(path, text_blocks(path), layout)


def rows_in(path: Path, blocks: Iterable[str], layout: Layout) -> Iterator[np.ndarray]:
    """The same from the log's text, in blocks of whole lines."""
    broken = np.empty(0, ROW)
    for rows in _rows(blocks, layout):
        rows = np.concatenate([broken, rows]) if len(broken) else rows
        stop = np.flatnonzero(rows["fault"] == "").max(initial=-1) + 1
        if stop:
            yield rows[:stop]
        broken = rows[stop:]
        if len(broken) > _MOST_BROKEN_ROWS:
            break
    if len(broken):
        raise Damaged(fault_message(path, broken[0]))


def fault_message(path: Path, row: np.void) -> str:
    return f"{path}, line {row['line']}: {row['fault']}"


def temperatures(rows: np.ndarray, layout: Layout) -> np.ndarray:
    """(n, H, W), with NaN for dropped pixels. A row with a cell that is no number gets a fault."""
    columns = layout.pixel_columns
    try:
        values = np.loadtxt(rows["text"].tolist(), np.float32, comments=None, delimiter=",", usecols=columns, ndmin=2)
    except ValueError:
        with np.errstate(over="ignore"):
            values = np.array([_cell_by_cell(row, columns) for row in rows], np.float32)
    values[np.isinf(values)] = nan
    return values.reshape(-1, *layout.shape)


def _cell_by_cell(row: np.void, columns: list[int]) -> list[float]:
    if not row["fault"]:
        cells = row["text"].replace("−", "-").split(",")
        pixels = ["nan" if (cell := cells[column].strip()).lower() in _DROPPED else cell for column in columns]
        try:
            return list(map(float, pixels))
        except ValueError:
            column, cell = next(each for each in zip(columns, pixels, strict=True) if not is_number(each[1]))
            row["fault"] = f"{cell[:20]!r} in column {column + 1} is not a number"
    return [nan] * len(columns)


def _rows(blocks: Iterable[str], layout: Layout) -> Iterator[np.ndarray]:
    next_line, commas, after_break, last_row = 1, layout.cell_count - 1, False, ""
    for text in blocks:
        lines = plain_lines(text, layout.delimiter)
        rows = np.zeros(len(lines), ROW)
        rows["line"], rows["text"], rows["fault"] = next_line + np.arange(len(lines)), lines, ""
        next_line += len(lines) - (not text.endswith("\n"))
        is_frame, is_break = rows["line"] >= layout.first_line, np.zeros(len(lines), bool)
        # Nearly every line is plainly a row, and needs no closer look.
        is_plain = [line.count(",") == commas and line[0].isdigit() and line[-2:] not in (",,", ", ") for line in lines]
        for index in np.flatnonzero(is_frame & (np.logical_not(is_plain) | (rows["text"] == layout.header))):
            is_blank = not lines[index].strip(", \t")
            is_frame[index] = not is_blank and not _is_remark(lines[index], layout)
            rows["fault"][index] = _fault(lines[index], layout) if is_frame[index] else ""
            is_break[index] = rows["fault"][index] or not (is_frame[index] or is_blank)
        breaks = np.diff(np.append(is_break.cumsum()[is_frame], is_break.sum()) + after_break, prepend=0) > 0
        rows, after_break = rows[is_frame], breaks[-1]
        rows["after_break"] = breaks[:-1] | np.append(False, rows["fault"] != "")[:-1]
        if len(rows):
            above, last_row = rows["text"][-2] if len(rows) > 1 else last_row, rows["text"][-1]
            if not text.endswith("\n") and is_frame[-1] and (rows["fault"][-1] or _ends_early(last_row, above)):
                rows["fault"][-1] = "the file is truncated in the middle of this line"
            yield _stamped(rows, layout)


def _stamped(rows: np.ndarray, layout: Layout) -> np.ndarray:
    if layout.clock:
        whole = rows["fault"] == ""
        rows["stamp"] = nan
        rows["stamp"][whole] = layout.clock.seconds(rows["text"][whole])
        rows["fault"][whole & np.isnan(rows["stamp"])] = f"the time in column {layout.clock.column + 1} cannot be read"
    return rows


def _is_remark(line: str, layout: Layout) -> bool:
    """A repeated header or preamble, a comment, or a logger's message."""
    if line == layout.header or _COMMENT.match(line):
        return True
    cells = line.strip(", ").split(",")
    if any(map(is_number, cells)):
        return len(cells) < layout.column_count // 2 and outline(line) in layout.preamble
    is_message = len(cells) < layout.column_count // 2 and not line.lstrip()[0].isdigit()
    return is_message or outline(line) in layout.preamble


def _fault(line: str, layout: Layout) -> str:
    count, filled = line.count(",") + 1, line.rstrip(", ").count(",") + 1
    if count == layout.cell_count or filled == layout.column_count:
        return ""
    return f"{count} cells, where other rows have {layout.cell_count}"


def _ends_early(line: str, above: str) -> bool:
    """Whether the last cell of a file without a final line break has lost digits before its decimal point."""
    last, usual = (each.rpartition(",")[2].strip() for each in (line, above))
    return is_number(usual) and "." not in last and len(last) < len(usual.partition(".")[0])
