"""HMDB51 and its subset JHMDB: a folder of videos for each class, and a split file for each class and split."""

import re
from pathlib import Path

from jsrda.datasets.listing import ONE_VIEW, Finder, Listing, merge_letter_case
from jsrda.datasets.origins import identify_groups
from jsrda.datasets.split_files import SplitFiles, read_with_splits
from jsrda.errors import InputError
from jsrda.filenames import clip_stem
from jsrda.records import Clip, Side

SIDES: dict[int | None, Side | None] = {0: None, 1: "train", 2: "test"}


def _side(_: re.Match[str], code: int | None) -> Side | None:
    if code not in SIDES:
        raise InputError("expected a video's name, and then 1 (train), 2 (test) or 0 (unused)")
    return SIDES[code]


SPLIT_FILES = SplitFiles(
    re.compile(r"(?P<label>[^.].*)_test_split(?P<number>\d+)\.txt", re.IGNORECASE), _side, "catch_test_split1.txt"
)


def read_hmdb(layout: str, root: Path, find: Finder) -> Listing:
    listing = read_with_splits(root, find, layout, SPLIT_FILES, _clip)
    merge_letter_case(listing)
    identify_groups(listing)
    return listing


def _clip(path: Path) -> Clip:
    name = f"{path.parent.name}/{clip_stem(path)}"
    return Clip(name, path, path.parent.name, ONE_VIEW, name)
