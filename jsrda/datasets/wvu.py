"""WVU. Its layout on disk is not confirmed, so it is read by a pattern that the user can change."""

import re
from dataclasses import replace
from pathlib import Path

from jsrda.datasets.folders import dataset_folder, read_folders
from jsrda.datasets.listing import Finder, Listing, spelled_as
from jsrda.datasets.published import PUBLISHED

NUMBERED_VIEW = re.compile(r"(?:camera|cam|view|c|v)?[ _-]?(\d+)", re.IGNORECASE)


def read_wvu(root: Path, find: Finder, pattern: str = "{label}/{take}/{view}") -> Listing:
    listing = read_folders(dataset_folder(root, "wvu"), find, pattern)
    numbers = {clip.view: int(found[1]) for clip in listing.clips if (found := NUMBERED_VIEW.fullmatch(clip.view))}
    first = int(8 in numbers.values() and 0 not in numbers.values())
    if first:
        listing.notes.append("The views are numbered 1 to 8 on disk, and are called cam0 to cam7 as in the paper")
    listing.clips = [
        replace(
            clip,
            label=clip.label and spelled_as(clip.label, PUBLISHED["wvu"].classes),
            view=f"cam{numbers[clip.view] - first}" if clip.view in numbers else clip.view,
        )
        for clip in listing.clips
    ]
    return listing
