"""The file that `jsrda show --model` writes."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from jsrda.outputs import OutputKind
from jsrda.records import Label
from jsrda.report.drawing import png_bytes
from jsrda.report.event_overview import draw_overview
from jsrda.report.event_video import draw_events
from jsrda.report.footage import Footage
from jsrda.report.own_drawings import EVENTS_COMMENT, EVENTS_MARK, is_own_event_video, is_own_overview
from jsrda.report.people import People
from jsrda.report.pictures import check_other_than
from jsrda.report.png import marked
from jsrda.report.storyline import Answers, Storyline
from jsrda.video.mot import Track
from jsrda.video.writer import check_format, write_video

_OVERVIEW = OutputKind("an overview of events", is_own_overview)
_VIDEO = OutputKind("a video of events", is_own_event_video)


def check_output(footage: Footage, out: Path) -> Path:
    """Refuse what could not be written, before the model's work. Returns the file to write: a link's target."""
    check_other_than(footage.path, out)
    if _is_picture(out):
        return _OVERVIEW.check(out)
    target = _VIDEO.check(out)
    check_format(target, footage.fps)
    return target


def show_answers(
    footage: Footage,
    labels: Sequence[Label],
    answers: Answers,
    classes: Sequence[str],
    out: Path,
    tracks: Sequence[Track] = (),
) -> None:
    """Write a .png overview, or a video in the format of the suffix. `classes`, the model's, set the colours."""
    target = check_output(footage, out)
    story = Storyline(labels, answers, classes, footage.times())
    people = People(tracks, story.times) if tracks else None
    if _is_picture(out):
        with _OVERVIEW.replacing(out) as new:
            overview = draw_overview(footage.frames(), story, people, footage.path.absolute().name)
            new.write_bytes(marked(png_bytes(overview), EVENTS_MARK))
        return

    def frames() -> Iterator[np.ndarray]:
        own = footage.frames()
        yield from draw_events(own, story, people)
        next(own, None)  # to their end, where damage is named
        _VIDEO.check(out)  # a file may have appeared in the meantime

    write_video(target, frames(), footage.fps, times=story.times, comment=EVENTS_COMMENT)


def _is_picture(out: Path) -> bool:
    return out.suffix.lower() == ".png"
