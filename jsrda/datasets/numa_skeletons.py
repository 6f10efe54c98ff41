"""Northwestern-UCLA's skeletons: a JSON or .npy file for each take and camera."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from jsrda.datasets.listing import Finder, Listing
from jsrda.datasets.numa import list_by_name
from jsrda.filenames import NUMA_SKELETON, companion, find_array_clips
from jsrda.records import Clip

SEQUENCE = re.compile(rf"(?:^|/){NUMA_SKELETON.pattern}$", re.IGNORECASE)
JOINTS = re.compile(rb'"skeletons"\s*:([^"}]*)')


def read_numa_skeletons(root: Path, _: Finder) -> Listing:
    listing = list_by_name(root, find_array_clips(root), (SEQUENCE,))
    copies = dict(_copies(listing.clips))
    listing.clips = [clip for clip in listing.clips if clip not in copies]
    listing.note(
        "Sequences left out, as they are copies of another camera's",
        sorted(f"{copy.name} of {original.name}" for copy, original in copies.items()),
    )
    return listing


def _copies(clips: Sequence[Clip]) -> Iterator[tuple[Clip, Clip]]:
    """Each sequence whose joints equal those of an earlier camera in its take, with that one."""
    takes = defaultdict(list)
    for clip in sorted(clips, key=lambda clip: clip.view):
        takes[clip.take].append(clip)
    for take in takes.values():
        first: dict[bytes, Clip] = {}
        for clip in take:
            if (joints := _joints(companion(clip.path, "skeleton"))) and first.setdefault(
                joints, clip
            ).view != clip.view:
                yield clip, first[joints]


def _joints(path: Path) -> bytes | None:
    """The joints as they are written: parsing all the numbers would take seconds. Damage is reported later."""
    try:
        if path.suffix.lower() == ".npy":
            return np.lib.format.open_memmap(path, mode="r").astype(np.float32).tobytes()
        found = JOINTS.search(path.read_bytes())
    except (OSError, ValueError):
        return None
    return found[1].translate(None, b" \t\r\n").rstrip(b",") if found else None
