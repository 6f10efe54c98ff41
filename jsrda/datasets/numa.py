"""Northwestern-UCLA Multiview Action 3D, as videos or as frame folders."""

import re
from collections.abc import Sequence
from pathlib import Path

from jsrda.datasets.listing import Finder, Listing, without_suffix
from jsrda.datasets.published import PUBLISHED
from jsrda.records import Clip

ACTIONS = dict(zip((1, 2, 3, 4, 5, 6, 8, 9, 11, 12), PUBLISHED["numa"].classes, strict=True))
VIDEO = re.compile(r"(?:^|/)a(?P<action>\d+)/v(?P<view>\d+)_s(?P<actor>\d+)_e(?P<repeat>\d+)$", re.IGNORECASE)
FRAMES = re.compile(r"(?:^|/)view_(?P<view>\d+)/a(?P<action>\d+)_s(?P<actor>\d+)_e(?P<repeat>\d+)$", re.IGNORECASE)


def read_numa(root: Path, find: Finder) -> Listing:
    return list_by_name(root, find(root), (VIDEO, FRAMES))


def list_by_name(root: Path, paths: Sequence[Path], rules: Sequence[re.Pattern[str]]) -> Listing:
    """The paths in which one of the rules finds NUMA's action, actor, repeat and view."""
    listing = Listing()
    unmatched = []
    for path in paths:
        found = next(filter(None, (rule.search(without_suffix(path)) for rule in rules)), None)
        if not found or int(found["action"]) not in ACTIONS:
            unmatched.append(path)
            continue
        action, actor, repeat, view = map(int, found.group("action", "actor", "repeat", "view"))
        take = f"a{action:02}_s{actor:02}_e{repeat:02}"
        listing.clips.append(Clip(f"{take}_v{view:02}", path, ACTIONS[action], f"v{view:02}", take, f"s{actor:02}"))
    listing.note_unmatched("NUMA's names", unmatched, root)
    return listing
