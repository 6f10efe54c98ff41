"""IXMAS: EPFL's cropped clips, or INRIA's whole recordings with a label for every frame."""

import os
import re
from itertools import groupby
from pathlib import Path

from jsrda.datasets.listing import Finder, Listing, without_suffix
from jsrda.errors import InputError
from jsrda.filenames import frame_files
from jsrda.records import Clip

ACTIONS = {
    1: "check-watch",
    2: "cross-arms",
    3: "scratch-head",
    4: "sit-down",
    5: "get-up",
    6: "turn-around",
    7: "walk",
    8: "wave",
    9: "punch",
    10: "kick",
    11: "point",
    12: "pick-up",
}
CROP = re.compile(r"(?:^|/)([a-z]+\d)_(\d\d)_[a-z-]+_(cam\d)_frames_\d+_\d+$", re.IGNORECASE)
RECORDING = re.compile(r"(?:^|/)([a-z]+\d)_png/(cam\d)$", re.IGNORECASE)
MAX_LABEL_BYTES = 1 << 20  # real files have about 3 kB


def read_ixmas(root: Path, find: Finder) -> Listing:
    listing = Listing()
    recordings, unmatched = [], []
    for path in find(root):
        if (crop := CROP.search(without_suffix(path))) and int(crop[2]) in ACTIONS:
            listing.clips.append(_clip(path, crop[1].lower(), int(crop[2]), crop[3].lower()))
        elif recording := RECORDING.search(path.as_posix()):
            recordings.append((path, recording[1].lower(), recording[2].lower()))
        else:
            unmatched.append(path)
    if recordings:
        _cut_recordings(listing, recordings, root)
    listing.note_unmatched("IXMAS's names", unmatched, root)
    return listing


def action_spans(path: Path) -> dict[int, tuple[int, int]]:
    """The first and last frame of each action's longest run, from a file with one label per frame."""
    if path.stat().st_size > MAX_LABEL_BYTES:
        raise InputError(f"{path}: too large for an IXMAS label file")
    try:
        labels = [int(word) for word in path.read_text(encoding="utf-8-sig").split()]
    except ValueError:
        raise InputError(f"{path}: an IXMAS label file holds one whole number per line") from None
    spans: dict[int, tuple[int, int]] = {}
    start = 0
    for action, run in groupby(labels):
        end = start + len(list(run)) - 1
        if action in ACTIONS and (action not in spans or end - start > spans[action][1] - spans[action][0]):
            spans[action] = (start, end)
        start = end + 1
    return spans


def _clip(path: Path, session: str, action: int, view: str, start: int | None = None, end: int | None = None) -> Clip:
    take = f"{session}_{ACTIONS[action]}"
    return Clip(f"{take}_{view}", path, ACTIONS[action], view, take, actor=session[:-1], start=start, end=end)


def _cut_recordings(listing: Listing, recordings: list[tuple[Path, str, str]], root: Path) -> None:
    label_files = {
        name.lower().removesuffix("_truth.txt"): Path(folder, name)
        for folder, _, names in sorted(os.walk(root))
        for name in names
        if name.lower().endswith("_truth.txt")
    }
    unlabelled = sorted({f"{session}_truth.txt" for _, session, _ in recordings if session not in label_files})
    if not any(session in label_files for _, session, _ in recordings):
        raise InputError(f"{root}: IXMAS frames need their label files in the same folder, such as {unlabelled[0]}")
    incomplete = []
    for path, session, view in recordings:
        if session not in label_files:
            continue
        # Labels refer to the numbers in the file names, which a lost frame would shift against the positions.
        positions = _frame_positions(path)
        for action, (start, end) in action_spans(label_files[session]).items():
            clip = _clip(path, session, action, view, positions.get(start), positions.get(end))
            if all(number in positions for number in range(start, end + 1)):
                listing.clips.append(clip)
            else:
                incomplete.append(clip.name)
    listing.note("Recordings left out for want of their label file", unlabelled)
    listing.note("Clips left out, as some of their frames are missing", incomplete)


def _frame_positions(folder: Path) -> dict[int, int]:
    return {int(re.findall(r"[0-9]+", frame.stem)[-1]): at for at, frame in enumerate(frame_files(folder))}
