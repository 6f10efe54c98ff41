"""A CSV file with a row per clip: `path,label` and optionally `view,actor,take,boxes`, splits and a range."""

import os
import re
from pathlib import Path

from jsrda.datasets.listing import NO_VALUE, ONE_VIEW, Listing, merge_letter_case, tidy
from jsrda.datasets.origins import identify_groups
from jsrda.datasets.ranges import Range, RangeColumns
from jsrda.datasets.split_columns import assign_splits, give_up_splits, split_name
from jsrda.datasets.spreadsheet import Spreadsheet
from jsrda.datasets.takes import identify_takes
from jsrda.errors import InputError
from jsrda.records import Clip

REQUIRED = ("path", "label")
OPTIONAL = ("view", "actor", "take", "boxes")
NETWORK = re.compile(r"([a-z][a-z0-9+.-]+:)+//|//", re.IGNORECASE)


def read_manifest(path: Path) -> Listing:
    sheet = Spreadsheet(path, REQUIRED, OPTIONAL)
    splits: dict[str, list[str | None]] = {column: [] for column in sheet.ignored if split_name(column)}
    try:
        ranges = RangeColumns([c for c in sheet.ignored if c not in splits], decimal_comma=sheet.delimiter == ";")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    listing = Listing()
    lines: dict[str, int] = {}
    blanked, remarks = [], []
    for line, row in sheet.rows():
        cells = {column: row[column] for column in row if column and row[column]}
        if _is_remark(cells, path.parent):
            remarks.append(f"'{cells['path']}' on line {line}")
            continue
        blanks = [column for column, cell in cells.items() if cell in NO_VALUE]
        blanked += [f"'{cells[column]}' on line {line}" for column in blanks if column not in ranges.ignored]
        cells = {column: cell for column, cell in cells.items() if column not in blanks}
        try:
            clip = _clip(cells, ranges.read(cells), path.parent)
            if lines.setdefault(clip.name, line) != line:
                raise InputError(f"{clip.name} is on line {lines[clip.name]} already")
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
        listing.clips.append(clip)
        for column, sides in splits.items():
            sides.append(cells.get(column))
    if twice := [column for column in splits if sheet.columns.count(column) > 1]:
        give_up_splits(listing, f"{path}: two columns are called '{twice[0]}'")
    elif splits:
        assign_splits(listing, splits, path)
    listing.note("Columns ignored", ranges.ignored)
    listing.note("Rows left out, as they name no file, label, view or actor", remarks)
    listing.note("Cells read as empty", blanked)
    if any(clip.view != ONE_VIEW for clip in listing.clips):
        viewless = [f"line {lines[clip.name]}" for clip in listing.clips if clip.view == ONE_VIEW]
        listing.note(f"Clips without a view, which form the view '{ONE_VIEW}'", viewless)
    merge_letter_case(listing)
    identify_takes(listing, path)
    identify_groups(listing)
    return listing


def _is_remark(cells: dict[str, str], folder: Path) -> bool:
    """Whether a row is something like a total or a footnote, and not an unlabelled clip."""
    if "path" not in cells or cells.keys() & {"label", "view", "actor"} or re.search(r"[/\\]|\.\w+$", cells["path"]):
        return False
    return not os.path.lexists(folder / cells["path"])


def _clip(cells: dict[str, str], excerpt: Range, folder: Path) -> Clip:
    if "path" not in cells:
        raise InputError("the path is empty")
    path = _local_path(cells["path"], folder)
    name = Path(os.path.normpath(path.relative_to(folder) if path.is_relative_to(folder) else path)).as_posix()
    label, view, take, actor = (tidy(cells.get(column)) for column in ("label", "view", "take", "actor"))
    boxes = _local_path(cells["boxes"], folder) if "boxes" in cells else None
    return Clip(
        name + excerpt.suffix(), path, label, view or ONE_VIEW, take or "", actor, boxes=boxes, **excerpt._asdict()
    )


def _local_path(text: str, folder: Path) -> Path:
    """An absolute path, which no decoder can take for an address or a protocol."""
    portable = text.replace("\\", "/")
    if NETWORK.match(portable):
        raise InputError(f"{text!r} is a network address or URL; list local files only")
    if re.search(r"[\x00-\x1f]", text):
        raise InputError(f"the path {text[:80]!r} holds a line break or control character")
    return folder / Path(os.path.expanduser(portable))  # noqa: PTH111 (Path.expanduser fails on names like ~a.avi)
