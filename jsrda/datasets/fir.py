"""Nagoya's far-infrared dataset: continuous sensor logs, and for each day a file of the actions in them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from jsrda.datasets.listing import ONE_VIEW, Finder, Listing, files_under, merge_letter_case, tidy
from jsrda.datasets.ranges import RangeColumns
from jsrda.datasets.spreadsheet import Spreadsheet
from jsrda.errors import InputError
from jsrda.filenames import clip_stem
from jsrda.records import Clip

RECORDING = re.compile(r"(?:^|/)\d{8}_p\d+_[a-z]+\d+$", re.IGNORECASE)
RECORDING_CELL = re.compile(r"\d{8}_p\d+_", re.IGNORECASE)
ANNOTATION = re.compile(r"annotation_\d{8}_human\.csv", re.IGNORECASE)
COLUMNS = ("file", "first", "last", "action", "person")
# Both ends are included: 138 actions start one frame after another's last, and none starts on it.
_RANGES = RangeColumns(("start", "end"), decimal_comma=False)


def read_fir(root: Path, _: Finder) -> Listing:
    tables = list(files_under(root, (".csv",)))
    logs = {path.stem.lower(): path for path in tables if RECORDING.search(path.stem)}
    annotations = [path for path in tables if ANNOTATION.fullmatch(path.name)]
    if logs and not annotations:
        raise InputError(f"{root}: FIR's logs need their annotations, such as annotation/annotation_20170203_human.csv")
    listing = Listing()
    clips: dict[str, Clip] = {}
    annotated, repeated = set(), []
    for path in annotations:
        for line, recording, clip in _actions(path, logs):
            annotated.add(recording)
            if clip is None:
                continue
            if (first := clips.setdefault(clip.name, clip)) != clip:
                raise InputError(f"{path}, line {line}: {clip.name} is {first.label} by {first.actor} on another line")
            if first is not clip:
                repeated.append(f"{path.name}, line {line}")
    listing.clips = list(clips.values())
    listing.note("Annotations left out, as they repeat another", repeated)
    listing.note("Annotated recordings that are missing", sorted(annotated - logs.keys()))
    listing.note("Recordings without annotations", sorted(logs.keys() - annotated))
    listing.note("Actions that overlap the one before", list(_overlapping(listing.clips)))
    merge_letter_case(listing)
    return listing


def _actions(path: Path, logs: dict[str, Path]) -> Iterator[tuple[int, str, Clip | None]]:
    """Each row's line and recording, and its clip if the recording is there."""
    for line, row in Spreadsheet(path, COLUMNS, (), first_cell=RECORDING_CELL).rows():
        if not (RECORDING_CELL.search(row["file"]) or row.get("action") or row.get("person")):
            continue  # a total or a footnote
        try:
            if empty := [column for column in COLUMNS if not row.get(column)]:
                raise InputError(f"'{empty[0]}' is empty; a row is {','.join(COLUMNS)}")
            span = _RANGES.read({"start": row["first"], "end": row["last"]})
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
        recording = clip_stem(Path(row["file"].replace("\\", "/"))).lower()
        name, label, actor = recording + span.suffix(), tidy(row["action"]), tidy(row["person"])
        log = logs.get(recording)
        clip = Clip(name, log, label, ONE_VIEW, name, actor, span.start, span.end, group=recording) if log else None
        yield line, recording, clip


def _overlapping(clips: list[Clip]) -> Iterator[str]:
    recordings = defaultdict(list)
    for clip in clips:
        recordings[clip.path].append((clip.start or 0, clip.end or 0, clip.name))
    for spans in recordings.values():
        yield from (name for (_, end, _), (start, _, name) in pairwise(sorted(spans)) if start <= end)
