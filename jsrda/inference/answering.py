"""A model's inputs → its answers, each as soon as it is due."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jsrda import encoding, methods
from jsrda.errors import InputError
from jsrda.features.base import Blocks, Recording
from jsrda.features.together import Together
from jsrda.inference.question import Question
from jsrda.parallel.relay import relay
from jsrda.parallel.scheduler import Scheduler
from jsrda.records import Label

if TYPE_CHECKING:
    from jsrda.inference.model import Model


def answers(model: "Model", paths: Any, question: Question, scheduler: Scheduler) -> Iterator[Label | InputError]:
    """On several cores, going on past unreadable clips."""
    model.check(question)
    if span := question.window:
        for source in model.sources:
            source.check_window(int(span.length) if span.length.isdigit() else None, span.length)
    paths = [paths] if isinstance(paths, str | Path) else list(paths) if isinstance(paths, Iterator) else paths
    for source in model.sources:
        source.check()
        scheduler = source.scheduler_for_inputs(scheduler)
    clips = model.sources[0].find(paths)
    sources = [source.for_steps() if question.events else source for source in model.sources]
    inputs = list(zip(*(source.inputs(clips, question.fps, question.boxes) for source in sources), strict=True))
    return relay(scheduler, "predict", partial(_labels, model, question), inputs, partial(warm_up, model))


def warm_up(model: "Model") -> None:
    for source in model.sources:
        source.warm_up()
    encoding.warm_up(map(type, model.encoders))
    methods.warm_up()


def _labels(
    model: "Model", question: Question, openers: Sequence[Callable[[], Recording]]
) -> Iterator[Label | InputError]:
    def label(first: int, last: int, blocks: list[Blocks | None]) -> Label:
        name, score, probabilities = model.verdict(blocks, question)
        timing = first, last, recording.fps, *recording.seconds(first, last)
        return Label(recording.name, name, score, *timing, probabilities=probabilities)

    try:
        with closing(Together(openers)) as recording:
            if question.events and model.events:
                yield from model.events.events(recording, model.sources, question.threshold)
            elif question.window:
                yield from (label(*frames, recording.span(*frames)) for frames in question.window.over(recording))
            else:
                blocks = recording.whole()
                yield label(0, len(recording.times) - 1, blocks)
        if recording.damage:
            yield recording.damage
    except InputError as error:
        yield error
