"""`unseen-action`: the published question, asked without the leak. New actors do every action, seen or not."""

from collections.abc import Iterator, Sequence

from jsrda.protocols.folds import Fold, ProtocolSettings, Take, actors_of, classes_of, make_fold
from jsrda.records import Task

ACTOR_GROUPS = 3


def unseen_action(takes: Sequence[Take], task: Task, settings: ProtocolSettings) -> Iterator[Fold]:
    actors = actors_of(takes)
    for group in range(ACTOR_GROUPS):
        asked = set(actors[group::ACTOR_GROUPS])
        queried = [take for take in takes if take.actor in asked]
        others = [take for take in takes if take.actor not in asked]
        for label in classes_of(takes):
            pairs = (take for take in others if take.label != label)
            name = f"{label}, third {group + 1}"
            yield make_fold(name, task, pairs=pairs, labelled=others, queried=queried, held_out=label)
