"""The frame rate and scale that all clips of an experiment, and all that its model is asked about, are brought to.

Trajectories last 15 frames and are described over 32 pixels, so both change what an action looks like.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from jsrda.features.trajectories.survey import Survey
from jsrda.features.trajectories.tracking import TrackingJob
from jsrda.store.registry import storable
from jsrda.trajectories import TrajectorySettings
from jsrda.video.retiming import steps_between
from jsrda.video.source import DEFAULT_FPS

Number = TypeVar("Number", int, float)

_ALIKE = 1.1  # sizes and rates within this factor are taken for one camera's
_LEAST_SPREAD = 1.4  # of movers about the typical one: a few training clips cannot show all the sizes that occur
# Footage of the standard's own size is rescaled only on firm evidence: a mover this much smaller than any, for so long.
_FAR_SMALLER, _FIRM_SAMPLES = 1.5, 10
_SMALLEST_SIDE = 48


@storable("standard")
@dataclass(frozen=True)
class Standard:
    """The commonest camera among some clips. Movers are sizes as shares of the frame's short side."""

    fps: float | None  # None: no clip states it
    side: int  # in the camera's own pixels
    typical_mover: float | None = None
    usual_movers: Sequence[float] = (0.0, 0.0)  # from, to
    smallest_mover: float = 0.0

    @classmethod
    def of(cls, surveys: Sequence[Survey]) -> "Standard":
        """Of equally common cameras, the one nearest to ordinary video's rate, and the one with fewer pixels."""
        rates = [round(each.fps, 3) for each in surveys if each.fps]
        fps = _commonest(sorted(rates, key=lambda rate: abs(np.log(rate / DEFAULT_FPS)))) if rates else None
        side = _commonest(sorted(each.side for each in surveys))
        movers = [each.mover for each in surveys if each.mover and _alike(each.side, side)]
        if not movers:
            return cls(fps, side)
        typical, (low, high) = float(np.exp(np.log(movers).mean())), np.quantile(movers, [0.02, 0.98]).tolist()
        usual = min(low, typical / _LEAST_SPREAD), max(high, typical * _LEAST_SPREAD)
        return cls(fps, side, typical, usual, min(*movers, usual[0]))

    def applied(self, job: TrackingJob, found: Survey, *, is_new: bool = False) -> TrackingJob:
        """How to extract the surveyed clip. `is_new`: it had no part in setting the standard."""
        # Footage that states no rate is taken to have the standard's. Without one, each keeps its own, made steady.
        rate = found.fps and (self.fps or found.fps)
        if rate and all(steps_between(seconds, rate) == 1 for seconds in found.intervals) and not is_new:
            rate = None
        settings = job.settings
        side = self._tracked_side(found, settings, is_new)
        if side != settings.tracked_side(found.side):
            settings = settings.model_copy(update={"min_side": side, "max_side": side})
        return replace(job, settings=settings, rate=rate, altered=bool(rate) or not found.clean)

    def _tracked_side(self, found: Survey, settings: TrajectorySettings, is_new: bool) -> int:
        """More pixels may show the same scene finer, or more of the scene. The size of the movers tells which."""
        same_view = settings.tracked_side(self.side)
        if _alike(found.side, self.side):
            far = found.mover and found.mover * _FAR_SMALLER < self.smallest_mover
            if not (is_new and far and found.mover_samples >= _FIRM_SAMPLES):
                return settings.tracked_side(found.side)
        if not (found.mover and self.typical_mover) or self.usual_movers[0] <= found.mover <= self.usual_movers[1]:
            return same_view
        most = max(settings.max_side or found.side, 2 * same_view)
        if found.mover * most * _FAR_SMALLER**2 < self.smallest_mover * same_view:  # a clock, say, in an empty scene
            return same_view
        return round(np.clip(same_view * self.typical_mover / found.mover, min(_SMALLEST_SIDE, same_view), most))


def _commonest(values: Sequence[Number]) -> Number:
    """The commonest of the largest group of like values. The earlier wins a tie."""
    counts = Counter(values)
    centre = max(counts, key=lambda value: sum(count for other, count in counts.items() if _alike(value, other)))
    return max((value for value in counts if _alike(value, centre)), key=counts.__getitem__)


def _alike(value: float, other: float) -> bool:
    return max(value, other) <= _ALIKE * min(value, other)
