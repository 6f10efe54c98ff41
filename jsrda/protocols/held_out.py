"""A model's own training clips in parts, each to be scored by a fit that has seen nothing of it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from statistics import mode
from typing import NamedTuple

from jsrda.protocols.folds import group_takes
from jsrda.protocols.ties import tied_groups
from jsrda.records import Clip

PARTS = 5
# What the parts do not share, the strictest first. A take's clips and copies always stay together.
_KEPT_APART = (("actor", "group", "file"), ("actor",), ("group", "file"), ("file",), ())


class HeldOut(NamedTuple):
    parts: list[frozenset[Clip]]
    shared: str | None  # "person" or "recording", if one is known to be both in a part and outside it


def held_out_parts(
    clips: Sequence[Clip], taught: Collection[Clip], asked: Collection[Clip], copies: Mapping[str, str]
) -> HeldOut:
    """The strictest parts that hold at least half of the `asked` clips, or else those that hold any.

    The `taught` clips are those whose labels train. Without any one part, they still have every class.
    """
    for apart in _KEPT_APART:
        parts = [part for part in _parts(clips, taught, copies, apart) if not part.isdisjoint(asked)]
        if 2 * sum(len(part.intersection(asked)) for part in parts) > len(asked):
            break

    def is_shared(trait: str) -> bool:
        inside = [{_traits(clip)[trait] for clip in part} - {None} for part in parts]
        return any(
            _traits(c)[trait] in own for part, own in zip(parts, inside, strict=True) for c in taught if c not in part
        )

    loose = [trait for trait in _KEPT_APART[0] if trait not in apart and is_shared(trait)]
    return HeldOut(parts, None if not loose else "person" if loose[0] == "actor" else "recording")


def _traits(clip: Clip) -> dict[str, object]:
    # The rows of a table of vectors all have the same file.
    return {"actor": clip.actor, "group": clip.group, "file": clip.path if clip.row is None else None}


def _parts(
    clips: Sequence[Clip], taught: Collection[Clip], copies: Mapping[str, str], apart: Sequence[str]
) -> Iterator[frozenset[Clip]]:
    def traits(clip: Clip) -> list[object]:
        return [copies.get(clip.name), *(_traits(clip)[name] for name in apart)]

    takes, groups = group_takes(clips), defaultdict(list)
    for take, group in zip(takes, tied_groups(map(traits, take.clips) for take in takes), strict=True):
        groups[group].append(take)
    # Dealing the groups in the order of their classes spreads each class over the parts.
    labelled = [group for group in groups.values() if any(take.label for take in group)]
    labelled.sort(key=lambda group: mode(take.label for take in group if take.label))
    for number in range(PARTS):
        dealt = [take for group in labelled[number::PARTS] for take in group]
        gone = {clip for take in dealt for clip in take.clips}
        left = {None, *(clip.label for clip in taught if clip not in gone)}
        # The takes of a class that would be lost stay, and so do their copies.
        staying = {copies.get(clip.name) for take in dealt if take.label not in left for clip in take.clips} - {None}
        going = (t for t in dealt if t.label in left and staying.isdisjoint(copies.get(c.name) for c in t.clips))
        yield frozenset(clip for take in going for clip in take.clips)
