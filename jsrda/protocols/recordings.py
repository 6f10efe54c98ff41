"""Whole files with their events, and folds of them that keep people apart."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from jsrda.filenames import natural_key
from jsrda.protocols.folds import Skipped
from jsrda.protocols.ties import tied_groups
from jsrda.records import Clip, Task

MOST_FOLDS = 10


@dataclass(frozen=True, eq=False)
class Reel:
    """One file, with all that is listed of it."""

    clips: tuple[Clip, ...]
    events: tuple[Clip, ...]  # one without a label is neither an event nor background
    group: int  # files that share a person, a take, a source video or their content have the same

    @property
    def path(self) -> Path:
        return self.clips[0].path

    @property
    def is_cut(self) -> bool:
        return all((c.start, c.end, c.start_seconds, c.end_seconds) == (None,) * 4 for c in self.clips)

    @property
    def actors(self) -> set[str]:
        return {clip.actor for clip in self.clips if clip.actor is not None}


@dataclass(frozen=True)
class ReelFold:
    name: str
    training: tuple[Reel, ...]
    tested: tuple[Reel, ...]


def reels_of(
    events: Sequence[Clip],
    other_actions: Sequence[Clip],
    other_people: Sequence[Clip],
    copies: Mapping[str, str],
    contents: Mapping[Path, str] | None = None,
) -> list[Reel]:
    """In the order of their takes, so that no draw depends on where the files lie.

    `copies` and `contents` give clips and files with the same content the same id.
    """
    listed, marked = defaultdict[Path, list[Clip]](list), defaultdict[Path, list[Clip]](list)
    for clip in sorted([*events, *other_actions], key=lambda clip: (natural_key(clip.take), natural_key(clip.view))):
        listed[clip.path].append(clip)
    strangers = [replace(clip, label=None) for clip in other_people if clip.path in listed]
    for clip in [*events, *strangers]:
        marked[clip.path].append(clip)
    for clip in strangers:
        listed[clip.path].append(clip)

    groups = tied_groups(
        [(clip.actor, clip.take, clip.group, copies.get(clip.name), (contents or {}).get(path)) for clip in clips]
        for path, clips in listed.items()
    )
    return [Reel(tuple(listed[path]), tuple(marked[path]), group) for path, group in zip(listed, groups, strict=True)]


def for_training(reels: Sequence[Reel], task: Task, *, hide_target: bool) -> tuple[Reel, ...]:
    """The task's files that teach something. A clip whose own label is missing or hidden gets its take's."""
    reels = [reel for reel in reels if task.view_of(reel.clips[0]) in task.views]
    known = (clip for reel in reels for clip in reel.events if clip.label and (task.is_source(clip) or not hide_target))
    labels = {clip.take: clip.label for clip in known}
    relabelled = (replace(r, events=tuple(replace(c, label=labels.get(c.take)) for c in r.events)) for r in reels)
    return tuple(reel for reel in relabelled if not reel.events or any(clip.label for clip in reel.events))


def people_out(reels: Sequence[Reel], task: Task) -> Iterator[ReelFold]:
    """Each group is tested in turn; past MOST_FOLDS, several at a time."""
    askable = _askable(reels, task)
    groups = list(dict.fromkeys(reel.group for reel in askable))
    for number in range(min(len(groups), MOST_FOLDS)):
        left_out = set(groups[number::MOST_FOLDS])
        tested = [reel for reel in askable if reel.group in left_out]
        actors = sorted(set().union(*(reel.actors for reel in tested)), key=natural_key)
        yield _fold(
            "+".join(actors) or f"fold{number + 1}", [r for r in reels if r.group not in left_out], tested, task
        )


def by_fixed_splits(reels: Sequence[Reel], task: Task, only: Sequence[str]) -> Iterator[ReelFold]:
    """A file counts only if all its clips are on one side, and trains only if it shares nobody with a tested one."""
    names = sorted({name for reel in reels for clip in reel.clips for name, _ in clip.splits}, key=natural_key)
    for name in (name for name in names if not only or name.casefold() in map(str.casefold, only)):
        sides = {reel: {dict(clip.splits).get(name) for clip in reel.clips} for reel in reels}
        if tested := [reel for reel in _askable(reels, task) if sides[reel] == {"test"}]:
            left_out = {reel.group for reel in tested}
            yield _fold(name, [r for r in reels if sides[r] == {"train"} and r.group not in left_out], tested, task)


def _askable(reels: Sequence[Reel], task: Task) -> list[Reel]:
    uncut = [reel for reel in reels if task.is_target(reel.clips[0]) and not reel.is_cut]
    if not any(clip.label for reel in uncut for clip in reel.events):
        raise Skipped("events are scored on recordings with labelled ranges, and the target view has none")
    return [reel for reel in uncut if not reel.events or any(clip.label for clip in reel.events)]


def _fold(name: str, others: Sequence[Reel], tested: Sequence[Reel], task: Task) -> ReelFold:
    training = for_training(others, task, hide_target=True)
    if not any(reel.events for reel in training):
        raise Skipped(f"no labelled recording is left to train on without the people of fold '{name}'")
    return ReelFold(name, training, tuple(tested))
