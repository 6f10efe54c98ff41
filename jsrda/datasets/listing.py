"""What a reader returns, and the small tools that readers share."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from jsrda.filenames import clip_stem, is_junk
from jsrda.records import Clip

ONE_VIEW = "all"  # the view of clips that name none
NO_VALUE = {"NA", "<NA>", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"}  # an empty cell from R, pandas or Excel
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}  # ASCII as East Asian keyboards type it

Finder = Callable[[Path], list[Path]]  # the clips under a folder: its footage, or those that have arrays


@dataclass
class Listing:
    """Every clip that a layout found, before any selection."""

    clips: list[Clip] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    features: np.ndarray | None = None
    split_fault: str | None = None  # why its fixed splits could not be read; an error only to a run that needs them

    def note(self, what: str, names: Sequence[object]) -> None:
        """Record that `what` holds for some files or rows, if there are any."""
        if names:
            self.notes.append(f"{what}: {len(names)} ({examples(names)})")

    def note_unmatched(self, rule: str, paths: Sequence[Path], root: Path) -> None:
        self.note(f"Left out, as they do not fit {rule}", [path.relative_to(root).as_posix() for path in paths])


def examples(names: Sequence[object], most: int = 3) -> str:
    return ", ".join(map(str, names[:most])) + (", ..." if len(names) > most else "")


def without_suffix(path: Path) -> str:
    """The POSIX form of a clip's path without its file suffix. A frame folder keeps any dot in its name."""
    return (path.parent / clip_stem(path)).as_posix()


def files_under(root: Path, suffixes: tuple[str, ...]) -> Iterator[Path]:
    """The files with these suffixes at any depth, in a fixed order. Links to folders are followed once."""
    seen = set()
    for folder, below, names in os.walk(root, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:
            below.clear()
            continue
        seen.add(real)
        below[:] = sorted(name for name in below if not is_junk(name))
        wanted = (name for name in names if name.lower().endswith(suffixes) and not is_junk(name))
        yield from (Path(folder, name) for name in sorted(wanted))


def tidy(text: str | None) -> str | None:
    """A name without stray spaces, in one Unicode form, and `3.0` as `3`; None if it is empty."""
    text = " ".join(unicodedata.normalize("NFC", text or "").translate(_FULL_WIDTH).split())
    return re.sub(r"^(-?\d+)\.0+$", r"\1", text) or None


def spelled_as(name: str, known: Iterable[str]) -> str:
    """The known name that differs from `name` only in letter case and punctuation, else `name`."""
    letters = letters_of(name)
    return next((other for other in known if letters_of(other) == letters), name)


def letters_of(name: str) -> str:
    """A name in lower case, without spaces and punctuation."""
    return re.sub(r"[\W_]", "", tidy(name) or "").casefold()


def merge_letter_case(listing: Listing) -> None:
    """Give labels, views, actors and takes that differ only in letter case their commonest spelling."""
    for column in ("label", "view", "actor", "take"):
        counts = Counter(name for clip in listing.clips if (name := getattr(clip, column)) is not None)
        usual: dict[str, str] = {}
        for name, _ in counts.most_common():
            usual.setdefault(name.casefold(), name)
        changes: dict[str, Any] = {name: usual[name.casefold()] for name in counts if usual[name.casefold()] != name}
        listing.note(f"Spellings of {column}s merged", [f"{old} as {new}" for old, new in changes.items()])
        listing.clips = [
            replace(clip, **{column: changes[name]}) if (name := getattr(clip, column)) in changes else clip
            for clip in listing.clips
        ]
