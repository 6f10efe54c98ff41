"""The trajectories of live footage, whose scale is learned while it is tracked."""

from dataclasses import replace

import numpy as np

from jsrda.features.trajectories.recording import TrackedRecording
from jsrda.features.trajectories.standard import Standard
from jsrda.features.trajectories.survey import Movers, unsurveyed
from jsrda.features.trajectories.tracking import TrackingJob
from jsrda.trajectories.rescaling import Rescaling
from jsrda.video import Video
from jsrda.video.activity import mover_size

_WORTH_A_RESTART = 1.2  # a change of scale costs the trajectories that are under way


def live_recording(job: TrackingJob, standard: Standard | None, video: Video) -> TrackedRecording:
    """It starts as if the camera had the standard's view. Each burst of motion may then correct that."""
    if not standard:
        return TrackedRecording.of(job, job.open(video))
    unseen = unsurveyed(job, video)
    at_first, movers = standard.applied(job, unseen, is_new=True), Movers(standard.usual_movers[0])
    prepared = at_first.open(video)

    def review(earlier: np.ndarray, later: np.ndarray, _: int) -> None:
        if movers.is_settled or not movers.add(mover_size(earlier, later)):
            return
        movers.forget_small()
        found = replace(unseen, mover=movers.size, mover_samples=movers.samples)
        settings = standard.applied(job, found, is_new=True).settings
        sides = settings.tracked_side(unseen.side), min(prepared.rescaling.width, prepared.rescaling.height)
        if max(sides) > _WORTH_A_RESTART * min(sides):
            prepared.rescaling = Rescaling(video.width, video.height, settings)

    prepared.on_motion = review
    return TrackedRecording.of(at_first, prepared)
