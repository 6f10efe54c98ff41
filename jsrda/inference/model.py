"""A fitted method with all that it needs to label new input, in one file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

import jsrda.features.registry  # noqa: F401 (a file can name only the sources that are registered)
from jsrda import encoding, methods
from jsrda.encoding import Encoder, joined
from jsrda.errors import InputError
from jsrda.features.base import Blocks, Recording, Source
from jsrda.features.together import Together
from jsrda.inference.events import EventFinder
from jsrda.inference.windows import Window
from jsrda.methods import Method
from jsrda.parallel.relay import relay
from jsrda.parallel.scheduler import Scheduler
from jsrda.records import NO_MOTION, Label
from jsrda.store.own_files import MODEL_FILE
from jsrda.store.storage import Unreadable, new_stored, open_stored

KIND = "model"
_PARTS = ("task", "classes", "sources", "encoders", "width", "method", "events")  # of the file


@dataclass(frozen=True, eq=False)
class Model:
    task: str
    classes: tuple[str, ...]
    sources: tuple[Source, ...]
    encoders: tuple[Encoder, ...]  # the target view's; each knows its source by name
    width: int  # of the vectors that the method was fitted on
    method: Method
    events: EventFinder | None = None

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
        paths: str | Path | Iterable[str | Path] | np.ndarray,
        window: int | str | None = None,
        step: int | str | None = None,
        *,
        fps: float | None = None,
        boxes: str | Path | None = None,
        events: bool = False,
        threshold: float | None = None,
    ) -> list[Label]:
        """A label for each video, frame folder, or clip under a folder; with `window`, a timeline for each.

        `window` and `step` are frames, or seconds as in "2s". `fps` is the rate of footage that states none. `boxes`
        is a file of person boxes, or a folder with one named after each clip. A model that was fitted on vectors
        takes an array or files of them, and labels each row.

        With `events`, there is a label for each action that is found. `threshold` replaces the least score that the
        model chose for one.

        Raises InputError at the first unreadable clip. Its `labels` are the answers up to there, including those for
        what decodes of a damaged recording.
        """
        labels: list[Label] = []
        for answer in self.answers(paths, window, step, fps, boxes, Scheduler(1), events, threshold):
            if isinstance(answer, InputError):
                answer.labels = labels
                raise answer
            labels.append(answer)
        return labels

    def answers(
        self,
        paths: Any,
        window: int | str | None,
        step: int | str | None,
        fps: float | None,
        boxes: str | Path | None,
        scheduler: Scheduler,
        events: bool = False,
        threshold: float | None = None,
    ) -> Iterator[Label | InputError]:
        """`predict` on several cores: each answer as soon as it is due, going on past unreadable clips."""
        self._check_events(events, threshold, window)
        if span := Window.parse(window, step):
            for source in self.sources:
                source.check_window(int(span.length) if span.length.isdigit() else None, span.length)
        paths = [paths] if isinstance(paths, str | Path) else list(paths) if isinstance(paths, Iterator) else paths
        for source in self.sources:
            source.check()
            scheduler = source.scheduler_for_inputs(scheduler)
        clips = self.sources[0].find(paths)
        sources = [source.for_steps() if events else source for source in self.sources]
        by_source = [source.inputs(clips, fps, Path(boxes) if boxes else None) for source in sources]
        inputs = list(zip(*by_source, strict=True))
        return relay(scheduler, "predict", partial(self._labels, span, events, threshold), inputs, self._warm_up)

    def _check_events(self, events: bool, threshold: float | None, window: object) -> None:
        if events and not self.events:
            raise InputError("this model finds no events: fit it with --events")
        if events and window is not None:
            raise InputError("ask for events or for windows, not for both")
        if threshold is not None and not (events and 0 < threshold < 1):
            raise InputError("a threshold lies between 0 and 1, and is for events")

    def _labels(
        self, window: Window | None, events: bool, threshold: float | None, openers: Sequence[Callable[[], Recording]]
    ) -> Iterator[Label | InputError]:
        def label(first: int, last: int, blocks: list[Blocks | None]) -> Label:
            answer = self._classify(blocks) if any(blocks) else (NO_MOTION, 0.0)
            return Label(recording.name, *answer, first, last, recording.fps, *recording.seconds(first, last))

        try:
            with closing(Together(openers)) as recording:
                if events and self.events:
                    yield from self.events.events(recording, self.sources, threshold)
                elif window:
                    yield from (label(*frames, recording.span(*frames)) for frames in window.over(recording))
                else:
                    blocks = recording.whole()
                    yield label(0, len(recording.times) - 1, blocks)
            if recording.damage:
                yield recording.damage
        except InputError as error:
            yield error

    def _classify(self, blocks: list[Blocks | None]) -> tuple[str, float]:
        rows = {source.name: found or [] for source, found in zip(self.sources, blocks, strict=True)}
        vector = joined([each.encode(rows[each.columns_["name"]])[None] for each in self.encoders], self.width)
        numbers, scores = self.method.predict_with_score(vector)
        return self.classes[numbers[0]], float(scores[0])

    def _warm_up(self) -> None:
        for source in self.sources:
            source.warm_up()
        encoding.warm_up(map(type, self.encoders))
        methods.warm_up()
