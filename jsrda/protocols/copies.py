"""Keeping a query's copies, which go by other names, out of its fold's training."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from jsrda.protocols.folds import Fold
from jsrda.records import Clip


def without_copies(fold: Fold, clips: Sequence[Clip], copies: Mapping[str, str], *, whole_takes: bool) -> Fold:
    """`copies` maps the name of each clip that has a copy to an id of its content.

    With `whole_takes`, the queries' other views are hidden as well, and a take goes if any of its clips is a copy:
    its other views show the queried performance too.
    """
    asked = {clip.take for clip in fold.queries}
    hidden = [clip for clip in clips if clip.take in asked] if whole_takes else fold.queries
    contents = {copies[clip.name] for clip in hidden if clip.name in copies}
    barred = {clip for clip in clips if copies.get(clip.name) in contents}
    if whole_takes:
        takes = {clip.take for clip in barred}
        barred = {clip for clip in clips if clip.take in takes}
    labelled = tuple(clip for clip in fold.labelled if clip not in barred)
    lost = {clip.label for clip in fold.labelled} - {clip.label for clip in labelled}
    return replace(
        fold,
        pairs=tuple(take for take in fold.pairs if barred.isdisjoint(take.clips)),
        labelled=labelled,
        lost_to_copies=tuple(sorted(map(str, lost))),
    )
