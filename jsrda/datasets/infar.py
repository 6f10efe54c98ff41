"""InfAR: a folder of thermal clips per class. The file names are not confirmed, and are not relied on."""

from dataclasses import replace
from pathlib import Path

from jsrda.datasets.folders import FOLDER_PER_CLASS, dataset_folder, read_folders
from jsrda.datasets.listing import Finder, Listing, spelled_as
from jsrda.datasets.published import PUBLISHED


def read_infar(root: Path, find: Finder, pattern: str = FOLDER_PER_CLASS) -> Listing:
    listing = read_folders(dataset_folder(root, "infar"), find, pattern)
    classes = PUBLISHED["infar"].classes
    listing.clips = [replace(clip, label=clip.label and spelled_as(clip.label, classes)) for clip in listing.clips]
    return listing
