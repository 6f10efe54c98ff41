"""Fixed splits from the text files that come with a dataset."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from jsrda.datasets.folders import dataset_folder
from jsrda.datasets.listing import Finder, Listing, files_under, tidy
from jsrda.datasets.spreadsheet import read_text
from jsrda.errors import InputError
from jsrda.filenames import clip_stem, natural_key
from jsrda.records import Clip, Side

_LINE = re.compile(r"""["']?(?P<path>.+?)["']?(?:[\s,;]+["']?(?P<code>-?\d+)(?:\.0+)?["']?)?[\s,;]*""")
_BESIDE = re.compile(r"split|list|annot", re.IGNORECASE)


@dataclass(frozen=True)
class SplitFiles:
    """One dataset's convention. A line is a clip's file name, and perhaps a number."""

    name: re.Pattern[str]  # of a file; has the group `number`, and `label` if each class has its own files
    side: Callable[[re.Match[str], int | None], Side | None]  # from the file's name and the line's number
    example: str

    def find(self, root: Path) -> list[Path]:
        """The split files under the root. They are a download of their own, so they may also lie beside it."""
        found = [path for path in files_under(root, (".txt",)) if self.name.fullmatch(path.name)]
        if not found:
            nearby = [root.parent, *(path for path in root.parent.glob("*/") if _BESIDE.search(path.name))]
            found = [path for place in nearby for path in place.glob("*.txt") if self.name.fullmatch(path.name)]
        folders = defaultdict(list)
        for path in sorted(found):
            folders[path.parent].append(path)
        return max(folders.values(), key=len, default=[])  # JHMDB also has the splits of a subset

    def read(self, files: list[Path]) -> dict[str, dict[str, Side | None]]:
        """For each split, the side of each clip that it lists, by `clip_key`."""
        splits: dict[str, dict[str, Side | None]] = defaultdict(dict)
        for path in files:
            named = self.name.fullmatch(path.name)
            assert named
            split = f"split{int(named['number'])}"
            for number, listed, code in _lines(path):
                key = clip_key(named.groupdict().get("label"), Path(listed.name))
                try:
                    side = self.side(named, code)
                    if splits[split].setdefault(key, side) != side:
                        raise InputError(f"{listed.name} is also listed on another side of {split}")
                except InputError as error:
                    raise InputError(f"{path}, line {number}: {error}") from None
        return {name: splits[name] for name in sorted(splits, key=natural_key)}


def clip_key(label: str | None, path: Path) -> str:
    """What finds a clip in the lists, even once it is converted to another format or to frames."""
    return "/".join(filter(None, (label, tidy(clip_stem(path))))).casefold()


def read_with_splits(
    root: Path, find: Finder, layout: str, convention: SplitFiles, describe: Callable[[Path], Clip | None]
) -> Listing:
    """The clips that `describe` knows by their paths, with their sides."""
    folder = dataset_folder(root, layout)
    if not (paths := find(folder)):  # the folder with the dataset's name holds just its lists
        folder, paths = root, find(root)
    listing = Listing()
    names: set[str] = set()
    unmatched, doubles = [], []
    for path in sorted(paths, key=Path.is_dir):
        if (clip := describe(path)) is None:
            unmatched.append(path)
        elif path.is_dir() and clip.name in names:
            doubles.append(path.relative_to(root).as_posix())
        else:
            names.add(clip.name)
            listing.clips.append(clip)
    listing.note_unmatched(f"{layout}'s names", unmatched, root)
    listing.note("Frame folders left out, as their videos are here too", doubles)
    if not listing.clips:
        return listing
    if not (files := convention.find(folder) or convention.find(root)):
        listing.split_fault = f"{root}: no split files, such as {convention.example}, in or beside this folder"
        listing.notes.append(f"No split files were found, such as {convention.example}")
        return listing
    _assign(listing, convention.read(files), by_class="label" in convention.name.groupindex)
    return listing


def _assign(listing: Listing, splits: dict[str, dict[str, Side | None]], by_class: bool) -> None:
    keys = [clip_key(clip.label if by_class else None, clip.path) for clip in listing.clips]
    listed = {key for sides in splits.values() for key in sides}
    listing.note("Clips in the split files that are missing", sorted(listed.difference(keys)))
    for name, sides in splits.items():
        unlisted = [clip.name for clip, key in zip(listing.clips, keys, strict=True) if key not in sides]
        listing.note(f"Clips that the files of {name} do not list", unlisted)
    listing.clips = [
        replace(clip, splits=tuple((name, side) for name, sides in splits.items() if (side := sides.get(key))))
        for clip, key in zip(listing.clips, keys, strict=True)
    ]


def _lines(path: Path) -> Iterator[tuple[int, PurePosixPath, int | None]]:
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        line = line.strip().lstrip("\ufeff")
        # Some of HMDB51's names start with #, but none has a space after it.
        if line.strip(",;\t \x1a") and not line.startswith("# ") and (found := _LINE.fullmatch(line)):
            yield number, PurePosixPath(found["path"].replace("\\", "/")), int(found["code"]) if found["code"] else None
