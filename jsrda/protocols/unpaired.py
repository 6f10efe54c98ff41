"""`unpaired`: plain domain adaptation, from all source clips to all target clips."""

from collections.abc import Iterator, Sequence

from jsrda.protocols.folds import Fold, ProtocolSettings, Take, make_fold
from jsrda.records import Task


def unpaired(takes: Sequence[Take], task: Task, settings: ProtocolSettings) -> Iterator[Fold]:
    yield make_fold("all", task, pairs=(), labelled=takes, queried=takes)
