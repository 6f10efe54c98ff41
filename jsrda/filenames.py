"""Which files and folders are clips, and in what order. Imports no numerical library."""

import os
import re
import struct
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from jsrda.errors import InputError

_CONTAINERS = (
    ".3g2 .3gp .asf .avi .dav .divx .dv .dvr-ms .f4v .flv .gif .gxf .ivf .m2t .m2ts .m4v .mj2 .mkv .mov .mp4 .mpeg "
    ".mpg .mts .mxf .nut .ogm .ogv .qt .rm .rmvb .tod .ts .vob .vro .webm .wmv .wtv .y4m .apng"
)
_BARE_STREAMS = ".264 .265 .avc .h261 .h263 .h264 .h265 .hevc .m1v .m2v .mjpeg .mjpg .mpv .obu .vc1"
VIDEO_SUFFIXES = frozenset(f"{_CONTAINERS} {_BARE_STREAMS}".split())
TIFF_SUFFIXES = frozenset({".tif", ".tiff"})
FRAME_SUFFIXES = TIFF_SUFFIXES | {".jpg", ".jpeg", ".png", ".bmp", ".pgm", ".ppm", ".npy"}
_UTF16 = b"\0\xff\xfe"  # without these bytes, its numbers are ASCII
LOG_SUFFIXES = frozenset({".csv", ".tsv"})
CLIP_SUFFIXES = VIDEO_SUFFIXES | FRAME_SUFFIXES | LOG_SUFFIXES | {".json"}
ARRAY_SOURCES = ("skeleton", "arrays")  # these read a file of numbers for each clip, and no footage
FEWEST_SENSOR_PIXELS = 64
NUMA_SKELETON = re.compile(r"a(?P<action>\d+)_s(?P<actor>\d+)_e(?P<repeat>\d+)_v(?P<view>\d+)", re.IGNORECASE)

_JUNK = frozenset({"thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx", "@eadir", "$recycle.bin", "lost+found"})
_NUMBER = re.compile(r"([0-9]+)")
_READING = re.compile(rb"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?|nan")
_TAGGED = re.compile(rf"(?P<stem>.+)\.(?P<source>{'|'.join(ARRAY_SOURCES)})\.(?i:npy)")


def is_junk(name: str) -> bool:
    """Whether a file or folder name is hidden, or one that operating systems and archivers leave behind."""
    return name.startswith(".") or name.lower() in _JUNK


def natural_key(name: str) -> tuple[tuple[str | int, ...], str]:
    """A sort key that ignores case and puts `frame2` before `frame10`."""
    parts = _NUMBER.split(name.casefold())
    return tuple(int(part) if index % 2 else part for index, part in enumerate(parts)), name


def find_clips(folder: Path | str) -> list[Path]:
    """The clips at or under a folder, in natural order. Links are followed, except back up the tree."""
    return list(_walk(Path(folder), frozenset()))


def find_array_clips(folder: Path | str) -> list[Path]:
    """The clips at or under a folder that have a .npy or skeleton .json file, once each, in natural order.

    Footage stands for the files beside it, so that a clip has one name whatever is read of it. `companion` gives
    the file to read.
    """
    return list(_walk_arrays(Path(folder), frozenset()))


def companion(clip: Path, source: str) -> Path:
    """The file that `skeleton` or `arrays` reads for a clip."""
    stem, suffixes = clip_stem(clip), (".npy", ".json") if source == "skeleton" else (".npy",)
    itself = [clip] if clip.suffix.lower() in suffixes and named_source(clip) in (None, source) else []
    beside = [clip.parent / f"{stem}{suffix}" for suffix in suffixes]
    candidates = list(dict.fromkeys([clip.parent / f"{stem}.{source}.npy", *itself, *beside]))
    if found := next(filter(Path.is_file, candidates), None):
        return found
    raise InputError(f"{clip}: no file for `{source}`; looked for {', '.join(path.name for path in candidates)}")


def named_source(path: Path) -> str | None:
    """The source that a file such as `a.skeleton.npy` is for."""
    return tagged["source"] if (tagged := _TAGGED.fullmatch(path.name)) else None


def clip_stem(path: Path) -> str:
    """What the names of one clip's files share: `a`, for `a.avi`, `a.npy`, `a.skeleton.npy` and a folder `a`."""
    if tagged := _TAGGED.fullmatch(path.name):
        return tagged["stem"]
    return path.stem if path.suffix.lower() in CLIP_SUFFIXES else path.name


def is_sensor_log(path: Path) -> bool:
    """Whether a CSV file has a thermal array's frame in each row, judged by its first lines."""
    if path.suffix.lower() not in LOG_SUFFIXES or not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            lines = (
                line for _ in range(50) for line in file.readline(1 << 17).translate(None, _UTF16).lower().splitlines()
            )
            for line in islice(lines, 50):  # a title and a header may come first
                delimiter = next((mark for mark in (b";", b"\t", b",") if line.count(mark) > 8), None)
                cells = [cell.strip(b" \"'[]#\xef\xbb\xbf") for cell in line.split(delimiter)]
                if b"path" in cells and b"label" in cells:  # a manifest
                    return False
                numbers = [float(cell.replace(b",", b".")) for cell in cells if _READING.fullmatch(cell)]
                if len(numbers) >= FEWEST_SENSOR_PIXELS and numbers != sorted(set(numbers)):  # not numbered columns
                    return not _are_boxes(numbers)
    except OSError:
        pass
    return False


def _are_boxes(numbers: list[float]) -> bool:
    """Whether a row is a frame number and then a crowd's boxes, each as left, top, right, bottom and score."""
    boxes = [numbers[at : at + 5] for at in range(1, len(numbers), 5)]
    fit = all(len(box) == 5 and box[0] <= box[2] and box[1] <= box[3] for box in boxes)  # zeros may pad the row
    return fit and any(box[0] < box[2] for box in boxes)


def frame_files(folder: Path) -> list[Path]:
    """The frames of a frame folder, in order."""
    frames = _numbered_frames(_entries(folder))
    # NUMA keeps depth maps and their visualisations beside the colour frames.
    frames = [frame for frame in frames if frame.stem.lower().endswith("_rgb")] or frames
    # denseflow keeps pictures of the optical flow beside the frames.
    frames = [frame for frame in frames if not frame.name.lower().startswith(("flow_x_", "flow_y_"))] or frames
    if not frames:
        raise InputError(f"{folder}: the folder holds no numbered frames")
    patterns = [_NUMBER.sub("#", frame.name.lower()).replace(".jpeg", ".jpg") for frame in frames]
    counts = Counter(patterns).most_common()
    # Names that end in a hash have almost as many patterns as frames; interleaved series have a few.
    if 1 < len(counts) <= len(frames) // 2:
        first, second = (frames[patterns.index(pattern)].name for pattern, _ in counts[:2])
        raise InputError(f"{folder}: the folder mixes two series of frames, such as {first} and {second}")
    return frames


class TiffPage(NamedTuple):
    width: int
    height: int
    planar_colour: bool  # its channels are stored one after another


def tiff_pages(path: Path) -> Iterator[TiffPage]:
    """Each page of a TIFF or BigTIFF file."""
    with path.open("rb") as file:
        head = file.read(4)
        if head not in (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"):
            raise InputError(f"{path}: not a TIFF file")
        order = "<" if head.startswith(b"II") else ">"
        count, offset, entry_size = ("Q", "Q", 20) if b"+" in head else ("H", "I", 12)

        def number(kind: str, position: int) -> int:
            size = struct.calcsize(kind)
            if position + size > os.fstat(file.fileno()).st_size:
                raise InputError(f"{path}: the file is truncated")
            file.seek(position)
            return int(struct.unpack(order + kind, file.read(size))[0])

        seen = set()
        page = number(offset, struct.calcsize(offset))
        while page:
            if page in seen:
                raise InputError(f"{path}: the file is corrupt (its pages form a loop)")
            seen.add(page)
            first = page + struct.calcsize(count)
            end = first + entry_size * number(count, page)
            page, tags = number(offset, end), {}
            for entry in range(first, min(end, first + 32 * entry_size), entry_size):  # tags are sorted
                kind = {3: "H", 4: "I"}.get(number("H", entry + 2), offset)
                tags[number("H", entry)] = number(kind, entry + 4 + struct.calcsize(offset))
            yield TiffPage(tags.get(256, 0), tags.get(257, 0), tags.get(277, 1) > 1 and tags.get(284) == 2)


def _is_stack(path: Path) -> bool:
    """Whether a .npy or TIFF file holds many frames. An unreadable one is reported when it is decoded."""
    try:
        if path.suffix.lower() in TIFF_SUFFIXES:
            return len(list(islice(tiff_pages(path), 3))) == 3  # a second page may be a thumbnail
        with path.open("rb") as file:
            shape = re.search(rb"'shape': \(([^)]*)\)", file.read(256))
    except (OSError, InputError):
        return False
    sides = re.findall(rb"[0-9]+", shape[1]) if shape else []
    return len(sides) == 4 or (len(sides) == 3 and int(sides[2]) > 4)


def _is_clip_file(path: Path) -> bool:
    suffix = path.suffix.lower()
    if is_junk(path.name) or named_source(path):
        return False
    is_stack = suffix in (*TIFF_SUFFIXES, ".npy") and path.is_file() and _is_stack(path)
    return suffix in VIDEO_SUFFIXES or is_stack or is_sensor_log(path)


def _is_array_file(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix not in (".npy", ".json") or is_junk(path.name) or not path.is_file():
        return False
    if suffix == ".npy" or NUMA_SKELETON.fullmatch(path.stem):
        return True
    try:
        with path.open("rb") as file:
            return b'"skeletons"' in file.read(1024)
    except OSError:
        return False


def _footage_beside(entries: list[Path], stems: set[str]) -> dict[str, Path]:
    """By stem, the videos, TIFF stacks, logs and frame folders that have one of these stems."""
    return {
        stem: entry
        for entry in sorted(entries, key=lambda entry: entry.suffix.lower() not in LOG_SUFFIXES)  # a video wins
        if entry.suffix.lower() != ".npy"
        and (stem := clip_stem(entry)) in stems
        and (_holds_frames(_without_companions(_entries(entry))) if entry.is_dir() else _is_clip_file(entry))
    }


def _without_companions(entries: list[Path]) -> list[Path]:
    """Without the files that describe footage beside them: its arrays, and tables such as a pose estimator's."""
    if not (described := [entry for entry in entries if entry.suffix.lower() in (".npy", *LOG_SUFFIXES)]):
        return entries
    arrays = [entry for entry in described if entry.suffix.lower() == ".npy"]
    tables = [entry for entry in described if entry.suffix.lower() in LOG_SUFFIXES]
    footage = _footage_beside(entries, set(map(clip_stem, arrays)))
    companions = {array for array in arrays if named_source(array) or clip_stem(array) in footage}
    videos = {clip_stem(entry) for entry in entries if entry.suffix.lower() in VIDEO_SUFFIXES}
    companions.update(table for table in tables if len(tables) <= len(videos) or clip_stem(table) in videos)
    return [entry for entry in entries if entry not in companions]


def _entries(folder: Path) -> list[Path]:
    try:
        entries = [entry for entry in folder.iterdir() if not is_junk(entry.name)]
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None
    return sorted(entries, key=lambda entry: (natural_key(entry.stem), entry.suffix))


def _numbered_frames(entries: list[Path]) -> list[Path]:
    return [entry for entry in entries if entry.suffix.lower() in FRAME_SUFFIXES and _NUMBER.search(entry.stem)]


def _holds_frames(entries: list[Path]) -> bool:
    """Videos with a few thumbnails each are not a frame folder; frames with a preview video or two are."""
    frames = _numbered_frames(entries)
    videos = sum(entry.suffix.lower() in VIDEO_SUFFIXES for entry in entries)
    return len(frames) > max(1, 8 * videos) and not any(map(_is_clip_file, frames[:3]))


def _walk(path: Path, ancestors: frozenset[Path]) -> Iterator[Path]:
    if not path.is_dir():
        if _is_clip_file(path):
            yield path
    elif (real := path.resolve()) not in ancestors:
        entries = _without_companions(_entries(path))
        if not _holds_frames(entries):
            yield from (clip for entry in entries for clip in _walk(entry, ancestors | {real}))
            return
        # Figures may lie beside a dataset's folders, and a folder of depth maps beside a clip's frames.
        nested = [clip for entry in entries if entry.is_dir() for clip in _walk(entry, ancestors | {real})]
        is_dataset = nested and len(_numbered_frames(entries)) < max(16, 8 * len(nested))
        yield from nested if is_dataset else [path]


def _walk_arrays(path: Path, ancestors: frozenset[Path]) -> Iterator[Path]:
    if not path.is_dir():
        if _is_array_file(path):
            yield path
    elif (real := path.resolve()) not in ancestors:
        entries = _entries(path)
        # The last file of a stem stands for its clip: `a.npy` before `a.json`, and either before `a.skeleton.npy`.
        files = sorted(filter(_is_array_file, entries), key=lambda file: (not named_source(file), file.suffix.lower()))
        by_stem = {clip_stem(file): file for file in files}
        clips = set((by_stem | _footage_beside(entries, set(by_stem))).values())
        for entry in entries:
            if entry in clips:
                yield entry
            elif entry.is_dir():
                yield from _walk_arrays(entry, ancestors | {real})
