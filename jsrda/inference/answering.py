"""A model's inputs → its answers, each as soon as it is due."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from jsrda import encoding, methods
from jsrda.errors import InputError
from jsrda.features.base import Blocks, Recording, Source
from jsrda.features.inputs import box_files
from jsrda.features.together import Together
from jsrda.inference.people import check_sources, labels_by_person
from jsrda.inference.question import Question
from jsrda.inference.streams import Stream, stream_or_clips
from jsrda.parallel.relay import relay
from jsrda.parallel.scheduler import ONE_CORE, Scheduler
from jsrda.records import Label

if TYPE_CHECKING:
    from jsrda.inference.model import Model


def answers(model: "Model", paths: Any, question: Question, scheduler: Scheduler) -> Iterator[Label | InputError]:
    """On several cores, going on past unreadable clips. `paths` may also be a pipe, or an iterator of frames."""
    model.check(question := replace(question, fps=model.fps) if question.fps is None else question)
    if span := question.window:
        for source in model.sources:
            source.check_window(int(span.length) if span.length.isdigit() else None, span.length)
    if question.tracks:
        check_sources(model.sources, question.tracks)
    for source in model.sources:
        source.check()
        scheduler = source.scheduler_for_inputs(scheduler)
    if isinstance(given := stream_or_clips(paths, model.sources, question.fps), Stream):
        # It is read in this process, and a progress bar would have nothing to count.
        return relay(ONE_CORE, "predict", partial(_stream_labels, model, question), [given], None)
    clips, sources = model.sources[0].find(given), _sources_for(model, question)
    if question.tracks:
        files = list(zip(clips, box_files(question.tracks, clips), box_files(question.boxes, clips), strict=True))
        by_person = partial(labels_by_person, sources, question, partial(_labels, model, question))
        return relay(scheduler, "predict", by_person, files, partial(warm_up, model))
    own = scheduler.for_each_of(len(clips) if sources[0].reads_footage else 1)
    inputs = list(zip(*(source.inputs(clips, question.fps, question.boxes, own) for source in sources), strict=True))
    return relay(scheduler, "predict", partial(_labels, model, question), inputs, partial(warm_up, model))


def warm_up(model: "Model") -> None:
    for source in model.sources:
        source.warm_up()
    encoding.warm_up(map(type, model.encoders))
    methods.warm_up()


def _sources_for(model: "Model", question: Question) -> list[Source]:
    return [source.for_steps() if question.events else source for source in model.sources]


def _stream_labels(model: "Model", question: Question, stream: Stream) -> Iterator[Label | InputError]:
    try:
        with ExitStack() as opened:
            if stream.is_footage and (question.tracks or not (question.events or question.window)):
                # No answer is due before its end, so it can be read just as a file is.
                name = str(path := opened.enter_context(stream.saved()))
                found = answers(model, [path], question, ONE_CORE)
            else:
                warm_up(model)
                name, feeds = str(stream.path), opened.enter_context(stream.feeds())
                pairs = zip(_sources_for(model, question), feeds, strict=True)
                openers = [partial(source.live, feed, question.boxes) for source, feed in pairs]
                found = _labels(model, question, openers, is_live=True)
            for each in found:
                if isinstance(each, Label):
                    yield replace(each, clip=str(stream.path))
                else:
                    yield InputError(str(each).replace(name, str(stream.path)))
    except InputError as error:
        yield error


def _labels(
    model: "Model", question: Question, openers: Sequence[Callable[[], Recording]], *, is_live: bool = False
) -> Iterator[Label | InputError]:
    def label(first: int, last: int, blocks: list[Blocks | None]) -> Label:
        name, score, probabilities = model.verdict(blocks, question)
        timing = first, last, recording.fps, *recording.seconds(first, last)
        return Label(recording.name, name, score, *timing, probabilities=probabilities)

    try:
        with closing(Together(openers)) as recording:
            if question.events and model.events:
                yield from model.events.events(recording, model.sources, question.threshold, eager=is_live)
            elif question.window:
                yield from (label(*frames, recording.span(*frames)) for frames in question.window.over(recording))
            else:
                blocks = recording.whole()
                yield label(0, len(recording.times) - 1, blocks)
        if recording.damage:
            yield recording.damage
    except InputError as error:
        yield error
