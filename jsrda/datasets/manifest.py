"""A CSV file with a row per clip: `path,label` and optionally `view,actor,take,start,end,boxes`."""

import os
import re
from pathlib import Path

from jsrda.datasets.clips import Clip
from jsrda.datasets.listing import NO_VALUE, ONE_VIEW, Listing, merge_letter_case, tidy
from jsrda.datasets.spreadsheet import Spreadsheet
from jsrda.datasets.takes import identify_takes
from jsrda.errors import InputError

REQUIRED = ("path", "label")
OPTIONAL = ("view", "actor", "take", "start", "end", "boxes")
# Ignoring such a column would put the whole recording in the place of its excerpt.
RANGE_WORDS = {"start": "start|begin|first", "end": "end|stop|last"}
NETWORK = re.compile(r"([a-z][a-z0-9+.-]+:)+//|//", re.IGNORECASE)


def read_manifest(path: Path) -> Listing:
    sheet = Spreadsheet(path, REQUIRED, OPTIONAL)
    _check_range_columns(sheet)
    listing = Listing()
    lines: dict[str, int] = {}
    blanked, remarks = [], []
    for line, row in sheet.rows():
        cells = {column: row[column] for column in (*REQUIRED, *OPTIONAL) if row.get(column)}
        if _is_remark(cells, path.parent):
            remarks.append(f"'{cells['path']}' on line {line}")
            continue
        blanked += [f"'{cell}' on line {line}" for cell in cells.values() if cell in NO_VALUE]
        try:
            clip = _clip({column: cell for column, cell in cells.items() if cell not in NO_VALUE}, path.parent)
            if lines.setdefault(clip.name, line) != line:
                raise InputError(f"{clip.name} is on line {lines[clip.name]} already")
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
        listing.clips.append(clip)
    listing.note("Columns ignored", sheet.ignored)
    listing.note("Rows left out, as they name no file, label, view or actor", remarks)
    listing.note("Cells read as empty", blanked)
    if any(clip.view != ONE_VIEW for clip in listing.clips):
        viewless = [f"line {lines[clip.name]}" for clip in listing.clips if clip.view == ONE_VIEW]
        listing.note(f"Clips without a view, which form the view '{ONE_VIEW}'", viewless)
    merge_letter_case(listing)
    identify_takes(listing, path)
    return listing


def _check_range_columns(sheet: Spreadsheet) -> None:
    for column, words in RANGE_WORDS.items():
        for name in sheet.ignored:
            if column not in sheet.columns and re.fullmatch(rf"(frame)?[ _]?({words})[ _]?(frame)?", name):
                raise InputError(f"{sheet.path}: unknown column '{name}'; did you mean '{column}'? If not, rename it")


def _is_remark(cells: dict[str, str], folder: Path) -> bool:
    """Whether a row is something like a total or a footnote, and not an unlabelled clip."""
    if "path" not in cells or cells.keys() & {"label", "view", "actor"} or re.search(r"[/\\]|\.\w+$", cells["path"]):
        return False
    return not os.path.lexists(folder / cells["path"])


def _clip(cells: dict[str, str], folder: Path) -> Clip:
    if "path" not in cells:
        raise InputError("the path is empty")
    path = _local_path(cells["path"], folder)
    start, end = _frame(cells, "start"), _frame(cells, "end")
    if start is not None and end is not None and end < start:
        raise InputError(f"end {end} is before start {start}")
    name = Path(os.path.normpath(path.relative_to(folder) if path.is_relative_to(folder) else path)).as_posix()
    if start or end is not None:
        name += f"[{start or 0}-{'' if end is None else end}]"
    label, view, take, actor = (tidy(cells.get(column)) for column in ("label", "view", "take", "actor"))
    boxes = _local_path(cells["boxes"], folder) if "boxes" in cells else None
    return Clip(name, path, label, view or ONE_VIEW, take or "", actor, start, end, boxes)


def _local_path(text: str, folder: Path) -> Path:
    """An absolute path, which no decoder can take for an address or a protocol."""
    portable = text.replace("\\", "/")
    if NETWORK.match(portable):
        raise InputError(f"{text!r} is a network address or URL; list local files only")
    if re.search(r"[\x00-\x1f]", text):
        raise InputError(f"the path {text[:80]!r} holds a line break or control character")
    return folder / Path(os.path.expanduser(portable))  # noqa: PTH111 (Path.expanduser fails on names like ~a.avi)


def _frame(cells: dict[str, str], column: str) -> int | None:
    if column not in cells:
        return None
    # Three zeros are refused: 1.000 is a thousand in much of the world.
    if not (number := re.fullmatch(r"\+?(\d{1,12})(?:[.,]0{1,2})?", "".join(cells[column].split()))):
        raise InputError(f"{column} is {cells[column][:40]!r}; write a frame number, counted from 0, in plain digits")
    return int(number[1])
