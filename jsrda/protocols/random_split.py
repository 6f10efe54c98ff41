"""`random-split`: so many training and test clips per class, drawn again for each repeat."""

from collections.abc import Iterator, Sequence

import numpy as np

from jsrda.protocols.folds import Fold, ProtocolSettings, Take, classes_of, make_fold
from jsrda.protocols.tasks import Task


def random_split(takes: Sequence[Take], task: Task, settings: ProtocolSettings) -> Iterator[Fold]:
    """A class that is too small is split in the same ratio. No take has clips on both sides."""
    sizes = settings.random_split
    unlabelled = [take for take in takes if take.label is None]
    for repeat in range(1, sizes.repeats + 1):
        rng = np.random.default_rng([settings.seed, repeat])
        train: list[Take] = []
        test: list[Take] = []
        for label in classes_of(takes):
            members = [take for take in takes if take.label == label]
            members = [members[index] for index in rng.permutation(len(members))]
            cut = max(1, min(len(members) - 1, round(len(members) * sizes.train / (sizes.train + sizes.test))))
            train += _draw(members[:cut], sizes.train, task, rng)
            test += _draw(members[cut:], sizes.test, task, rng)
        name = f"repeat {repeat}"
        yield make_fold(name, task, pairs=train + unlabelled, labelled=train, queried=test, repeat=name)


def _draw(takes: list[Take], count: int, task: Task, rng: np.random.Generator) -> list[Take]:
    if task.is_single:  # its views are pooled, so it counts clips
        takes = [Take((clip,)) for take in takes for clip in take.clips if clip.label is not None]
    return [takes[index] for index in np.sort(rng.permutation(len(takes))[:count])]
