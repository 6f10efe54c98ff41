"""Rename the classes, and keep the classes, actors and views, that the config names."""

import re
from collections.abc import Sequence
from dataclasses import replace

from jsrda.datasets.listing import examples, tidy
from jsrda.datasets.settings import DatasetSettings
from jsrda.errors import InputError
from jsrda.filenames import natural_key
from jsrda.records import Clip


def names_in(clips: Sequence[Clip], column: str) -> list[str]:
    """The distinct labels, actors or views, in natural order."""
    return sorted({getattr(clip, column) for clip in clips} - {None}, key=natural_key)


def rename(clips: Sequence[Clip], settings: DatasetSettings) -> tuple[list[Clip], list[str]]:
    """The clips with their classes' new names, all given at once, and notes on what was merged or is absent."""
    if not settings.rename:
        return list(clips), []
    classes = names_in(clips, "label")
    wanted = {_as_key(old): tidy(new) or new for old, new in settings.rename}
    # A new name that differs from another class only in letter case is that class.
    spellings = {name.casefold(): name for name in classes if _as_key(name) not in wanted}
    names = {old: spellings.setdefault(new.casefold(), new) for old in classes if (new := wanted.get(_as_key(old)))}
    if not names:
        raise InputError(
            f"{settings.root}: dataset.rename ({examples([old for old, _ in settings.rename], 20)}) names no class; "
            f"write {{old: new}}, where the classes found are: {examples(classes, 20) or 'none'}"
        )
    notes = []
    if changed := [f"{old} as {new}" for old, new in names.items() if old != new]:
        notes.append(f"Classes renamed: {examples(changed, 20)}")
    if absent := [old for old, _ in settings.rename if _as_key(old) not in map(_as_key, classes)]:
        notes.append(f"Classes to rename that are absent: {', '.join(absent)}")
    return [replace(clip, label=names[clip.label]) if clip.label in names else clip for clip in clips], notes


def _as_key(name: str) -> str:
    """A config's keys lose their letter case, and the difference between `-`, `_` and a space."""
    return re.sub(r"[- ]", "_", tidy(name) or "").casefold()


def select(clips: Sequence[Clip], settings: DatasetSettings) -> tuple[list[Clip], list[str]]:
    """The selected clips, and a note for each key that names something absent."""
    kept, notes = list(clips), []
    for key, column in (("classes", "label"), ("actors", "actor"), ("views", "view")):
        if (wanted := getattr(settings, key)) is None:
            continue
        # Readers merge names that differ only in letter case, so ignoring it here is never ambiguous.
        present = {name.casefold(): name for name in names_in(clips, column)}
        found = {name: present.get((tidy(name) or "").casefold()) for name in wanted}
        chosen = set(found.values()) - {None}
        if absent := [name for name, match in found.items() if match is None]:
            notes.append(f"Selected {key} that are absent: {', '.join(absent)}")
        kept = [c for c in kept if getattr(c, column) in chosen or (column == "label" and c.label is None)]
        if not kept or not chosen:
            raise InputError(
                f"{settings.root}: dataset.{key} ({examples(wanted, 20)}) leaves no clips; "
                f"the {key} found are: {examples(list(present.values()), 20) or 'none'}"
            )
    return kept, notes
