"""NTU RGB+D 60 and 120. The names say everything, and the official splits are rules over them."""

import re
from pathlib import Path

from jsrda.datasets.listing import Finder, Listing, without_suffix
from jsrda.records import Clip, Side

VIDEO = re.compile(r"(?:^|/)S(\d{3})C(\d{3})P(\d{3})R(\d{3})A(\d{3})(?:_rgb)?$", re.IGNORECASE)
LAST_SETUP_OF_60 = 17
TRAINING_CAMERAS = (2, 3)
TRAINING_PEOPLE = frozenset({
    1, 2, 4, 5, 8, 9, 13, 14, 15, 16, 17, 18, 19, 25, 27, 28, 31, 34, 35, 38,
    # Only NTU 120 has the rest.
    45, 46, 47, 49, 50, 52, 53, 54, 55, 56, 57, 58, 59, 70, 74, 78, 80, 81, 82, 83, 84, 85, 86, 89, 91, 92, 93, 94, 95,
    97, 98, 100, 103,
})  # fmt: skip


def read_ntu(root: Path, find: Finder) -> Listing:
    listing = Listing()
    paths = find(root)
    named = {path: tuple(map(int, found.groups())) for path in paths if (found := VIDEO.search(without_suffix(path)))}
    is_120 = any(setup > LAST_SETUP_OF_60 for setup, *_ in named.values())
    for path, (setup, camera, person, repeat, action) in named.items():
        trains = {"cross-subject": person in TRAINING_PEOPLE}
        trains |= {"cross-setup": setup % 2 == 0} if is_120 else {"cross-view": camera in TRAINING_CAMERAS}
        splits: tuple[tuple[str, Side], ...] = tuple((name, "train" if trains[name] else "test") for name in trains)
        performance = f"P{person:03}R{repeat:03}A{action:03}"
        name, take = f"S{setup:03}C{camera:03}{performance}", f"S{setup:03}{performance}"
        listing.clips.append(Clip(name, path, f"a{action:03}", f"c{camera:03}", take, f"p{person:03}", splits=splits))
    if is_120:
        listing.notes.append("Setups above 17 make this NTU RGB+D 120, whose splits are cross-subject and cross-setup")
    listing.note_unmatched("NTU RGB+D's names", [path for path in paths if path not in named], root)
    return listing
