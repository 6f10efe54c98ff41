"""Guess the settings for a folder from the names in it."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jsrda.datasets import fir, hmdb, ixmas, manifest, muhavi, ntu, numa, numa_skeletons, ucf101
from jsrda.datasets.contents import are_array_clips, refuse_possible_frames
from jsrda.datasets.folders import SPLIT_NAME, are_splits, wrappers
from jsrda.datasets.listing import files_under, spelled_as, without_suffix
from jsrda.datasets.load import LAYOUTS, files_in
from jsrda.datasets.published import PUBLISHED
from jsrda.datasets.settings import DatasetSettings, Layout
from jsrda.datasets.split_files import SplitFiles
from jsrda.datasets.spreadsheet import Spreadsheet
from jsrda.errors import InputError
from jsrda.filenames import ARRAY_SOURCES, clip_stem, find_array_clips, find_clips

SIGNATURES: dict[Layout, tuple[re.Pattern[str], ...]] = {
    "ixmas": (ixmas.CROP, ixmas.RECORDING),
    "numa": (numa.VIDEO, numa.FRAMES),
    "numa-skeletons": (numa_skeletons.SEQUENCE,),
    "muhavi": (muhavi.FRAMES,),
}
NTU_FOLDER = re.compile(r".*(ntu|rgb|video).*|[sac]?\d+", re.IGNORECASE)
VIEW_NAME = re.compile(
    r"(.*[ _-])?(camera|cam|view|kinect)([ _-].*|\d+|[a-z])?|[cv]\d+"
    r"|front|back|rear|side|left|right|top|overhead|ceiling|source|target|rgb|visible|thermal|infrared|ir",
    re.IGNORECASE,
)
ACTOR_NAME = re.compile(r"(actor|person|subject|subj|participant|user|[ps])[ _-]?\d+", re.IGNORECASE)

Rows = Sequence[Sequence[str]]  # each clip's folders and file name


def guess_settings(folder: Path, features: Sequence[str] = ()) -> DatasetSettings:
    """Settings that read `folder`, which may also be a manifest or a features file. Nothing is selected."""
    if not folder.exists():
        raise InputError(f"{folder}: no such folder")
    if folder.is_file():
        is_features = folder.suffix.lower() in LAYOUTS["features"].suffixes
        return DatasetSettings(layout="features" if is_features else "manifest", root=folder)
    tables = files_in(folder, LAYOUTS["manifest"].suffixes)
    if manifests := [path for path in tables if _is_manifest(path)]:
        return DatasetSettings(layout="manifest", root=_only(manifests))

    top = folder.absolute()
    paths = find_array_clips(top) if features and set(features) <= set(ARRAY_SOURCES) else _clips_under(top)
    if layout := _public_layout(top, paths):
        return DatasetSettings(layout=layout, root=folder)
    if paths:
        top = wrappers(top, paths)[-1]
    rows = [row for path in paths if len(row := without_suffix(path.relative_to(top)).split("/")) > 1]
    if rows:
        return DatasetSettings(root=folder, **_describe_tree(rows))
    if vectors := files_in(folder, LAYOUTS["features"].suffixes):
        return DatasetSettings(layout="features", root=_only(vectors))
    refuse_possible_frames(paths)
    if tables:
        Spreadsheet(tables[0], manifest.REQUIRED, manifest.OPTIONAL)  # says why it is no manifest
    found = "the clips are not in a folder per class" if paths else "no clips, manifest or features file found"
    raise InputError(f"{folder}: {found}; make a folder per class, or list the clips in a CSV file with path,label")


def _clips_under(top: Path) -> list[Path]:
    """The footage; or where there is none, and no features file, the per-clip arrays."""
    footage = [path for path in find_clips(top) if path != top]
    if are_array_clips(footage) if footage else not files_in(top, LAYOUTS["features"].suffixes):
        return find_array_clips(top)
    return footage


def _public_layout(top: Path, paths: Sequence[Path]) -> Layout | None:
    def mostly(*rules: re.Pattern[str]) -> bool:
        return 2 * sum(any(rule.search(without_suffix(path)) for rule in rules) for path in paths) > len(paths)

    def are_listed(convention: SplitFiles) -> bool:
        listed = {key.rpartition("/")[2] for sides in convention.read(convention.find(top)).values() for key in sides}
        return 2 * sum(clip_stem(path).casefold() in listed for path in paths) > len(paths)

    for layout, signatures in SIGNATURES.items():
        if mostly(*signatures):
            return layout
    # Without their lists, or sorted into classes of the user's own, such clips are ordinary folders.
    folders = {path.parent.name for path in paths}
    if mostly(fir.RECORDING) and any(fir.ANNOTATION.fullmatch(path.name) for path in files_under(top, (".csv",))):
        return "fir"
    if mostly(ntu.VIDEO) and (
        len(folders) == 1 or all(NTU_FOLDER.fullmatch(f) or SPLIT_NAME.fullmatch(f) for f in folders)
    ):
        return "ntu"
    if mostly(ucf101.VIDEO) and are_listed(ucf101.SPLIT_FILES):
        return "ucf101"
    if paths and are_listed(hmdb.SPLIT_FILES):
        jhmdb = PUBLISHED["jhmdb"]
        return "jhmdb" if set(map(str.lower, folders)) <= set(jhmdb.classes) and len(paths) <= jhmdb.clips else "hmdb51"
    return None


def _only(files: Sequence[Path]) -> Path:
    if len(files) > 1:
        raise InputError(f"{files[0].parent}: both {files[0].name} and {files[1].name} could be meant; name the file")
    return files[0]


def _is_manifest(path: Path) -> bool:
    try:
        Spreadsheet(path, manifest.REQUIRED, ())
    except InputError:
        return False
    return True


def _describe_tree(rows: Rows) -> dict[str, Any]:
    if are_splits({row[0] for row in rows}):
        pattern = (inner := _camera_rig([row[1:] for row in rows])) and f"*/{inner}"
    else:
        pattern = _unlabelled_camera(rows) or _camera_rig(rows)
    for layout in ("infar", "wvu"):
        classes = PUBLISHED[layout].classes
        known = {spelled_as(name, classes) for name in {name for row in rows for name in row[:-1]}} & set(classes)
        if len(known) >= 10:  # a few of these names occur in any action dataset
            return {"layout": layout, "pattern": pattern}
    return {"layout": "folders", "pattern": pattern}


def _unlabelled_camera(rows: Rows) -> str | None:
    """Some cameras have a folder per class, and the others hold loose clips."""
    loose, sorted_clips = [row for row in rows if len(row) == 2], [row for row in rows if len(row) == 3]
    if not loose or not sorted_clips or {row[0] for row in loose} & {row[0] for row in sorted_clips}:
        return None
    twins = {row[-1] for row in loose} & {row[-1] for row in sorted_clips}
    names_are_unique = len({(row[0], row[-1]) for row in sorted_clips}) == len(sorted_clips)
    if _all_like(VIEW_NAME, rows, 0) or (names_are_unique and 2 * len(twins) > len({row[-1] for row in loose})):
        return "{view}/[{label}/]{take}"
    return None


def _camera_rig(rows: Rows) -> str | None:
    """A pattern for the commonest depth; None if the tree is best read as a folder per class."""
    depths = [len(row) for row in rows]
    depth = max(sorted(set(depths)), key=depths.count)
    if depth < 3:
        return None
    rows = [row for row in rows if len(row) == depth]
    levels = range(depth)
    view = next((level for level in levels if _all_like(VIEW_NAME, rows, level)), None)
    actor = next((level for level in levels if _all_like(ACTOR_NAME, rows, level)), None)
    if view is None and actor is None and depth == 3:
        view = _view_by_structure(rows)
    if view is None and actor is None:
        return None
    parts = {view: "{view}", actor: "{actor}"}
    free = [level for level in levels if level not in parts]
    # A folder that has one name everywhere, such as `jpeg`, is not the class.
    label = next((level for level in free if level < depth - 1 and len({row[level] for row in rows}) > 1), free[0])
    parts[label] = "{label}"
    if label != free[-1]:
        parts[free[-1]] = "{take}"
    return "/".join(parts.get(level, "*") for level in levels)


def _all_like(rule: re.Pattern[str], rows: Rows, level: int) -> bool:
    return all(rule.fullmatch(name) for name in {row[level] for row in rows})


def _view_by_structure(rows: Rows) -> int | None:
    """Where takes have names of their own, a name fixes the label and recurs in each view."""

    def count(*levels: int) -> int:
        return len({tuple(row[level] for level in levels) for row in rows})

    if count(1) == count(0, 1) and count(2) < count(1) and count(2) < count(1, 2) and count(0, 2) > count(2):
        return 2
    for view, label in ((0, 1), (1, 0)):
        if count(2, label) == count(2) < count(2, view):
            return view
    return None
