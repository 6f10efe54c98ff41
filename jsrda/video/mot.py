"""People's boxes with their identities, in the text format of the MOT Challenge."""

import logging
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from jsrda.errors import InputError
from jsrda.video.log_text import cells_of, is_number, text_blocks

log = logging.getLogger(__name__)
_FORM = "frame,id,left,top,width,height"
# What a header may call each of those columns, in lower case and without `bb` or `box` before it.
# The best name comes first: MOT's own header also has an x and a y, which are places in the world.
_NAMES = ("frame.*", "track(er)?(id)? (person|obj|object|target)?id", "left x0|x1|xmin x", "top y0|y1|ymin y")
_NAMES_OF_SIZES, _NAMES_OF_CORNERS = ("w|width", "h|height"), ("right|x2|xmax", "bottom|y2|ymax")
_LARGEST = 1e9


class Track(NamedTuple):
    person: int
    frames: np.ndarray  # (n,) rising, counted from 0
    boxes: np.ndarray  # (n, 4): left, top, right, bottom


def read_tracks(path: Path) -> list[Track]:
    """By the people's numbers. A row whose seventh cell is 0 is left out, as the ground truth asks."""
    table = _table(path)
    if not len(table):
        log.warning("%s: it holds no boxes, so there is nobody to answer for", path)
        return []
    lines, frames, people, _, _, widths, heights, flags = table.T

    def refuse(wrong: np.ndarray, cause: str) -> None:
        if wrong.any():
            raise InputError(f"{path}, line {lines[wrong.argmax()]:.0f}: {cause}")

    refuse(~(np.abs(table[:, 1:7]) < _LARGEST).all(axis=1), "a number is NaN, infinite or too large")
    refuse((frames < 0) | (frames % 1 != 0) | (people % 1 != 0), f"frames and ids are whole numbers, in {_FORM}")
    if (people < 0).all():
        raise InputError(f"{path}: its ids are -1, so it holds detections, not tracks; run a tracker on them first")
    if max(widths.max(), heights.max()) <= 1:
        raise InputError(f"{path}: no box is larger than 1; give pixels, not shares of the picture")
    if (people < 0).any():
        log.warning("%s: %d detections without an identity (id -1) are left out", path, (people < 0).sum())
    if frames.min() == 0:
        log.warning("%s: it has a frame 0, so its frames are taken to count from 0, not from 1", path)
    else:
        frames -= 1
    # A tracker that has no confidence to give may write 0 throughout.
    table = table[(people >= 0) & (widths > 0) & (heights > 0) & ((flags != 0) | (flags == 0).all())]
    if not len(table):
        raise InputError(f"{path}: every box is flagged to be ignored, or has no width or height")
    table = table[np.lexsort(table.T[[1, 2]])]
    return [_track(path, rows) for rows in np.split(table, np.flatnonzero(np.diff(table[:, 2])) + 1)]


def _track(path: Path, rows: np.ndarray) -> Track:
    repeats = np.append(False, np.diff(rows[:, 1]) == 0)
    if (clashes := repeats[1:] & np.diff(rows[:, 3:7], axis=0).any(axis=1)).any():
        first, second = rows[clashes.argmax() :][:2, 0]
        raise InputError(f"{path}, lines {first:.0f} and {second:.0f}: id {rows[0, 2]:.0f} has two boxes in one frame")
    rows = rows[~repeats]
    return Track(int(rows[0, 2]), rows[:, 1].astype(int), np.hstack([rows[:, 3:5], rows[:, 3:5] + rows[:, 5:7]]))


def _table(path: Path) -> np.ndarray:
    """(n, 8): the line's number, the six columns of _FORM, and the flag."""
    rows, columns, has_corners = list[list[float]](), list(range(7)), False
    has_header = has_text = False
    lines = (line for text in text_blocks(path) for line in text.removesuffix("\n").split("\n"))
    for number, line in enumerate(lines, 1):
        if not any(cells := _cells(line)) or (rows and line.lstrip().startswith("#")):
            continue
        if not is_number(cells[0]) and sum(map(is_number, cells)) < len(cells) / 2:  # a title or a header
            named, has_text = _named_columns(f"{path}, line {number}", cells), True
            (columns, has_corners), has_header = named or (columns, has_corners), has_header or bool(named)
            continue
        try:
            box = [float(cells[column]) for column in columns[:6]]
        except (ValueError, IndexError):
            raise InputError(f"{path}, line {number}: expected numbers for {_FORM}, not {line[:60]!r}") from None
        flag = cells[columns[6]] if len(columns) > 6 and columns[6] < len(cells) else ""
        if has_corners:
            box[4:] = box[4] - box[2], box[5] - box[3]
        rows.append([number, *box, float(flag) if is_number(flag) else 1])
    if has_text and not (rows or has_header):
        raise InputError(f"{path}: not a file of tracks, which has a line {_FORM} for each box")
    return np.array(rows).reshape(-1, 8)


def _cells(line: str) -> list[str]:
    """Beside another delimiter, a comma is a decimal mark."""
    delimiter = next((each for each in ";\t," if each in line), " ")
    return [cell.strip() for cell in cells_of(line if delimiter == "," else line.replace(",", "."), delimiter)]


def _named_columns(place: str, cells: list[str]) -> tuple[list[int], bool] | None:
    """Where a header puts the columns, and whether it gives corners for sizes. None for a line that is no header."""
    names = [re.sub("^(bbox|bb|box)", "", re.sub("[^a-z0-9]", "", cell.lower())) for cell in cells]

    def found(*patterns: str) -> list[int]:
        places = (
            next((n for each in pattern.split() for n, name in enumerate(names) if re.fullmatch(each, name)), None)
            for pattern in patterns
        )
        return [each for each in places if each is not None]

    if any(re.fullmatch("[xy]c(enter|entre)?|c(enter|entre)?[xy]", name) for name in names):
        raise InputError(f"{place}: it gives the boxes' centres; the columns must be {_FORM}")
    for extent in _NAMES_OF_SIZES, _NAMES_OF_CORNERS:
        if len(columns := found(*_NAMES, *extent)) == 6:
            return columns + found("conf.*|score|flag|notignored?|consider.*"), extent is _NAMES_OF_CORNERS
    return None
