"""A fitted method with all that it needs to label new input, in one file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

import jsrda.features.registry  # noqa: F401 (a file can name only the sources that are registered)
from jsrda.encoding import Encoder, joined
from jsrda.errors import InputError
from jsrda.features.base import Blocks, Source
from jsrda.inference.answering import answers
from jsrda.inference.calibration import Calibration
from jsrda.inference.events import EventFinder
from jsrda.inference.question import Question
from jsrda.inference.windows import Window
from jsrda.methods import Method
from jsrda.parallel.scheduler import ONE_CORE, Scheduler
from jsrda.records import NO_MOTION, UNKNOWN, Label
from jsrda.store.own_files import MODEL_FILE
from jsrda.store.storage import Unreadable, new_stored, open_stored

KIND = "model"
_PARTS = ("task", "classes", "sources", "encoders", "width", "method", "events", "calibration", "fps")  # of the file


@dataclass(frozen=True, eq=False)
class Model:
    task: str
    classes: tuple[str, ...]
    sources: tuple[Source, ...]
    encoders: tuple[Encoder, ...]  # the target view's; each knows its source by name
    width: int  # of the vectors that the method was fitted on
    method: Method
    events: EventFinder | None = None
    calibration: Calibration | None = None
    fps: float | None = None  # of the camera that it was adapted to, if that states none

    def save(self, path: str | Path) -> None:
        """Raises InputError rather than replace a file that is not a model."""
        with new_stored(MODEL_FILE.check(Path(path)), KIND) as writer:
            writer.put_tree({part: getattr(self, part) for part in _PARTS} | {"written_by": version("jsrda")})

    @classmethod
    def load(cls, path: str | Path) -> "Model":
        if not Path(path).is_file():
            raise InputError(f"{path}: no such model file")
        try:
            with open_stored(Path(path), KIND) as reader:
                tree = reader.get_tree()
        except Unreadable as cause:
            raise InputError(f"{path}: {cause}") from None
        parts: list[Any] = [tuple(tree[part]) if isinstance(tree[part], list) else tree[part] for part in _PARTS]
        return cls(*parts)

    def predict(
        self,
        paths: Any,
        window: int | str | None = None,
        step: int | str | None = None,
        *,
        fps: float | None = None,
        boxes: str | Path | None = None,
        events: bool = False,
        threshold: float | None = None,
        all_scores: bool = False,
        unknown: bool = False,
        tracks: str | Path | None = None,
        jobs: int | None = 1,
    ) -> list[Label]:
        """A label for each video, frame folder, or clip under a folder; with `window`, a timeline for each.

        `window` and `step` are frames, or seconds as in "2s". `fps` is the rate of footage that states none. `boxes`
        is a file of person boxes, or a folder with one named after each clip. A model that was fitted on vectors
        takes an array or files of them, and labels each row.

        `paths` may instead be one stream: "-" for standard input, a named pipe, an open file, or an iterator of
        frames (grey or BGR arrays) or of (frame, seconds). For `skeleton` and `arrays`, a frame is its row of numbers.

        With `events`, there is a label for each action that is found. `threshold` replaces the least score that the
        model chose for one. `all_scores` adds each class's probability, and `unknown` allows that answer. With
        `tracks`, a MOT file or a folder with one for each clip, each person gets answers of their own.

        `jobs` processes share the clips, or the stretches of a long one; None uses all cores. The labels are the same.

        Raises InputError at the first unreadable clip. Its `labels` are the answers up to there, including those for
        what decodes of a damaged recording.
        """
        files = (Path(path) if path else None for path in (boxes, tracks))
        question = Question(Window.parse(window, step), events, threshold, all_scores, unknown, fps, *files)
        labels: list[Label] = []
        try:
            labels.extend(self._labels(paths, question, Scheduler(jobs)))
        except InputError as error:
            error.labels = labels
            raise
        return labels

    def stream(
        self,
        paths: Any,
        window: int | str | None = None,
        step: int | str | None = None,
        *,
        fps: float | None = None,
        boxes: str | Path | None = None,
        events: bool = False,
        threshold: float | None = None,
        all_scores: bool = False,
        unknown: bool = False,
        tracks: str | Path | None = None,
    ) -> Iterator[Label]:
        """The labels of `predict`, each as soon as it is known. The input is read only as they are asked for."""
        files = (Path(path) if path else None for path in (boxes, tracks))
        question = Question(Window.parse(window, step), events, threshold, all_scores, unknown, fps, *files)
        yield from self._labels(paths, question, ONE_CORE)  # workers would outlive a caller who stops asking

    def _labels(self, paths: Any, question: Question, scheduler: Scheduler) -> Iterator[Label]:
        for answer in answers(self, paths, question, scheduler):
            if isinstance(answer, InputError):
                raise answer
            yield answer

    def check(self, question: Question) -> None:
        """Refuse what it has not learned to answer."""
        if question.events and not self.events:
            raise InputError("this model finds no events: fit it with --events")
        if (question.all_scores or question.unknown) and not self.calibration:
            raise InputError(
                "this model has no probabilities: fit it again, on two takes or more of at least two classes"
            )

    def vector(self, blocks: Sequence[Blocks | None]) -> np.ndarray:
        """(1, width), from each source's rows of a span."""
        rows = {source.name: found or [] for source, found in zip(self.sources, blocks, strict=True)}
        return joined([each.encode(rows[each.columns_["name"]])[None] for each in self.encoders], self.width)

    def verdict(
        self, blocks: Sequence[Blocks | None], question: Question
    ) -> tuple[str, float, dict[str, float] | None]:
        """A span's label and score, and the probabilities if they are asked for and anything moves."""
        if not any(blocks):
            return NO_MOTION, 0.0, None
        numbers, scores = self.method.predict_with_score(vector := self.vector(blocks))
        label, score = self.classes[numbers[0]], float(scores[0])
        if not (self.calibration and (question.all_scores or question.unknown)):
            return label, score, None
        probabilities, is_unlike = self.calibration.judge(self.method, vector)
        by_class = dict(zip(self.classes, probabilities.tolist(), strict=True)) if question.all_scores else None
        return UNKNOWN if question.unknown and is_unlike else label, score, by_class
