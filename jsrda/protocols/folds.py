"""What a protocol hands out, and the pieces that protocols build it from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated

from annotated_types import Ge, Le

from jsrda.filenames import natural_key
from jsrda.records import Clip, Overlap, Task
from jsrda.settings import Settings


class Skipped(Exception):
    """This protocol cannot be run on this task; the message says why."""


class RandomSplitSettings(Settings):
    train: Annotated[int, Ge(1)] = 30
    test: Annotated[int, Ge(1)] = 20
    repeats: Annotated[int, Ge(1), Le(1000)] = 5


class FixedSplitSettings(Settings):
    only: tuple[str, ...] = ()  # the names of the splits to run; none means all


class ProtocolSettings(Settings):
    seed: Annotated[int, Ge(0), Le(2**32 - 1)] = 0
    random_split: RandomSplitSettings = RandomSplitSettings()
    fixed_split: FixedSplitSettings = FixedSplitSettings()


@dataclass(frozen=True)
class Take:
    """One performance, with its clips in the views of a task."""

    clips: tuple[Clip, ...]

    @property
    def label(self) -> str | None:
        return next((clip.label for clip in self.clips if clip.label is not None), None)

    @property
    def actor(self) -> str | None:
        return next((clip.actor for clip in self.clips if clip.actor is not None), None)

    @property
    def group(self) -> str | None:
        return next((clip.group for clip in self.clips if clip.group is not None), None)


@dataclass(frozen=True)
class Fold:
    """Only the labels of `labelled` may reach a method."""

    name: str
    pairs: tuple[Take, ...]  # takes seen in every view of the task
    labelled: tuple[Clip, ...]  # source clips
    queries: tuple[Clip, ...]  # target clips
    held_out: str | None = None  # the class that the pairs lack
    repeat: str | None = None  # folds of one repeat are scored together
    unpaired: tuple[Clip, ...] = ()  # further target clips, to learn from without labels
    lost_to_copies: tuple[str, ...] = ()  # classes whose every labelled clip was dropped as a copy
    overlaps: tuple[Overlap, ...] = ()  # what a fixed split has on both sides

    @property
    def training(self) -> tuple[Clip, ...]:
        """The labelled clips, then the pairs' clips. A clip can be both."""
        return (*self.labelled, *(clip for take in self.pairs for clip in take.clips))


def group_takes(clips: Iterable[Clip]) -> list[Take]:
    """In the order of their ids, so that no draw depends on where the files lie or what they are called."""
    groups: dict[str, list[Clip]] = {}
    for clip in sorted(clips, key=lambda clip: (natural_key(clip.take), natural_key(clip.view))):
        groups.setdefault(clip.take, []).append(clip)
    return [Take(tuple(group)) for group in groups.values()]


def is_pair(take: Take, task: Task) -> bool:
    return not task.is_single and len(take.clips) == len(task.views)


def make_fold(
    name: str,
    task: Task,
    *,
    pairs: Iterable[Take],
    labelled: Iterable[Take],
    queried: Iterable[Take],
    held_out: str | None = None,
    repeat: str | None = None,
) -> Fold:
    """Pick each role's clips from its takes. Unlabelled clips serve only in pairs."""
    return Fold(
        name,
        tuple(take for take in pairs if is_pair(take, task)),
        tuple(clip for take in labelled for clip in take.clips if clip.label is not None and task.is_source(clip)),
        tuple(clip for take in queried for clip in take.clips if clip.label is not None and task.is_target(clip)),
        held_out,
        repeat,
    )


def classes_of(takes: Iterable[Take]) -> list[str]:
    return sorted({label for take in takes if (label := take.label) is not None})


def actors_of(takes: Sequence[Take]) -> list[str]:
    """The sorted actors. A take without one might show the held-out actor, so it stops the protocol."""
    anonymous = [take for take in takes if take.actor is None]
    if len(anonymous) == len(takes):
        raise Skipped("the actors are unknown; name them, or use the protocol random-split")
    if anonymous:
        raise Skipped(f"{len(anonymous)} takes have no actor, such as {anonymous[0].clips[0].name}")
    actors = sorted({str(take.actor) for take in takes})
    if len(actors) < 2:
        raise Skipped(f"there is only one actor, {actors[0]}")
    return actors
