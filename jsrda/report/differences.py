"""One method's difference from another on the same clips, with a paired interval and test."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from jsrda.report.intervals import paired_bounds, percentage
from jsrda.report.sign_flips import FEWEST_UNITS, LEVEL, sign_flips
from jsrda.report.tallies import Tally
from jsrda.report.units import units_of

_TIE = 1e-12


@dataclass(frozen=True)
class Difference:
    """In percentage points, with its 95% interval. That excludes zero just if p ≤ 0.05."""

    metric: str
    value: float
    low: float
    high: float
    p: float
    exact: bool  # p counts every sign flip, and not a seeded draw of them
    units: dict[str, int]  # how many actors, groups and clips were flipped
    better: int  # the units on which the method beat the baseline
    worse: int
    tasks: int

    @property
    def bounded(self) -> bool:
        return sum(self.units.values()) >= FEWEST_UNITS


def difference(pairs: Sequence[tuple[Tally, Tally]], metric: str) -> Difference:
    """The mean over tasks, each given as (method, baseline). A unit is flipped whole: in every task and repeat."""
    units = units_of([tally for pair in pairs for tally in pair])
    row_of = {clip: row for row, clip in enumerate(units.of_clip)}
    by_clip = np.zeros((2, len(row_of)))
    for pair in pairs:
        for tally, sign in zip(pair, (1, -1), strict=True):
            rows = [row_of[clip] for clip in tally.clips]
            by_clip[:, rows] += tally.contributions(metric) * [[sign], [0.5]] / len(pairs)
    by_unit = np.array([np.bincount([*units.of_clip.values()], values) for values in by_clip])
    parts, weights = by_unit[:, by_unit[1] > 0]
    test = sign_flips(parts, weights)

    # Flips see no spread where the units agree, as when no answer differs, so the clips' interval is the least width.
    least_low, least_high = paired_bounds(*by_clip[:, by_clip[1] > 0])
    low, high = min(test.low, least_low), max(test.high, least_high)
    if test.p <= LEVEL:  # but it does not overrule the test
        low, high = (test.low if low <= 0 < test.low else low), (test.high if test.high < 0 <= high else high)
    figures = percentage(parts.sum()), percentage(low), percentage(high)
    better, worse = int((parts > _TIE).sum()), int((parts < -_TIE).sum())
    return Difference(metric, *figures, test.p, test.exact, units.kinds, better, worse, len(pairs))
