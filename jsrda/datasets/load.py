"""The table of layouts, and the one way from settings to a dataset."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from jsrda.datasets import arrays
from jsrda.datasets.clips import Dataset
from jsrda.datasets.features import read_features
from jsrda.datasets.folders import read_folders
from jsrda.datasets.infar import read_infar
from jsrda.datasets.ixmas import read_ixmas
from jsrda.datasets.listing import Listing, examples
from jsrda.datasets.manifest import read_manifest
from jsrda.datasets.muhavi import read_muhavi
from jsrda.datasets.numa import read_numa
from jsrda.datasets.published import PUBLISHED
from jsrda.datasets.selection import select
from jsrda.datasets.settings import DatasetSettings
from jsrda.datasets.stray_features import refuse_feature_arrays, refuse_feature_tree
from jsrda.datasets.takes import check_takes
from jsrda.datasets.wvu import read_wvu
from jsrda.errors import InputError
from jsrda.filenames import is_junk, natural_key
from jsrda.records import Footage


@dataclass(frozen=True)
class Reader:
    read: Callable[..., Listing]  # takes the root, and the pattern if there is one
    suffixes: tuple[str, ...] = ()  # for a layout whose root is a file
    has_pattern: bool = False
    footage: Footage = "real"


LAYOUTS = {
    "ixmas": Reader(read_ixmas),
    "numa": Reader(read_numa),
    "wvu": Reader(read_wvu, has_pattern=True),
    "muhavi": Reader(read_muhavi),
    "infar": Reader(read_infar, has_pattern=True),
    "folders": Reader(read_folders, has_pattern=True),
    "manifest": Reader(read_manifest, suffixes=(".csv", ".tsv")),
    "features": Reader(read_features, suffixes=arrays.SUFFIXES, footage="features"),
    "synthetic": Reader(lambda root: read_manifest(root / "manifest.csv"), footage="synthetic"),
}


def load_dataset(settings: DatasetSettings) -> Dataset:
    """List and select the clips. No video is opened."""
    reader = LAYOUTS[settings.layout]
    if settings.root is None:
        raise InputError(f"No data given: pass --data or set dataset.root.{_advice(settings)}")
    root = settings.root.expanduser().absolute()
    try:
        source = _locate(root, settings)
        uses_pattern = reader.has_pattern and settings.pattern
        listing = reader.read(source, settings.pattern) if uses_pattern else reader.read(source)
        if not listing.clips:
            refuse_feature_tree(source)
        elif settings.footage in (None, "features"):
            refuse_feature_arrays(clip.path for clip in listing.clips)
    except OSError as error:
        raise InputError(f"{error.filename or root}: {error.strerror}") from None
    if not listing.clips:
        seen = "".join(f" {note}." for note in listing.notes)
        raise InputError(f"{source}: no clips found for the layout '{settings.layout}'.{seen}{_advice(settings)}")
    if settings.pattern and not reader.has_pattern:
        listing.notes.append(f"dataset.pattern has no effect on the layout '{settings.layout}'")

    clips, notes = select(sorted(listing.clips, key=lambda clip: natural_key(clip.name)), settings)
    check_takes(clips, source)
    own_name = root.resolve().name if root.is_dir() else root.stem
    name = settings.layout if settings.layout in (*PUBLISHED, "synthetic") else own_name
    footage = settings.footage or reader.footage
    return Dataset(
        settings.name or name,
        tuple(clips),
        footage,
        (*listing.notes, *notes),
        listing.features,
        settings.excerpt,
        settings.fps,
    )


def files_in(folder: Path, suffixes: Sequence[str]) -> list[Path]:
    """The files directly in a folder that have one of the suffixes."""
    paths = (path for path in folder.iterdir() if path.suffix.lower() in suffixes and not is_junk(path.name))
    return sorted(path for path in paths if path.is_file())


def _locate(root: Path, settings: DatasetSettings) -> Path:
    suffixes = LAYOUTS[settings.layout].suffixes
    if not root.exists():
        raise InputError(f"{root}: no such {'file or ' if suffixes else ''}folder.{_advice(settings)}")
    if not suffixes:
        if not root.is_dir():
            raise InputError(f"{root}: the layout '{settings.layout}' needs a folder, and this is a file")
        return root
    if root.is_file():
        return root
    files = files_in(root, suffixes)
    if len(files) != 1:
        found = examples([file.name for file in files]) or "none"
        raise InputError(f"{root}: expected one {' or '.join(suffixes)} file and found {found}; name the file itself")
    return files[0]


def _advice(settings: DatasetSettings) -> str:
    if (paper := PUBLISHED.get(settings.layout)) is None:
        return ""
    return (
        f" For {paper.title}, download {paper.download} and unpack into {settings.root or 'a folder'}, "
        f"or pass --data FOLDER. Expected paths: {paper.example}"
    )
