"""What a report is made from: predictions joined with their labels, and the circumstances of the run."""

from dataclasses import dataclass, field
from typing import Literal

NO_MOTION = "no-motion"


@dataclass(frozen=True)
class Prediction:
    fold: str
    clip: str
    actor: str | None
    label: str
    predicted: str  # a class, or NO_MOTION
    held_out: str | None = None  # the class that this fold's pairs lack
    repeat: str | None = None  # folds of one repeat are scored together: a random split, or the actor removed


@dataclass(frozen=True)
class UntrainedClass:
    """A class that a fold had no clip to train on, and so never predicts."""

    fold: str
    label: str
    lost_to_copies: bool  # it had some, but they were copies of test clips


@dataclass(frozen=True)
class Outcome:
    """One method on one task, under one protocol."""

    method: str
    protocol: str
    sources: tuple[str, ...]  # ("all",) with target "all" for the task `single`
    target: str
    input: Literal["real", "noise"]
    predictions: tuple[Prediction, ...] = ()
    skipped: str | None = None  # the reason why there are no predictions
    takes_left_out: int = 0  # takes that some view of the task lacks
    used_queries: bool = False  # the method learned from the unlabelled queries together
    untrained: tuple[UntrainedClass, ...] = ()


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
    footage: Literal["real", "rendered", "synthetic", "features"]
    clip_count: int
    outcomes: tuple[Outcome, ...]
    sweeps: tuple[Sweep, ...] = ()
    title: str = ""
    quoted: tuple[Quoted, ...] = ()
    notes: tuple[str, ...] = ()
    failed: dict[str, str] = field(default_factory=dict)  # clip -> cause; these are missing from every table
    motionless: tuple[str, ...] = ()  # clips without trajectories
    stretched: tuple[str, ...] = ()  # clips stretched in time to reach 16 frames
    pictures: dict[str, bytes] = field(default_factory=dict)  # caption -> PNG
    config: str = ""  # resolved, as YAML
    versions: dict[str, str] = field(default_factory=dict)
