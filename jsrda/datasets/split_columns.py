"""Fixed splits from a table's columns `split`, or `split1`, `split2` and so on."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from jsrda.datasets.listing import Listing, examples, letters_of
from jsrda.filenames import natural_key
from jsrda.records import Side

_COLUMN = re.compile(r"split[ _-]?(\d*)", re.IGNORECASE)
_ROLES = {
    "train": re.compile(r"(train(ing)?|trainval)(set|data)?"),
    "test": re.compile(r"test(ing)?(set|data)?"),
    "validation": re.compile(r"(val(id(ation|ate)?)?|dev(elopment)?|eval(uation)?)(set|data)?"),
    "unused": re.compile(r"|none|unused|ignored?|excluded?|skip(ped)?"),
}


def split_name(column: str) -> str | None:
    """`split1` for `Split 01`; None for a column that is no split."""
    found = _COLUMN.fullmatch(column)
    return found and f"split{int(found[1]) if found[1] else ''}"


def assign_splits(listing: Listing, columns: Mapping[str, Sequence[str | None]], path: Path) -> None:
    """Give the clips their sides, from columns with a cell for each clip.

    A column called `split` may mean something else to its owner, so one that cannot be read is no error yet.
    """
    sides: dict[str, list[Side | None]] = {}
    notes = Listing()
    for column, cells in sorted(columns.items(), key=lambda item: natural_key(split_name(item[0]) or "")):
        roles = {cell: _role(cell) for cell in dict.fromkeys(cells)}
        name = split_name(column) or column
        if name in sides:
            return give_up_splits(listing, f"{path}: two columns are the split '{name}'")
        if unknown := [f"'{cell}'" for cell, role in roles.items() if role is None]:
            return give_up_splits(
                listing, f"{path}: '{column}' holds {examples(unknown, 5)}; write train, test, validation or nothing"
            )
        tested = "test" if "test" in roles.values() else "validation"
        by_role: dict[str | None, Side] = {"train": "train", tested: "test"}
        sides[name] = [by_role.get(roles[cell]) for cell in cells]
        for role, what in (
            ("validation", "are its test side" if tested == "validation" else "are on neither side"),
            ("unused", "are on neither side"),
        ):
            names = [clip.name for clip, cell in zip(listing.clips, cells, strict=True) if roles[cell] == role]
            notes.note(f"In '{name}', the {role} clips {what}", names)
    listing.notes += notes.notes
    listing.clips = [
        replace(clip, splits=tuple((name, side) for name in sides if (side := sides[name][row])))
        for row, clip in enumerate(listing.clips)
    ]
    return None


def give_up_splits(listing: Listing, cause: str) -> None:
    listing.split_fault = cause
    listing.notes.append(f"No fixed splits were read. {cause}")


def _role(cell: str | None) -> str | None:
    return next((role for role, rule in _ROLES.items() if rule.fullmatch(letters_of(cell or ""))), None)
