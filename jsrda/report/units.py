"""What intervals and tests treat as independent: actors, else groups, else clips."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from jsrda.report.tallies import Tally

UNIT_KINDS = ("actor", "group", "clip")


@dataclass(frozen=True)
class Units:
    of_clip: dict[str, int]
    kinds: dict[str, int]  # how many there are of each kind, the coarsest first

    @property
    def count(self) -> int:
        return sum(self.kinds.values())

    def of(self, tally: Tally) -> np.ndarray:
        return np.array([self.of_clip[clip] for clip in tally.clips])


def units_of(tallies: Sequence[Tally]) -> Units:
    """One numbering for all the tasks, since they share their actors. A lone actor or group shows no spread."""
    origins: dict[str, tuple[str | None, str | None]] = {}
    for tally in tallies:
        origins.update(zip(tally.clips, tally.origins, strict=True))
    keys = {clip: (UNIT_KINDS.index("clip"), clip) for clip in origins}
    for kind in (UNIT_KINDS.index("group"), UNIT_KINDS.index("actor")):
        known = {clip: name for clip, origin in origins.items() if (name := origin[kind]) is not None}
        if len(set(known.values())) > 1:
            keys.update((clip, (kind, name)) for clip, name in known.items())
    number = {key: unit for unit, key in enumerate(sorted(set(keys.values())))}
    return Units({clip: number[key] for clip, key in keys.items()}, Counter(UNIT_KINDS[kind] for kind, _ in number))
