"""The plain types that pass between packages."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    import numpy as np

NO_MOTION = "no-motion"
UNKNOWN = "unknown"

Footage = Literal["real", "rendered", "synthetic", "features"]
Side = Literal["train", "test"]
Input = Literal["real", "noise"]
Picture = tuple["np.ndarray", "np.ndarray"]  # a grey frame, and the tracks (n, points, 2) to draw over it


@dataclass(frozen=True)
class Clip:
    """One take as one camera saw it."""

    name: str  # unique in the dataset, and the same wherever the dataset is moved
    path: Path  # a video file, a frame folder, or the features file
    label: str | None  # None: unlabelled
    view: str
    take: str  # unique in the dataset; clips of one performance share it
    actor: str | None = None
    start: int | None = None  # first and last frame, counted from 0, both included
    end: int | None = None
    boxes: Path | None = None  # person boxes
    row: int | None = None  # row of Dataset.features
    start_seconds: float | None = None  # from the file's first frame, the end excluded; never set beside start or end
    end_seconds: float | None = None
    group: str | None = None  # the video that it was cut from, where its name tells
    splits: tuple[tuple[str, Side], ...] = ()  # each fixed split that uses the clip, by name, with the clip's side


@dataclass(frozen=True)
class Task:
    """Which views teach, and which view is asked about."""

    sources: tuple[str, ...]
    target: str

    @property
    def is_single(self) -> bool:
        return self.sources == (self.target,)

    @property
    def views(self) -> tuple[str, ...]:
        return self.sources if self.is_single else (*self.sources, self.target)

    def view_of(self, clip: Clip) -> str:
        return self.target if self.is_single else clip.view

    def is_source(self, clip: Clip) -> bool:
        return self.view_of(clip) in self.sources

    def is_target(self, clip: Clip) -> bool:
        return self.view_of(clip) == self.target

    def __str__(self) -> str:
        return "single" if self.is_single else f"{'+'.join(self.sources)}->{self.target}"


@dataclass(frozen=True)
class Label:
    """The answer for a clip, or for one window of it. Frames are the file's own, from 0, and `end` is included."""

    clip: str
    label: str
    score: float
    start: int
    end: int
    fps: float  # the usual rate; where it varies, only the seconds below tell the time
    start_seconds: float
    end_seconds: float  # when the last frame ends
    person: int | None = None  # their number in the file of tracks
    probabilities: dict[str, float] | None = field(default=None, hash=False)  # by class


@dataclass(frozen=True)
class Prediction:
    fold: str
    clip: str
    actor: str | None
    label: str
    predicted: str  # a class, or NO_MOTION
    held_out: str | None = None  # the class that this fold's pairs lack
    repeat: str | None = None  # folds of one repeat are scored together: a split, or the actor removed
    score: float | None = None  # the method's confidence, if it gives one
    group: str | None = None  # the video that the clip was cut from


@dataclass(frozen=True)
class UntrainedClass:
    """A class that a fold had no clip to train on, and so never predicts."""

    fold: str
    label: str
    lost_to_copies: bool  # it had some, but they were copies of test clips


@dataclass(frozen=True)
class Overlap:
    """Of the actors, groups or takes that a fixed split tests, how many it also trains on."""

    fold: str
    unit: str  # "actor", "group" or "take"
    shared: int
    tested: int


@dataclass(frozen=True)
class Outcome:
    """One method on one task, under one protocol."""

    method: str
    protocol: str
    sources: tuple[str, ...]  # ("all",) with target "all" for the task `single`
    target: str
    input: Input
    predictions: tuple[Prediction, ...] = ()
    skipped: str | None = None  # the reason why there are no predictions
    takes_left_out: int = 0  # takes that some view of the task lacks
    used_queries: bool = False  # the method learned from the unlabelled queries together
    untrained: tuple[UntrainedClass, ...] = ()
    overlaps: tuple[Overlap, ...] = ()

    @property
    def task(self) -> Task:
        return Task(self.sources, self.target)


@dataclass(frozen=True)
class SearchedRecording:
    """A test recording's true and found events. A true event's score is 1."""

    name: str
    fold: str  # the people who were left out with it
    seconds: float
    true: tuple[Label, ...]
    found: tuple[Label, ...]


@dataclass(frozen=True)
class EventOutcome:
    """The event detector on one task."""

    protocol: str
    sources: tuple[str, ...]
    target: str
    recordings: tuple[SearchedRecording, ...] = ()
    thresholds: dict[str, float] = field(default_factory=dict)  # by fold, each chosen from its training data
    skipped: str | None = None

    @property
    def task(self) -> Task:
        return Task(self.sources, self.target)


@dataclass(frozen=True)
class Sweep:
    """A grid over one or more config keys."""

    keys: tuple[str, ...]
    points: tuple[tuple[tuple[str, ...], tuple[Outcome, ...]], ...]  # (one value per key, as typed; its outcomes)


@dataclass(frozen=True)
class Quoted:
    """A figure from a paper."""

    method: str
    setting: str
    value: str
    source: str


@dataclass(frozen=True)
class Study:
    """Everything that one report shows."""

    dataset: str
    footage: Footage
    clip_count: int
    outcomes: tuple[Outcome, ...]
    sweeps: tuple[Sweep, ...] = ()
    title: str = ""
    quoted: tuple[Quoted, ...] = ()
    notes: tuple[str, ...] = ()
    failed: dict[str, str] = field(default_factory=dict)  # clip -> cause; these are missing from every table
    motionless: tuple[str, ...] = ()  # clips in which the source found nothing, such as no trajectories
    stretched: tuple[str, ...] = ()  # clips stretched in time to reach 16 frames
    pictures: dict[str, Picture] = field(default_factory=dict)  # by caption
    config: str = ""  # resolved, as YAML
    versions: dict[str, str] = field(default_factory=dict)
    features: tuple[str, ...] = ()  # the sources' names
    events: tuple[EventOutcome, ...] = ()
