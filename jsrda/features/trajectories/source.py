"""The source `trajectories`."""

import logging
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TypeVar

import numpy as np

from jsrda import trajectories
from jsrda.datasets import Dataset
from jsrda.errors import InputError
from jsrda.features.base import Recording, Source
from jsrda.features.columns import TRAJECTORIES, Columns
from jsrda.features.faults import footage_faults
from jsrda.features.feed import Feed
from jsrda.features.inputs import box_files
from jsrda.features.person_recording import PersonRecording
from jsrda.features.ranges import in_frames
from jsrda.features.steps import STEP
from jsrda.features.trajectories.cached import CachedTrajectories, extract_all, pack, unpack
from jsrda.features.trajectories.live import live_recording
from jsrda.features.trajectories.people import tracked_people
from jsrda.features.trajectories.recording import check_length, surveyed_recording
from jsrda.features.trajectories.standard import Standard
from jsrda.features.trajectories.survey import survey_all
from jsrda.features.trajectories.tracking import TrackingJob
from jsrda.parallel.scheduler import ONE_CORE, Scheduler
from jsrda.records import Clip, Picture
from jsrda.store.cache import Cache
from jsrda.store.registry import storable
from jsrda.trajectories import TrajectorySettings
from jsrda.trajectories.constants import STEPS
from jsrda.video.bookmark import drop_bookmark
from jsrda.video.mot import Track
from jsrda.video.source import DEFAULT_FPS

log = logging.getLogger(__name__)
Item = TypeVar("Item")
Result = TypeVar("Result")


@storable("trajectories")
@dataclass
class Trajectories(Source):
    section: dict[str, Any]  # of the config
    standard: Standard | None = None  # set by the first clips that are extracted; without it, footage stays as it is
    used_boxes: bool = False
    name = "trajectories"
    reads_footage = follows_people = True

    @property
    def columns(self) -> Columns:
        return TRAJECTORIES

    @property
    def settings(self) -> TrajectorySettings:
        return TrajectorySettings(**self.section)

    @property
    def step_window(self) -> float:
        """It holds just the trajectories whose middle lies in the step."""
        return STEP + STEPS / ((self.standard and self.standard.fps) or DEFAULT_FPS)

    def packed(self, rows: np.ndarray) -> np.ndarray:
        return pack(rows).reshape(len(rows), -1)

    def unpacked(self, stored: np.ndarray) -> np.ndarray:
        return unpack(stored.ravel())

    def extract(
        self, clips: Sequence[Clip], dataset: Dataset, cache: Cache, scheduler: Scheduler
    ) -> list[CachedTrajectories | InputError]:
        def standardised(jobs: Sequence[TrackingJob]) -> list[TrackingJob | InputError]:
            surveys = survey_all(cache, scheduler, jobs)
            if not (readable := [each for each in surveys if not isinstance(each, InputError)]):
                return [each for each in surveys if isinstance(each, InputError)]
            standard = self.standard = self.standard or Standard.of(readable)
            found = zip(jobs, surveys, strict=True)
            return [each if isinstance(each, InputError) else standard.applied(job, each) for job, each in found]

        self.used_boxes |= any(clip.boxes for clip in clips)
        jobs = _past_errors(standardised, self._jobs(clips, dataset, cache, scheduler))
        extracted = _past_errors(partial(extract_all, cache, scheduler), jobs)
        drop_bookmark()
        return extracted

    def faults(self, dataset: Dataset, cache: Cache, scheduler: Scheduler, *, decode: bool) -> list[str]:
        return footage_faults(dataset, cache, scheduler, decode=decode)

    def summary(self, clips: Sequence[CachedTrajectories]) -> str:
        counts = sorted(clip.count for clip in clips)
        median, still = counts[len(counts) // 2], counts.count(0)
        return f"{len(counts):,} clips, {sum(counts):,} trajectories: median {median:,}, {still} clips with none."

    def notes(self, clips: Sequence[CachedTrajectories]) -> list[str]:
        rates, settings = [clip.job.rate for clip in clips if clip.job.rate], self.settings
        steady = f"{rates[0]:g} frames a second" if len(set(rates)) == 1 else "a steady rate"
        counts = {
            f"Clips resampled to {steady}": len(rates),
            "Clips of another frame size, brought to the scale of the commonest": sum(
                c.job.settings != settings for c in clips
            ),
        }
        return [f"{what}: {count:,}" for what, count in counts.items() if count]

    def pictures(self, clips: Mapping[str, CachedTrajectories]) -> dict[str, Picture]:
        name = sorted(clips, key=lambda name: (clips[name].count, name))[len(clips) // 2]
        return {f"Trajectories of {name}": clips[name].job.busiest_frame(limit=300)}

    def advice(self) -> str | None:
        if self.standard and self.standard.fps:
            return None
        return "The clips state no frame rate. Fit with --fps, and the model can take footage of other rates."

    def inputs(
        self, clips: Sequence[Path], fps: float | None, boxes: Path | None, scheduler: Scheduler = ONE_CORE
    ) -> list[Callable[[], Recording]]:
        self._check_boxes(boxes)
        return [
            partial(surveyed_recording, self._new_job(clip, fps, file), self.standard, scheduler)
            for clip, file in zip(clips, box_files(boxes, clips), strict=True)
        ]

    @property
    def default_fps(self) -> float | None:
        return self.standard.fps if self.standard else None

    def live(self, feed: Feed, boxes: Path | None) -> Recording:
        self._check_boxes(boxes)
        return live_recording(self._new_job(feed.path, feed.fps, boxes), self.standard, feed.video)

    def people(
        self, clip: Path, tracks: Sequence[Track], fps: float | None, boxes: Path | None
    ) -> Generator[PersonRecording, None, None]:
        with TemporaryFile() as file:
            yield from tracked_people(self._new_job(clip, fps, boxes), self.standard, tracks, file)

    def check_window(self, frames: int | None, text: str) -> None:
        if frames is not None:
            check_length(frames, text)

    def warm_up(self) -> None:
        trajectories.warm_up()

    def _check_boxes(self, boxes: Path | None) -> None:
        if self.used_boxes and not boxes and self.settings.camera != "fixed":
            log.warning("The model was fitted with person boxes. If the camera moves, give these clips' boxes too.")

    def _new_job(self, clip: Path, fps: float | None, boxes: Path | None) -> TrackingJob:
        return TrackingJob(
            clip, self.settings, boxes=boxes, fps=self.default_fps if fps is None else fps, denoise=True, is_new=True
        )

    def _jobs(
        self, clips: Sequence[Clip], dataset: Dataset, cache: Cache, scheduler: Scheduler
    ) -> list[TrackingJob | InputError]:
        """Before they are brought to the standard."""
        job = partial(TrackingJob, settings=self.settings, share=dataset.excerpt, fps=dataset.fps, denoise=True)
        return [
            clip if isinstance(clip, InputError) else job(clip.path, start=clip.start, end=clip.end, boxes=clip.boxes)
            for clip in in_frames(clips, dataset.fps, cache, scheduler)
        ]


def _past_errors(
    stage: Callable[[Sequence[Item]], Sequence[Result | InputError]], items: Sequence[Item | InputError]
) -> list[Result | InputError]:
    """A stage's results for the items that are no errors, with the errors still in their places."""
    results = iter(stage([item for item in items if not isinstance(item, InputError)]))
    return [item if isinstance(item, InputError) else next(results) for item in items]
