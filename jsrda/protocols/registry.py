"""The table of protocols, and the rules that they share."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from jsrda.protocols.actor_out import leave_one_actor_out
from jsrda.protocols.class_out import leave_one_class_out, leave_one_class_out_without_actor
from jsrda.protocols.copies import without_copies
from jsrda.protocols.fixed_split import fixed_split
from jsrda.protocols.folds import Fold, ProtocolSettings, Skipped, Take, group_takes, is_pair
from jsrda.protocols.random_split import random_split
from jsrda.protocols.unpaired import unpaired
from jsrda.protocols.unseen_action import unseen_action
from jsrda.records import Clip, Overlap, Task

MIN_CLASSES, MIN_TAKES = 2, 3
MEAN_CLASS_ACCURACY = "mean_class_accuracy"  # scored beside `accuracy`, wherever that is


@dataclass(frozen=True)
class Protocol:
    """How folds are made and scored. The runner and the report both take it from here."""

    folds: Callable[[Sequence[Take], Task, ProtocolSettings], Iterator[Fold]]
    about: str  # for the reader of a report
    leaks: bool  # then it always runs beside its noise control, and marks no method as best
    single_view: bool = False  # can run the task `single`
    paired: bool = True  # uses only the takes that every view of the task has
    hides_takes: bool = True  # a copy of any view of a tested take counts as a copy, and costs its own take
    by_class: bool = False  # average over the classes, rather than pool
    by_repeat: bool = False  # score each repeat, then average
    named_splits: bool = False  # the folds' names mean something to the reader, so the report gives them
    unseen: bool = False  # score the held-out class and the others apart

    @property
    def metrics(self) -> tuple[str, ...]:
        """The headline metric comes first."""
        return ("harmonic_mean", "unseen_recall", "seen_accuracy") if self.unseen else ("accuracy",)


PROTOCOLS = {
    "leave-one-actor-out": Protocol(
        leave_one_actor_out, "Each actor is tested on a model trained without them.", leaks=False, single_view=True
    ),
    "unseen-action": Protocol(
        unseen_action,
        "New actors, and one action that the target view never showed in training. The headline is the harmonic "
        "mean of that action's recall and the accuracy on the rest.",
        leaks=False,
        unseen=True,
    ),
    "random-split": Protocol(
        random_split,
        "Mean over random splits of the clips; a person can be on both sides.",
        leaks=False,
        single_view=True,
        by_repeat=True,
    ),
    "fixed-split": Protocol(
        fixed_split,
        "Trained and tested on the sides that come with the dataset. With several splits, the figure is their mean.",
        leaks=False,
        single_view=True,
        paired=False,
        by_repeat=True,
        named_splits=True,
    ),
    "unpaired": Protocol(
        unpaired,
        "Trained on all source clips without pairs, and tested on all target clips.",
        leaks=False,
        paired=False,
        hides_takes=False,
    ),
    "leave-one-class-out": Protocol(
        leave_one_class_out, "As published; accuracy is averaged over the classes.", leaks=True, by_class=True
    ),
    "leave-one-class-out-without-actor": Protocol(
        leave_one_class_out_without_actor,
        "The published protocol, repeated with each actor removed from training and testing.",
        leaks=True,
        by_class=True,
        by_repeat=True,
    ),
}


@dataclass(frozen=True)
class Split:
    """One protocol applied to one task: its folds, or the reason why there are none."""

    protocol: str
    task: Task
    clips: tuple[Clip, ...] = ()  # all that the folds draw on
    folds: tuple[Fold, ...] = ()
    takes_left_out: int = 0
    skipped: str | None = None

    @property
    def overlaps(self) -> tuple[Overlap, ...]:
        return tuple(overlap for fold in self.folds for overlap in fold.overlaps)


def split(
    clips: Iterable[Clip], task: Task, name: str, settings: ProtocolSettings, copies: Mapping[str, str] | None = None
) -> Split:
    """`copies` gives clips with the same content, by name, the same id."""
    protocol = PROTOCOLS[name]
    found = group_takes(clip for clip in clips if task.view_of(clip) in task.views)
    needs_all_views = protocol.paired and not task.is_single
    takes = [take for take in found if is_pair(take, task)] if needs_all_views else found
    left_out = len(found) - len(takes)
    used = tuple(clip for take in takes for clip in take.clips)
    try:
        if task.is_single and not protocol.single_view:
            raise Skipped("this protocol needs a source view and a target view")
        if not takes:
            raise Skipped("no take has all of its views; the protocol unpaired needs none")
        counts = Counter(take.label for take in takes if take.label is not None)
        if sum(count >= MIN_TAKES for count in counts.values()) < MIN_CLASSES:
            raise Skipped(f"too few takes: {MIN_CLASSES} classes need {MIN_TAKES} takes each")
        folds = tuple(fold for fold in protocol.folds(takes, task, settings) if fold.queries)
        if not folds:
            raise Skipped("no target clip has a label to score against")
        for fold in folds:
            if not fold.labelled:
                raise Skipped(f"fold '{fold.name}' has no labelled source clip")
        if copies and not protocol.leaks:
            folds = tuple(without_copies(fold, used, copies, whole_takes=protocol.hides_takes) for fold in folds)
            for fold in folds:
                if not fold.labelled:
                    raise Skipped(f"fold '{fold.name}' has only copies of its test clips to train on")
    except Skipped as reason:
        return Split(name, task, takes_left_out=left_out, skipped=str(reason))
    return Split(name, task, used, folds, left_out)
