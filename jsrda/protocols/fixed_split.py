"""`fixed-split`: the training and test sides that come with the dataset."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from jsrda.filenames import natural_key
from jsrda.protocols.folds import Fold, ProtocolSettings, Skipped, Take, make_fold
from jsrda.records import Clip, Overlap, Side, Task
from jsrda.settings import unknown


def fixed_split(takes: Sequence[Take], task: Task, settings: ProtocolSettings) -> Iterator[Fold]:
    """Sides go by clip, since a split by camera cuts through every take. A take that is cut is no pair."""
    for name in _chosen_splits(takes, settings.fixed_split.only):
        train, test = (_on_side(takes, name, side) for side in ("train", "test"))
        fold = make_fold(name, task, pairs=train, labelled=train, queried=test, repeat=name)
        # Dropping such a split would pass the mean of the others off as the dataset's figure.
        for clips, side, role in ((fold.labelled, "training", "source"), (fold.queries, "test", "target")):
            if not clips:
                view = "" if task.is_single else f" of the {role} view"
                raise Skipped(f"split '{name}' has no labelled clip{view} on its {side} side")
        yield replace(fold, overlaps=_overlaps(fold))


def _chosen_splits(takes: Sequence[Take], only: Sequence[str]) -> list[str]:
    names = sorted({name for take in takes for clip in take.clips for name, _ in clip.splits}, key=natural_key)
    if not names:
        raise Skipped("no clip is in a fixed split; add the dataset's split files, or a split column to the manifest")
    for name in only:
        if name not in names:
            raise Skipped(f"fixed_split.only: {unknown('split', name, names)}")
    return [name for name in names if name in only or not only]


def _side(clip: Clip, split: str) -> Side | None:
    """A clip that is listed on both sides is only tested."""
    return "test" if (split, "test") in clip.splits else "train" if (split, "train") in clip.splits else None


def _on_side(takes: Sequence[Take], split: str, side: str) -> list[Take]:
    return [Take(clips) for take in takes if (clips := tuple(c for c in take.clips if _side(c, split) == side))]


def _overlaps(fold: Fold) -> tuple[Overlap, ...]:
    overlaps = []
    for unit in ("actor", "group", "take"):
        trained, tested = ({getattr(clip, unit) for clip in side} - {None} for side in (fold.training, fold.queries))
        if shared := trained & tested:
            overlaps.append(Overlap(fold.name, unit, len(shared), len(tested)))
    return tuple(overlaps)
