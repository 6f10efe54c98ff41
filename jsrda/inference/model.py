"""A fitted method with all that it needs to label new video, in one file."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from tempfile import SpooledTemporaryFile

import numpy as np

from jsrda import encoding, methods, trajectories
from jsrda.encoding import Encoder
from jsrda.errors import InputError
from jsrda.experiment.vectors import joined
from jsrda.features.trajectories.extraction import Extraction, Spool, box_files, clips_under, spool
from jsrda.features.trajectories.standard import Standard
from jsrda.features.trajectories.survey import survey
from jsrda.inference.windows import Window, windows
from jsrda.methods import Method
from jsrda.parallel.relay import relay
from jsrda.parallel.scheduler import Scheduler
from jsrda.records import NO_MOTION
from jsrda.store.own_files import MODEL_FILE
from jsrda.store.storage import Unreadable, reading, writing
from jsrda.trajectories import TrajectorySettings
from jsrda.video import Damaged

log = logging.getLogger(__name__)

KIND = "model"
_SPOOL_BYTES = 64 << 20  # a longer clip's rows wait on disk, and its frames are decoded again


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


@dataclass(frozen=True, eq=False)
class Model:
    task: str
    classes: tuple[str, ...]
    settings: TrajectorySettings
    encoders: tuple[Encoder, ...]  # the target view's
    width: int  # of the vectors that the method was fitted on
    method: Method
    standard: Standard | None = None  # None: the file does not tell, so footage keeps its rate and scale
    used_boxes: bool = False

    def save(self, path: str | Path) -> None:
        """Raises InputError rather than replace a file that is not a model."""
        plain = {"settings": self.settings.model_dump(), "standard": self.standard and vars(self.standard)}
        with writing(MODEL_FILE.check(Path(path)), KIND) as writer:
            writer.put_tree(vars(self) | plain | {"written_by": version("jsrda")})

    @classmethod
    def load(cls, path: str | Path) -> "Model":
        if not Path(path).is_file():
            raise InputError(f"{path}: no such model file")
        try:
            with reading(Path(path), KIND) as reader:
                tree = reader.get_tree()
        except Unreadable as cause:
            raise InputError(f"{path}: {cause}") from None
        return cls(
            tree["task"],
            (*tree["classes"],),
            TrajectorySettings(**tree["settings"]),
            (*tree["encoders"],),
            tree["width"],
            tree["method"],
            Standard(**tree["standard"]) if tree.get("standard") else None,
            tree.get("used_boxes", False),
        )

    def predict(
        self,
        paths: str | Path | Iterable[str | Path],
        window: int | str | None = None,
        step: int | str | None = None,
        *,
        fps: float | None = None,
        boxes: str | Path | None = None,
    ) -> list[Label]:
        """A label for each video, frame folder, or clip under a folder; with `window`, a timeline for each.

        `window` and `step` are frames, or seconds as in "2s". `fps` is the rate of footage that states none. `boxes`
        is a file of person boxes, or a folder with one named after each clip.

        Raises InputError at the first unreadable clip. Its `labels` are the answers up to there, including those for
        what decodes of a damaged recording.
        """
        span, labels = Window.parse(window, step), list[Label]()
        clips = self.extractions([paths] if isinstance(paths, str | Path) else paths, fps, boxes)
        for answer in self.predict_all(clips, span, Scheduler(1)):
            if isinstance(answer, InputError):
                answer.labels = labels
                raise answer
            labels.append(answer)
        return labels

    def extractions(self, paths: Iterable[str | Path], fps: float | None, boxes: str | Path | None) -> list[Extraction]:
        clips = clips_under(paths)
        files = box_files(Path(boxes) if boxes else None, clips)
        if self.used_boxes and not boxes and self.settings.camera != "fixed":
            log.warning("The model was fitted with person boxes. If the camera moves, give these clips' boxes too.")
        if fps is None and self.standard:
            fps = self.standard.fps
        return [
            Extraction(clip, self.settings, boxes=file, fps=fps, denoise=True)
            for clip, file in zip(clips, files, strict=True)
        ]

    def predict_all(
        self, clips: Sequence[Extraction], window: Window | None, scheduler: Scheduler
    ) -> Iterator[Label | InputError]:
        """Each answer as soon as it and the earlier ones are known, going on past unreadable clips."""
        return relay(scheduler, "predict", partial(_answers, self, window), clips, _warm_up)

    def _labels(self, extraction: Extraction, window: Window | None) -> Iterator[Label]:
        opened = extraction.open_video()
        if self.standard:
            opened.keep_bytes = _SPOOL_BYTES
            found = survey(extraction, opened, large_enough=self.standard.usual_movers[0])
            extraction = self.standard.applied(extraction, found, is_new=True)
        video = extraction.open(opened)

        def label(first: int, last: int, blocks: Iterable[np.ndarray] | None) -> Label:
            answer = self._classify(blocks) if blocks and video.moves(first, last) else (NO_MOTION, 0.0)
            return Label(str(extraction.path), *answer, first, last, video.video.fps, *video.seconds(first, last))

        if window:
            for first, last, rows in windows(extraction, video, window):
                yield label(first, last, [rows] if len(rows) else None)
        else:
            with SpooledTemporaryFile(_SPOOL_BYTES) as file:
                with suppress(Damaged):
                    spool(extraction, video, file)
                yield label(0, len(video.times) - 1, Spool(file, video.tracked_count) if file.tell() else None)
        if video.damage:
            raise video.damage

    def _classify(self, blocks: Iterable[np.ndarray]) -> tuple[str, float]:
        vector = joined([encoder.encode(blocks)[None] for encoder in self.encoders], self.width)
        numbers, scores = self.method.predict_with_score(vector)
        return self.classes[numbers[0]], float(scores[0])


def _answers(model: Model, window: Window | None, clip: Extraction) -> Iterator[Label | InputError]:
    try:
        yield from model._labels(clip, window)
    except InputError as error:
        yield error


def _warm_up() -> None:
    for package in (trajectories, encoding, methods):
        package.warm_up()
