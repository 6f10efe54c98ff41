"""What every source provides. A source gives timed rows, and an encoder turns any span of them into a vector."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

import numpy as np

from jsrda.datasets import Dataset
from jsrda.errors import InputError
from jsrda.features.columns import Columns
from jsrda.features.feed import Feed
from jsrda.features.inputs import clips_under
from jsrda.parallel.scheduler import ONE_CORE, Scheduler
from jsrda.records import Clip, Picture
from jsrda.store.cache import Cache
from jsrda.video.mot import Track

if TYPE_CHECKING:
    from jsrda.features.person_recording import PersonRecording

Value = TypeVar("Value")
Blocks = Iterable[np.ndarray]  # some rows, a few at a time; it can be read again and again


class ClipRows(ABC):
    """The rows of one clip of a dataset: a small handle, which a job can carry to another process."""

    key: str  # the same for the same rows
    count: int
    stretched: bool  # in time, to be long enough

    @abstractmethod
    def read(
        self, cache: Cache, use: Callable[[Iterator[np.ndarray]], Value], chosen: np.ndarray | None = None
    ) -> Value:
        """Give `use` the rows in blocks, or only the `chosen` ones (sorted). It may be called a second time."""


class Timeline:
    """The frames of new input to a model, which is read once. They are its own, from 0."""

    name: str
    fps: float = 0.0  # the usual rate
    times: Sequence[float] = (0.0,)  # when each frame that has been read starts; a list may grow, but is never replaced

    def progress(self) -> Iterator[int]:
        """Read to the end, saying again and again before which frame all rows are known."""
        raise NotImplementedError

    def forget_before(self, frame: int) -> None:
        """No further span will start earlier."""

    def seconds(self, first: int, last: int) -> tuple[float, float]:
        """When these frames start and end."""
        return 0.0, 0.0

    def check_window(self, frames: int, text: str) -> None:
        """Refuse a window of this many frames if it is too short to hold a row."""

    def close(self) -> None:
        """Let go of what it holds."""

    @property
    def damage(self) -> InputError | None:
        """Known once it has been read."""
        return None


class Recording(Timeline, ABC):
    """One source's rows of that input. A span without rows is None."""

    @abstractmethod
    def whole(self) -> Blocks | None:
        """Read to the end."""

    def span(self, first: int, last: int) -> Blocks | None:
        """The rows of frames that `progress` has passed."""
        raise NotImplementedError


class Source(ABC):
    """One kind of features. A model stores its source, with what that has learned about the cameras."""

    name: ClassVar[str]  # in configs, and of its columns
    quick: ClassVar[bool] = False  # extracting costs little more than reading, so `check` does it to find copies
    has_time: ClassVar[bool] = True
    reads_footage: ClassVar[bool] = False
    follows_people: ClassVar[bool] = False  # it has `people`
    step_stride: ClassVar[int] = 1  # for events: the number of steps that one window serves

    @property
    def step_window(self) -> float:
        """The seconds about a step that describe it."""
        return 1.2

    @property
    def encoders(self) -> tuple[str, ...] | None:
        """The names of those that suit its rows; none for ready-made vectors. None: the config's `encoder`."""
        return None

    @property
    @abstractmethod
    def columns(self) -> Columns: ...

    @abstractmethod
    def extract(
        self, clips: Sequence[Clip], dataset: Dataset, cache: Cache, scheduler: Scheduler
    ) -> Sequence[ClipRows | InputError]:
        """A clip that cannot be read gives its error, and the others go on."""

    def for_steps(self) -> Self:
        """Without what it has learned from labelled ranges, which may be tested people's."""
        return self

    def clarity(self, rows: np.ndarray) -> float:
        """How clearly a span shows somebody, for a source that has rows even for an empty room."""
        return 1.0

    def file_of(self, clip: Path) -> Path:
        """What it reads: the clip itself, or a file that belongs to it."""
        return clip

    def packed(self, rows: np.ndarray) -> np.ndarray:
        """(n, any width): a step's rows as the cache holds them."""
        return rows

    def unpacked(self, stored: np.ndarray) -> np.ndarray:
        return stored.astype(np.float32, copy=False)

    def check(self) -> None:  # noqa: B027
        """Refuse, before any source starts its work, if something that it needs is missing."""

    def faults(self, dataset: Dataset, cache: Cache, scheduler: Scheduler, *, decode: bool) -> list[str]:
        """Why clips cannot be read, found without extracting them. Without `decode`, only their beginnings count."""
        return []

    def summary(self, clips: Sequence[Any]) -> str:
        """A line on what `extract` gave."""
        return "This dataset holds features, so there is nothing to extract."

    def notes(self, clips: Sequence[Any]) -> list[str]:
        """What a reader of the results should know about the extracted clips."""
        return []

    def pictures(self, clips: Mapping[str, Any]) -> dict[str, Picture]:
        """For the report, by caption."""
        return {}

    def advice(self) -> str | None:
        """For whoever has just fitted a model."""
        return None

    def find(self, given: Any) -> Any:
        """The clips that a model is asked about. Where sources are fused, the first finds them for all."""
        return clips_under(given)

    def inputs(
        self, clips: Any, fps: float | None, boxes: Path | None, scheduler: Scheduler = ONE_CORE
    ) -> Sequence[Callable[[], Recording]]:
        """What `find` gave, each still to be opened, perhaps in another process. Each may use the scheduler."""
        raise NotImplementedError

    @property
    def default_fps(self) -> float | None:
        """The rate of new input that states none."""
        return None

    def live(self, feed: Feed, boxes: Path | None) -> Recording:
        """Input that is read once, in memory that does not grow. Of footage, only spans can be asked for."""
        raise NotImplementedError

    def people(
        self, clip: Path, tracks: Sequence[Track], fps: float | None, boxes: Path | None
    ) -> Generator["PersonRecording", None, None]:
        """A recording for each track, which can be read until the generator goes on or is closed."""
        raise NotImplementedError

    def scheduler_for_inputs(self, scheduler: Scheduler) -> Scheduler:
        """How those may be spread over processes."""
        return scheduler

    def check_window(self, frames: int | None, text: str) -> None:  # noqa: B027
        """Refuse, before any input is read, a window that could hold no row. `frames` is None for one in seconds."""

    def warm_up(self) -> None:  # noqa: B027
        """Compile its kernels, once for all workers."""


def least_clarity(of_actions: Sequence[float]) -> float:
    """A span that is fainter than every action, and far fainter than the usual one, shows nobody."""
    return min(0.85 * min(of_actions), 0.5 * float(np.median(of_actions)))
