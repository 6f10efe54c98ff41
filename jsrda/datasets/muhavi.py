"""MuHAVi: a frame folder for each action, person and camera."""

import re
from pathlib import Path

from jsrda.datasets.clips import Clip
from jsrda.datasets.listing import Listing, spelled_as, without_suffix
from jsrda.datasets.published import PUBLISHED
from jsrda.filenames import find_clips

FRAMES = re.compile(r"([^/]+)/Person_?(\d+)/Camera_?(\d+)$", re.IGNORECASE)


def read_muhavi(root: Path) -> Listing:
    listing = Listing()
    unmatched = []
    for path in find_clips(root):
        if not (found := FRAMES.search(without_suffix(path))):
            unmatched.append(path)
            continue
        label = spelled_as(found[1], PUBLISHED["muhavi"].classes)  # ShotGunCollapse is spelled in two ways
        actor, view = f"person{int(found[2])}", f"cam{int(found[3])}"
        listing.clips.append(Clip(f"{label}/{actor}/{view}", path, label, view, f"{label}/{actor}", actor))
    listing.note_unmatched("MuHAVi's names", unmatched, root)
    return listing
