"""The table of layouts, and the one way from settings to a dataset."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from jsrda.datasets import arrays
from jsrda.datasets.clips import Dataset
from jsrda.datasets.contents import (
    are_array_clips,
    array_source,
    footage_source,
    refuse_feature_arrays,
    refuse_possible_frames,
)
from jsrda.datasets.features import read_features
from jsrda.datasets.fir import read_fir
from jsrda.datasets.folders import read_folders
from jsrda.datasets.hmdb import read_hmdb
from jsrda.datasets.infar import read_infar
from jsrda.datasets.ixmas import read_ixmas
from jsrda.datasets.listing import Finder, Listing, examples, files_under
from jsrda.datasets.manifest import read_manifest
from jsrda.datasets.muhavi import read_muhavi
from jsrda.datasets.ntu import read_ntu
from jsrda.datasets.numa import read_numa
from jsrda.datasets.numa_skeletons import read_numa_skeletons
from jsrda.datasets.published import PUBLISHED
from jsrda.datasets.selection import rename, select
from jsrda.datasets.settings import DatasetSettings
from jsrda.datasets.synthetic import read_synthetic
from jsrda.datasets.takes import check_takes
from jsrda.datasets.ucf101 import read_ucf101
from jsrda.datasets.wvu import read_wvu
from jsrda.errors import InputError
from jsrda.filenames import (
    ARRAY_SOURCES,
    VIDEO_SUFFIXES,
    companion,
    find_array_clips,
    find_clips,
    is_junk,
    is_sensor_log,
    natural_key,
)
from jsrda.records import Footage


@dataclass(frozen=True)
class Reader:
    read: Callable[..., Listing]  # takes a file; or a folder, a Finder, and the pattern if there is one
    suffixes: tuple[str, ...] = ()  # for a layout whose root is a file
    has_pattern: bool = False
    footage: Footage = "real"
    source: str | None = None  # None: judged by the files


LAYOUTS = {
    "ixmas": Reader(read_ixmas),
    "numa": Reader(read_numa),
    "numa-skeletons": Reader(read_numa_skeletons, source="skeleton"),
    "wvu": Reader(read_wvu, has_pattern=True),
    "muhavi": Reader(read_muhavi),
    "infar": Reader(read_infar, has_pattern=True),
    "fir": Reader(read_fir, source="heat"),
    "jhmdb": Reader(partial(read_hmdb, "jhmdb")),
    "hmdb51": Reader(partial(read_hmdb, "hmdb51")),
    "ucf101": Reader(read_ucf101),
    "ntu": Reader(read_ntu),
    "folders": Reader(read_folders, has_pattern=True),
    "manifest": Reader(read_manifest, suffixes=(".csv", ".tsv")),
    "features": Reader(read_features, suffixes=arrays.SUFFIXES, footage="features", source="trajectories"),
    "synthetic": Reader(read_synthetic, footage="synthetic", source="trajectories"),
}


def load_dataset(settings: DatasetSettings, features: Sequence[str] = (), *, needs_splits: bool = False) -> Dataset:
    """List and select the clips for the sources that `features` names. With none, a few first frames are read.

    Splits that cannot be read are an error with `needs_splits`, and otherwise a note.
    """
    reader = LAYOUTS[settings.layout]
    if settings.root is None:
        raise InputError(f"No data given: pass --data or set dataset.root.{_advice(settings)}")
    root = settings.root.expanduser().absolute()
    try:
        place = _locate(root, settings)
        listing, are_arrays = _list_clips(place, settings, features)
        if not listing.clips:
            seen = "".join(f" {note}." for note in listing.notes)
            what = f"files for `{'` or `'.join(features)}`" if features and are_arrays else "clips"
            raise InputError(f"{place}: no {what} found for the layout '{settings.layout}'.{seen}{_advice(settings)}")
        if needs_splits and listing.split_fault:
            raise InputError(listing.split_fault)
        if settings.pattern and not reader.has_pattern:
            listing.notes.append(f"dataset.pattern has no effect on the layout '{settings.layout}'")
        listed, renamed = rename(sorted(listing.clips, key=lambda clip: natural_key(clip.name)), settings)
        clips, selected = select(listed, settings)
        check_takes(clips, place)
        paths = list(dict.fromkeys(clip.path for clip in clips))
        _refuse_absent_arrays(paths, settings, features)
        sources = features or [reader.source or (array_source if are_arrays else footage_source)(paths)]
    except OSError as error:
        raise InputError(f"{error.filename or root}: {error.strerror}") from None
    of_any_class = select(listed, settings.model_copy(update={"classes": None}))[0] if settings.classes else clips
    kept, allowed = {clip.name for clip in clips}, {clip.name for clip in of_any_class}
    own_name = root.resolve().name if root.is_dir() else root.stem
    name = settings.layout if settings.layout in (*PUBLISHED, "synthetic") else own_name
    return Dataset(
        settings.name or name,
        tuple(clips),
        settings.footage or ("features" if set(sources) == {"arrays"} else reader.footage),
        (*listing.notes, *renamed, *selected),
        listing.features,
        settings.excerpt,
        settings.fps,
        other_actions=tuple(clip for clip in of_any_class if clip.name not in kept),
        other_people=tuple(clip for clip in listed if clip.name not in allowed),
        default_source=sources[0],
    )


def _list_clips(place: Path, settings: DatasetSettings, features: Sequence[str]) -> tuple[Listing, bool]:
    """The clips, and whether they are read as per-clip arrays and not as footage."""
    reader = LAYOUTS[settings.layout]
    pattern = [settings.pattern] if reader.has_pattern and settings.pattern else []

    def read(find: Finder) -> Listing:
        return reader.read(place) if reader.suffixes else reader.read(place, find, *pattern)

    if features and set(features) <= set(ARRAY_SOURCES):
        listing = read(find_array_clips)
        if listing.clips and not reader.suffixes and not reader.source:
            listing.note("Videos left out, as they have no .npy file beside them", _videos_without_arrays(place))
        return listing, True
    listing = read(find_clips)
    paths = [clip.path for clip in listing.clips]
    if reader.source or (paths and settings.footage not in (None, "features")):
        return listing, False
    if features:
        refuse_feature_arrays(paths)
        return listing, False
    if paths and not are_array_clips(paths):
        return listing, False
    if reader.suffixes:
        return listing, True
    if not (of_arrays := read(find_array_clips)).clips:
        return (of_arrays if paths or not listing.notes else listing), False  # whichever says what was left out
    if not paths:
        refuse_possible_frames(find_clips(place))
    return of_arrays, True


def _refuse_absent_arrays(paths: Sequence[Path], settings: DatasetSettings, features: Sequence[str]) -> None:
    """One clip without its file fails alone, later. If all lack one, the config is at fault."""
    for source in (source for source in features if source in ARRAY_SOURCES and settings.layout != "features"):
        causes = []
        for path in paths:
            try:
                companion(path, source)
                break
            except InputError as error:
                causes.append(error)
        else:
            raise InputError(f"{causes[0]}; no other clip has one either")


def _videos_without_arrays(folder: Path) -> list[str]:
    have_arrays = set(find_array_clips(folder))
    videos = (path for path in files_under(folder, tuple(VIDEO_SUFFIXES)) if path not in have_arrays)
    return [path.relative_to(folder).as_posix() for path in videos]


def files_in(folder: Path, suffixes: Sequence[str]) -> list[Path]:
    """The files directly in a folder that have one of the suffixes, and are no sensor logs."""
    paths = (path for path in folder.iterdir() if path.suffix.lower() in suffixes and not is_junk(path.name))
    return sorted(path for path in paths if path.is_file() and not is_sensor_log(path))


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
