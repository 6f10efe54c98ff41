"""Clips in a tree of folders, described by a path pattern. By default, a folder per class."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

from jsrda.datasets.listing import (
    ONE_VIEW,
    Finder,
    Listing,
    files_under,
    letters_of,
    merge_letter_case,
    spelled_as,
    tidy,
    without_suffix,
)
from jsrda.datasets.origins import identify_actors, identify_groups
from jsrda.datasets.patterns import PathPattern
from jsrda.datasets.published import PUBLISHED
from jsrda.datasets.takes import identify_takes
from jsrda.filenames import is_junk, named_source
from jsrda.records import Clip

FOLDER_PER_CLASS = "{label}/**/{take}"
SPLIT_NAME = re.compile(r"(train(ing)?|test(ing)?|val(id|idation)?|dev|eval)([ _-]?(set|data))?", re.IGNORECASE)
OTHER_VIDEOS = (".csq", ".seq")  # FLIR's, which FFmpeg does not decode


def read_folders(root: Path, find: Finder, pattern: str = FOLDER_PER_CLASS) -> Listing:
    rule = PathPattern(pattern)
    paths = [path for path in find(root) if path != root]
    # An archive often unpacks into one more folder: start where the pattern explains the most.
    listing = max((_match(top, paths, rule) for top in wrappers(root, paths)), key=_explained)
    if pattern == FOLDER_PER_CLASS and are_splits(splits := {clip.label or "" for clip in listing.clips}):
        listing = _match(wrappers(root, paths)[-1], paths, PathPattern(f"*/{pattern}"))
        listing.notes.append(f"The folders {', '.join(sorted(splits))} are pooled: the protocol makes the splits")
    undecodable = [path.relative_to(root).as_posix() for path in files_under(root, OTHER_VIDEOS)]
    listing.note("Videos left out until they are converted to MP4", sorted(undecodable))
    merge_letter_case(listing)
    # Under {label}/{take}/{view} the folders themselves say that takes are counted within a label.
    nested = "take" in rule.fields and "view" in rule.fields[rule.fields.index("take") :]
    identify_takes(listing, root, within=rule.fields[: rule.fields.index("take")] if nested else ())
    identify_actors(listing)
    identify_groups(listing)
    return listing


def wrappers(root: Path, paths: Sequence[Path]) -> list[Path]:
    """The root, and then each deeper folder that still holds all the clips."""
    tops = [root]
    while len(names := {path.relative_to(tops[-1]).parts[0] for path in paths}) == 1:
        deeper = tops[-1] / names.pop()
        if deeper in paths:
            break
        tops.append(deeper)
    return tops


def are_splits(names: Collection[str]) -> bool:
    """Whether folders with these names are a training and a test set, and not classes."""
    return len(names) > 1 and all(map(SPLIT_NAME.fullmatch, names))


def dataset_folder(root: Path, layout: str) -> Path:
    """Where the root holds other datasets too, the one sub-folder with this one's name or classes; else the root."""
    classes = PUBLISHED[layout].classes

    def has_classes(folder: Path) -> bool:
        names = {spelled_as(path.name, classes) for below in ("*/", "*/*/") for path in folder.glob(below)}
        return 2 * len(names.intersection(classes)) > len(classes)

    folders = [path for path in root.iterdir() if path.is_dir() and not is_junk(path.name)]
    found = [path for path in folders if layout in letters_of(path.name)] or list(filter(has_classes, folders))
    return found[0] if len(found) == 1 else root


def _explained(listing: Listing) -> tuple[bool, int]:
    return len({clip.label for clip in listing.clips} - {None}) > 1, len(listing.clips)


def _match(top: Path, paths: Sequence[Path], rule: PathPattern) -> Listing:
    listing = Listing()
    unmatched, ambiguous = [], []
    for path in paths:
        relative = path.relative_to(top)
        name = without_suffix(relative) if named_source(path) else relative.as_posix()
        names_suffix = relative.suffix and rule.text.lower().endswith((relative.suffix.lower(), ".*"))
        text = name if names_suffix else without_suffix(relative)
        if (found := rule.match(text)) is None:
            unmatched.append(path)
            continue
        label, view, take, actor = (tidy(found.get(field)) for field in ("label", "view", "take", "actor"))
        if rule.is_ambiguous(text):
            ambiguous.append(f"{name} as {' '.join(f'{field}={value}' for field, value in found.items())}")
        if "take" not in rule.fields and not rule.has_wildcards:  # the other fields are all that names a take
            take = "/".join(filter(None, (actor, label))).casefold()
        # Without views nothing pairs up, and clips that share a file name are still different takes.
        listing.clips.append(Clip(name, path, label, view or ONE_VIEW, take if take and view else "", actor))
    listing.note_unmatched(f"the pattern {rule.text}", unmatched, top)
    listing.note("Paths that fit the pattern in more than one way", ambiguous)
    return listing
