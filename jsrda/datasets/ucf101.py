"""UCF101: videos whose names give the class and the source video, and a training and a test list for each split."""

import re
from pathlib import Path

from jsrda.datasets.listing import ONE_VIEW, Finder, Listing, merge_letter_case, spelled_as
from jsrda.datasets.origins import identify_actors, identify_groups
from jsrda.datasets.split_files import SplitFiles, read_with_splits
from jsrda.filenames import clip_stem
from jsrda.records import Clip, Side

VIDEO = re.compile(r"v_(?P<label>.+)_g\d\d_c\d\d", re.IGNORECASE)


def _side(file: re.Match[str], _: int | None) -> Side:
    return "train" if file["side"].lower() == "train" else "test"


SPLIT_FILES = SplitFiles(
    re.compile(r"(?P<side>train|test)list(?P<number>\d+)\.txt", re.IGNORECASE), _side, "trainlist01.txt"
)


def read_ucf101(root: Path, find: Finder) -> Listing:
    listing = read_with_splits(root, find, "ucf101", SPLIT_FILES, _clip)
    merge_letter_case(listing)
    identify_actors(listing)
    identify_groups(listing)
    return listing


def _clip(path: Path) -> Clip | None:
    if not (found := VIDEO.fullmatch(name := clip_stem(path))):
        return None
    # The folder HandstandPushups holds v_HandStandPushups_g01_c01.avi.
    return Clip(name, path, spelled_as(found["label"], [path.parent.name]), ONE_VIEW, name)
