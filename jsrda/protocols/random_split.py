"""`random-split`: so many training and test clips per class, drawn again for each repeat."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from jsrda.protocols.folds import Fold, ProtocolSettings, Skipped, Take, classes_of, make_fold
from jsrda.records import Task

Unit = str | Take  # what goes to one side whole: a group, or a take that has none


def random_split(takes: Sequence[Take], task: Task, settings: ProtocolSettings) -> Iterator[Fold]:
    """A class that is too small is split in the same ratio. No take or group has clips on both sides."""
    sizes = settings.random_split
    for repeat in range(1, sizes.repeats + 1):
        rng = np.random.default_rng([settings.seed, repeat])
        train: list[Take] = []
        test: list[Take] = []
        trains: dict[Unit, bool] = {}
        for label in classes_of(takes):
            members = [take for take in takes if take.label == label]
            units: dict[Unit, list[Take]] = {}
            for take in members:
                units.setdefault(_unit(take), []).append(take)
            listed = list(units)
            shuffled = {listed[index]: units[listed[index]] for index in rng.permutation(len(units))}
            _choose_sides(shuffled, max(1, round(len(members) * sizes.train / (sizes.train + sizes.test))), trains)
            members = [take for unit in shuffled.values() for take in unit]
            train += _draw([take for take in members if trains[_unit(take)]], sizes.train, task, rng)
            test += _draw([take for take in members if not trains[_unit(take)]], sizes.test, task, rng)
        if not test and any(take.group for take in takes):
            raise Skipped("each class was cut from one video, which cannot both train and test")
        unlabelled = [take for take in takes if take.label is None and trains.get(_unit(take), True)]
        name = f"repeat {repeat}"
        yield make_fold(name, task, pairs=train + unlabelled, labelled=train, queried=test, repeat=name)


def _unit(take: Take) -> Unit:
    return take.group or take


def _choose_sides(units: Mapping[Unit, list[Take]], wanted: int, trains: dict[Unit, bool]) -> None:
    """Add one class's units to `trains`, until `wanted` takes train. An earlier class may have placed some."""
    placed = [unit for unit in units if unit in trains]
    training = sum(len(units[unit]) for unit in placed if trains[unit])
    is_tested = not all(trains[unit] for unit in placed)
    free = [unit for unit in units if unit not in trains]
    for unit in free:
        is_last_to_test = unit is free[-1] and training > 0 and not is_tested
        trains[unit] = training < wanted and not is_last_to_test
        training += len(units[unit]) * trains[unit]


def _draw(takes: list[Take], count: int, task: Task, rng: np.random.Generator) -> list[Take]:
    if task.is_single:  # its views are pooled, so it counts clips
        takes = [Take((clip,)) for take in takes for clip in take.clips if clip.label is not None]
    return [takes[index] for index in np.sort(rng.permutation(len(takes))[:count])]
