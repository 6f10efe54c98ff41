"""Keep the classes, actors and views that the config names."""

from collections.abc import Sequence

from jsrda.datasets.listing import examples, tidy
from jsrda.datasets.settings import DatasetSettings
from jsrda.errors import InputError
from jsrda.filenames import natural_key
from jsrda.records import Clip


def names_in(clips: Sequence[Clip], column: str) -> list[str]:
    """The distinct labels, actors or views, in natural order."""
    return sorted({getattr(clip, column) for clip in clips} - {None}, key=natural_key)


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
