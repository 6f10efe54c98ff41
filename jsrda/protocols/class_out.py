"""The published protocol. It leaks: the queried class is the only one that the pairs lack."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from jsrda.protocols.folds import Fold, ProtocolSettings, Take, actors_of, classes_of, make_fold
from jsrda.records import Task


def leave_one_class_out(takes: Sequence[Take], task: Task, settings: ProtocolSettings) -> Iterator[Fold]:
    for label in classes_of(takes):
        pairs = (take for take in takes if take.label != label)
        queried = (take for take in takes if take.label == label)
        yield make_fold(label, task, pairs=pairs, labelled=takes, queried=queried, held_out=label)


def leave_one_class_out_without_actor(takes: Sequence[Take], task: Task, settings: ProtocolSettings) -> Iterator[Fold]:
    """The paper's JSRDA_actor: the same, repeated with each actor removed from training and testing alike."""
    for actor in actors_of(takes):
        for fold in leave_one_class_out([take for take in takes if take.actor != actor], task, settings):
            yield replace(fold, name=f"{fold.name} without {actor}", repeat=actor)
