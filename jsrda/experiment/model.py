"""A fitted method with all that it needs to label new video, in one file."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from tempfile import SpooledTemporaryFile

import numpy as np

from jsrda import encoding, methods, trajectories
from jsrda.encoding import Encoder
from jsrda.errors import InputError
from jsrda.experiment.extraction import Extraction, Spool, clips_under, spool
from jsrda.experiment.own_hdf5 import MODEL_FILE
from jsrda.experiment.scheduler import Scheduler, on_one_thread
from jsrda.experiment.storage import Unreadable, reading, writing
from jsrda.experiment.vectors import ENCODER_CLASSES, joined
from jsrda.experiment.windows import Window, windows
from jsrda.methods import Estimator, Method
from jsrda.report.records import NO_MOTION
from jsrda.trajectories import TrajectorySettings

KIND = "model"
_SPOOL_BYTES = 64 << 20  # a longer clip's rows wait on disk


@dataclass(frozen=True)
class Label:
    """The answer for a clip, or for one window of it. Frames count from 0, and `end` is included."""

    clip: str
    label: str
    score: float
    start: int
    end: int
    fps: float


@dataclass(frozen=True, eq=False)
class Model:
    task: str
    classes: tuple[str, ...]
    settings: TrajectorySettings
    encoders: tuple[Encoder, ...]  # the target view's
    width: int  # of the vectors that the method was fitted on
    method: Method

    def save(self, path: str | Path) -> None:
        """Raises InputError rather than replace a file that is not a model."""
        with writing(MODEL_FILE.check(Path(path)), KIND) as writer:
            writer.put_tree(vars(self) | {"settings": self.settings.model_dump(), "written_by": version("jsrda")})

    @classmethod
    def load(cls, path: str | Path) -> "Model":
        if not Path(path).is_file():
            raise InputError(f"{path}: no such model file")
        try:
            with reading(Path(path), KIND) as reader:
                tree = reader.get_tree(ENCODER_CLASSES | {kind.__name__: kind for kind in _subclasses(Estimator)})
        except Unreadable as cause:
            raise InputError(f"{path}: {cause}") from None
        settings = TrajectorySettings(**tree["settings"])
        return cls(tree["task"], (*tree["classes"],), settings, (*tree["encoders"],), tree["width"], tree["method"])

    def predict(
        self, paths: str | Path | Iterable[str | Path], window: int | str | None = None, step: int | str | None = None
    ) -> list[Label]:
        """A label for each video, frame folder, or clip under a folder; with `window`, a timeline for each.

        `window` and `step` are frames, or seconds as in "2s". Raises InputError at the first unreadable clip.
        """
        span = Window.parse(window, step)
        clips = clips_under([paths] if isinstance(paths, str | Path) else paths)
        return [label for clip in clips for label in on_one_thread(self._labels, clip, span)]

    def predict_all(
        self, clips: Sequence[Path], window: Window | None, scheduler: Scheduler
    ) -> Iterator[list[Label] | InputError]:
        """The same on several cores, going on past unreadable clips."""
        return scheduler.stream("predict", partial(_labels_or_error, self, window), clips, _warm_up)

    def _labels(self, clip: Path, window: Window | None) -> list[Label]:
        extraction = Extraction(clip, self.settings)
        if window is None:
            with SpooledTemporaryFile(_SPOOL_BYTES) as file:
                video = spool(extraction, file)
                label, score = self._classify(Spool(file, video.frame_count)) if file.tell() else (NO_MOTION, 0.0)
            return [Label(str(clip), label, score, 0, video.frame_count - 1, video.fps)]
        video = extraction.open()
        return [
            Label(str(clip), *(self._classify([rows]) if len(rows) else (NO_MOTION, 0.0)), start, end, video.fps)
            for start, end, rows in windows(extraction, video, window)
        ]

    def _classify(self, blocks: Iterable[np.ndarray]) -> tuple[str, float]:
        vector = joined([encoder.encode(blocks)[None] for encoder in self.encoders], self.width)
        numbers, scores = self.method.predict_with_score(vector)
        return self.classes[numbers[0]], float(scores[0])


def _labels_or_error(model: Model, window: Window | None, clip: Path) -> list[Label] | InputError:
    try:
        return model._labels(clip, window)
    except InputError as error:
        return error


def _warm_up() -> None:
    for package in (trajectories, encoding, methods):
        package.warm_up()


def _subclasses(kind: type) -> Iterator[type]:
    subclasses: list[type] = kind.__subclasses__()
    for subclass in subclasses:
        if subclass.__module__.startswith("jsrda."):
            yield subclass
        yield from _subclasses(subclass)
