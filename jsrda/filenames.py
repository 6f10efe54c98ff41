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

_JUNK = frozenset({"thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx", "@eadir", "$recycle.bin", "lost+found"})
_NUMBER = re.compile(r"([0-9]+)")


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
    if is_junk(path.name):
        return False
    return suffix in VIDEO_SUFFIXES or (suffix in (*TIFF_SUFFIXES, ".npy") and path.is_file() and _is_stack(path))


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
        entries = _entries(path)
        if not _holds_frames(entries):
            yield from (clip for entry in entries for clip in _walk(entry, ancestors | {real}))
            return
        # Figures may lie beside a dataset's folders, and a folder of depth maps beside a clip's frames.
        nested = [clip for entry in entries if entry.is_dir() for clip in _walk(entry, ancestors | {real})]
        is_dataset = nested and len(_numbered_frames(entries)) < max(16, 8 * len(nested))
        yield from nested if is_dataset else [path]
