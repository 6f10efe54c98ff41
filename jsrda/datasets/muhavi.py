"""MuHAVi: a frame folder for each action, person and camera."""

import re
from pathlib import Path

from jsrda.datasets.listing import Finder, Listing, spelled_as, without_suffix
from jsrda.datasets.published import PUBLISHED
from jsrda.records import Clip

_FORMAT = r"(?:/(?:jpe?gs?|pngs?|frames|images|imgs?|rgb|videos?|avi))*"  # folders that name no action
FRAMES = re.compile(rf"([^/]+){_FORMAT}/Person_?(\d+){_FORMAT}/Camera_?(\d+){_FORMAT}$", re.IGNORECASE)


def read_muhavi(root: Path, find: Finder) -> Listing:
    listing = Listing()
    unmatched = []
    for path in find(root):
        if not (found := FRAMES.search(without_suffix(path))):
            unmatched.append(path)
            continue
        label = _action(found[1], above=Path(found.string[: found.start()]).name)
        actor, view = f"person{int(found[2])}", f"cam{int(found[3])}"
        listing.clips.append(Clip(f"{label}/{actor}/{view}", path, label, view, f"{label}/{actor}", actor))
    listing.note_unmatched("MuHAVi's names", unmatched, root)
    return listing


def _action(folder: str, above: str) -> str:
    """The folder's name, unless only the one above it is an action's."""
    classes = PUBLISHED["muhavi"].classes
    folder, above = spelled_as(folder, classes), spelled_as(above, classes)  # ShotGunCollapse is spelled in two ways
    return above if above in classes and folder not in classes else folder
