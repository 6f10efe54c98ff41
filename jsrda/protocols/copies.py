"""Keeping a query's copies, which go by other names, out of its fold's training."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from jsrda.protocols.folds import Fold
from jsrda.records import Clip


def without_copies(fold: Fold, clips: Sequence[Clip], copies: Mapping[str, str], *, whole_takes: bool) -> Fold:
    """`copies` maps the name of each clip that has a copy to an id of its content.

    With `whole_takes`, the queries' other views are hidden as well, and a take goes if any of its clips is a copy:
    its other views show the queried performance too. A take that the fold itself puts on both sides, as a split by
    camera does, is judged clip by clip.
    """
    asked = {clip.take for clip in fold.queries}
    on_both_sides = asked & {clip.take for clip in fold.training}

    def with_their_takes(some: Iterable[Clip]) -> set[Clip]:
        found = set(some)
        takes = {clip.take for clip in found} - on_both_sides if whole_takes else set()
        return found | {clip for clip in clips if clip.take in takes}

    hidden = with_their_takes(fold.queries)
    contents = {copies[clip.name] for clip in hidden if clip.name in copies}
    barred = with_their_takes(clip for clip in clips if copies.get(clip.name) in contents)
    labelled = tuple(clip for clip in fold.labelled if clip not in barred)
    lost = {clip.label for clip in fold.labelled} - {clip.label for clip in labelled}
    return replace(
        fold,
        pairs=tuple(take for take in fold.pairs if barred.isdisjoint(take.clips)),
        labelled=labelled,
        lost_to_copies=tuple(sorted(map(str, lost))),
    )
