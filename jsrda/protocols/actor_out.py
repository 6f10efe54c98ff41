"""`leave-one-actor-out`: nothing of the queried actor is seen in training."""

from collections.abc import Iterator, Sequence

from jsrda.protocols.folds import Fold, ProtocolSettings, Take, actors_of, make_fold
from jsrda.records import Task


def leave_one_actor_out(takes: Sequence[Take], task: Task, settings: ProtocolSettings) -> Iterator[Fold]:
    for actor in actors_of(takes):
        others = [take for take in takes if take.actor != actor]
        yield make_fold(actor, task, pairs=others, labelled=others, queried=(t for t in takes if t.actor == actor))
