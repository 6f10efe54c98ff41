"""The source `network`."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from jsrda.datasets import Dataset
from jsrda.errors import InputError
from jsrda.features.base import Recording, Source
from jsrda.features.columns import Columns
from jsrda.features.faults import footage_faults
from jsrda.features.feed import Feed
from jsrda.features.network.cached import NetworkRows, extract_all
from jsrda.features.network.footage import Excerpt
from jsrda.features.network.people import ViewedPerson
from jsrda.features.network.recording import ViewedRecording
from jsrda.features.network.settings import NetworkSettings
from jsrda.features.network.viewer import Viewer, device
from jsrda.features.network.weights import Weights, check_extra, pinned
from jsrda.features.person_recording import PersonRecording
from jsrda.features.ranges import in_frames
from jsrda.parallel.scheduler import ONE_CORE, Scheduler
from jsrda.records import Clip
from jsrda.settings import validated
from jsrda.store.cache import Cache
from jsrda.store.registry import storable
from jsrda.video.bookmark import drop_bookmark
from jsrda.video.mot import Track


@storable("network")
@dataclass
class Network(Source):
    section: dict[str, Any]  # of the config
    weights: Weights | None = None  # pinned when they are first needed
    fps: float | None = None  # of footage that states none

    name = "network"
    reads_footage = follows_people = True
    step_stride = 4  # each window is a pass through the network

    @property
    def encoders(self) -> tuple[str, ...]:
        return ("average",)

    @property
    def columns(self) -> Columns:
        parts, start = {}, 1
        for part, width in self._viewer().architecture.parts.items():
            parts[part], start = slice(start, start + width), start + width
        return Columns(self.name, start, parts, {"time": 0})

    def check(self) -> None:
        self._viewer().weights.tensors()

    def extract(
        self, clips: Sequence[Clip], dataset: Dataset, cache: Cache, scheduler: Scheduler
    ) -> list[NetworkRows | InputError]:
        self.fps = dataset.fps
        extracted = extract_all(self._viewer(), _excerpts(clips, dataset, cache, scheduler), cache, scheduler)
        drop_bookmark()
        return extracted

    def faults(self, dataset: Dataset, cache: Cache, scheduler: Scheduler, *, decode: bool) -> list[str]:
        return footage_faults(dataset, cache, scheduler, decode=decode)

    def summary(self, clips: Sequence[NetworkRows]) -> str:
        return f"{len(clips):,} clips, {clips[0].count} frames of each through {self.weights}."

    def notes(self, clips: Sequence[NetworkRows]) -> list[str]:
        return [f"Pretrained network: {self.weights}"] if clips else []

    def inputs(
        self, clips: Sequence[Path], fps: float | None, boxes: Path | None, scheduler: Scheduler = ONE_CORE
    ) -> list[Callable[[], Recording]]:
        viewer, fps = self._viewer(), self.fps if fps is None else fps
        return [partial(ViewedRecording, viewer, Excerpt(clip, fps=fps)) for clip in clips]

    @property
    def default_fps(self) -> float | None:
        return self.fps

    def live(self, feed: Feed, boxes: Path | None) -> Recording:
        return ViewedRecording(self._viewer(), Excerpt(feed.path), feed.video)

    def people(
        self, clip: Path, tracks: Sequence[Track], fps: float | None, boxes: Path | None
    ) -> Generator[PersonRecording, None, None]:
        for track in tracks:
            viewed = ViewedPerson(self._viewer(), Excerpt(clip, fps=self.fps if fps is None else fps), track)
            yield PersonRecording(viewed, viewed.person)

    def scheduler_for_inputs(self, scheduler: Scheduler) -> Scheduler:
        """Only the main process uses the GPU."""
        return scheduler if device() == "cpu" else replace(scheduler, jobs=1)

    def warm_up(self) -> None:
        self._viewer().warm_up()

    def _viewer(self) -> Viewer:
        check_extra()
        settings = validated(NetworkSettings, self.section, self.name)
        self.weights = self.weights or pinned(settings)
        return Viewer(self.weights, self.weights.architecture(), settings.colour, settings.square)


def _excerpts(
    clips: Sequence[Clip], dataset: Dataset, cache: Cache, scheduler: Scheduler
) -> list[Excerpt | InputError]:
    return [
        clip if isinstance(clip, InputError) else Excerpt(clip.path, clip.start, clip.end, dataset.excerpt, dataset.fps)
        for clip in in_frames(clips, dataset.fps, cache, scheduler)
    ]
