"""Answers for each person of a file of tracks."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from jsrda.errors import InputError
from jsrda.features.base import Recording, Source
from jsrda.features.person_recording import PastTheEnd
from jsrda.inference.question import Question
from jsrda.records import Label
from jsrda.video import open_video
from jsrda.video.mot import Track, read_tracks

Answer = Callable[[Sequence[Callable[[], Recording]]], Iterator[Label | InputError]]

_SPARE_FRAMES = 3  # decoders may count a file's frames a little differently


def check_sources(sources: Sequence[Source], tracks: Path) -> None:
    if not tracks.exists():
        raise InputError(f"{tracks}: no such file or folder of tracks")
    for source in sources:
        if not source.follows_people:
            raise InputError(f"{tracks}: boxes cannot tell people apart in `{source.name}`, which this model reads")


def labels_by_person(
    sources: Sequence[Source], question: Question, answer: Answer, files: tuple[Path, Path, Path | None]
) -> Iterator[Label | InputError]:
    """Person by person. `files` are a clip, its tracks and its boxes; `answer` answers one recording."""
    clip, path, boxes = files
    damage = overrun = None
    try:
        tracks = _in_the_picture(read_tracks(path), path, clip)
        with ExitStack() as opened:
            people = [opened.enter_context(closing(each.people(clip, tracks, question.fps, boxes))) for each in sources]
            for track, *recordings in zip(tracks, *people, strict=False):
                lead = recordings[0]
                for each in answer([partial(recordings.__getitem__, n) for n in range(len(recordings))]):
                    if isinstance(each, InputError):
                        damage = damage or (None if isinstance(each, PastTheEnd) else each)
                    elif lead.is_there(each.start, each.end):
                        start, end = lead.in_file(each.start, each.end)
                        since, until = (round(lead.origin + time, 9) for time in (each.start_seconds, each.end_seconds))
                        yield replace(
                            each, start=start, end=end, start_seconds=since, end_seconds=until, person=track.person
                        )
                if track.frames[-1] >= (count := len(lead.file.times)) + _SPARE_FRAMES:
                    overrun = InputError(f"{path}: its boxes go on past the {count} frames of {clip}")
    except InputError as error:
        damage = error
    if fault := damage or overrun:
        yield fault


def _in_the_picture(tracks: list[Track], path: Path, clip: Path) -> list[Track]:
    """Without the boxes that lie wholly outside it, as a tracker's guesses about somebody who has left do."""
    height, width = next(open_video(clip).pictures()).pixels.shape[:2]
    kept = []
    for track in tracks:
        inside = (track.boxes[:, 2:] > 0).all(axis=1) & (track.boxes[:, :2] < [width, height]).all(axis=1)
        kept += [track._replace(frames=track.frames[inside], boxes=track.boxes[inside])] if inside.any() else []
    if 2 * sum(len(track.frames) for track in kept) < sum(len(track.frames) for track in tracks):
        raise InputError(
            f"{path}: most boxes lie outside the {width}×{height} pixels of {clip}; give them at that size"
        )
    return kept
