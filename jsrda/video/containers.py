"""Recognise a container and check that its structure is whole.

FFmpeg's demuxers skip what they cannot parse and end quietly where the bytes end, and durations in headers are too
unreliable to tell. But every container is a chain of blocks with stated lengths, and damage breaks that chain.
"""

import os
import re
import struct
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO, Literal

from jsrda.errors import InputError


class _Bytes:
    """Random access to a file, in which reading past the end means that it was cut short."""

    def __init__(self, path: Path, file: BinaryIO) -> None:
        self._path, self._file = path, file
        self.size = os.fstat(file.fileno()).st_size

    def require(self, end: float) -> None:
        if end > self.size:
            raise InputError(f"{self._path}: the file is truncated ({self.size:,} bytes of at least {end:,.0f})")

    def expect(self, sound: object, position: int) -> None:
        if not sound:
            raise InputError(f"{self._path}: the file is corrupt or unfinished at byte {position:,}")

    def read(self, position: int, length: int) -> bytes:
        self.require(position + length)
        self._file.seek(position)
        return self._file.read(length)

    def number(self, position: int, length: int, order: Literal["big", "little"] = "big") -> int:
        return int.from_bytes(self.read(position, length), order)

    def numbers(self, position: int, count: int) -> tuple[int, ...]:
        return struct.unpack(f">{count}I", self.read(position, 4 * count))


_is_tag = re.compile(rb"[ -~]{4}").fullmatch


def _avi(data: _Bytes) -> None:
    position = 0
    while position < data.size and b"RIFF".startswith(data.read(position, min(4, data.size - position))):
        length = data.number(position + 4, 4, "little")
        data.expect(4 < length < 0xFFFFFFFF, position + 4)  # a recorder fills in the length last
        # Some writers count the 8-byte header in the length.
        end = data.size if length == data.size else position + 8 + length
        data.require(end)
        position += 12
        while position + 8 <= end:
            tag, length = data.read(position, 4), data.number(position + 4, 4, "little")
            data.expect(_is_tag(tag) and position + 8 + length <= end, position)
            position += 12 if tag == b"LIST" else 8 + length + length % 2
        position = end + end % 2


# The boxes that locate the frames, each with the child that it cannot do without.
_INDEX_BOXES = {
    b"moof": b"traf",
    b"traf": b"tfhd",
    b"moov": b"trak",
    b"trak": b"mdia",
    b"mdia": b"minf",
    b"minf": b"stbl",
    b"stbl": b"stts",
}
_ENTRY_SIZES = {b"stts": 8, b"ctts": 8, b"stsc": 12, b"stco": 4, b"co64": 8, b"stss": 4, b"elst": 12}


def _mp4(data: _Bytes) -> None:
    position, tag, seen = 0, b"", set[bytes]()
    while position < data.size:
        whole = {b"moov", b"mdat"} <= seen and b"moof" not in seen
        if whole and (position + 8 > data.size or data.read(position + 4, 4) not in (b"mdat", b"moof", b"free")):
            return  # phones append data of their own
        tag, position = _box(data, position, data.size, _INDEX_BOXES)
        seen.add(tag)
    data.expect({b"moov", b"mdat"} <= seen and tag != b"moof", position)


def _box(data: _Bytes, start: int, limit: int, parents: dict[bytes, bytes]) -> tuple[bytes, int]:
    """Check the MP4 box at `start` and those inside it. Returns its tag and its end."""
    length, tag = data.number(start, 4), data.read(start + 4, 4)
    end = start + (data.number(start + 8, 8) if length == 1 else length or limit - start)
    data.expect(_is_tag(tag) and end >= start + 8, start)
    data.require(end)
    data.expect(end <= limit, start)
    if tag in _ENTRY_SIZES:
        data.expect(16 + _ENTRY_SIZES[tag] * data.number(start + 12, 4) <= end - start, start)
    if tag == b"stco":  # where the frames start
        data.require(max(data.numbers(start + 16, data.number(start + 12, 4)), default=0))
    if tag == b"stsz" and data.number(start + 12, 4) == 0:  # their sizes
        data.require(sum(data.numbers(start + 20, data.number(start + 16, 4))))
    if tag == b"sidx":  # the lengths of the fragments that follow
        width = 8 if data.number(start + 8, 1) else 4
        entries = data.numbers(start + 24 + 2 * width, 3 * data.number(start + 22 + 2 * width, 2))
        data.require(end + data.number(start + 20 + width, width) + sum(size & 0x7FFFFFFF for size in entries[::3]))
    if tag in parents:
        position, children = start + (16 if length == 1 else 8), set()
        while position + 8 <= end and data.number(position, 4):  # QuickTime may end a list with zeros
            child, position = _box(data, position, end, {key: parents[key] for key in parents if key != tag})
            children.add(child)
        data.expect(parents[tag] in children, start)
    return tag, end


_SEGMENT, _CLUSTER, _CHECKSUM = 0x18538067, 0x1F43B675, 0xBF
_BLOCK = 0xA3
_SMALL_TAGS = {_BLOCK, _CHECKSUM, 0xA0, 0xA7, 0xAB, 0xAF, 0xE7, 0xEC, 0x5854}  # all that a cluster may hold
_LARGE_TAGS = {
    _SEGMENT,
    _CLUSTER,
    0x1A45DFA3,
    0x114D9B74,
    0x1549A966,
    0x1654AE6B,
    0x1C53BB6B,
    0x1941A469,
    0x1043A770,
    0x1254C367,
}


def _matroska(data: _Bytes) -> None:
    position, end = 0, data.size
    while position < end:
        tag_length = 9 - data.number(position, 1).bit_length()
        size_length = 9 - data.number(position + tag_length, 1).bit_length() if tag_length <= 4 else 9
        data.expect(size_length <= 8, position)
        tag, unknown = data.number(position, tag_length), (1 << 7 * size_length) - 1
        length = data.number(position + tag_length, size_length) & unknown
        data.expect(tag in _SMALL_TAGS or tag in _LARGE_TAGS, position)
        position += tag_length + size_length
        if length != unknown:  # a live recording leaves the lengths of the segment and its clusters open
            data.require(position + length)
            if tag == _SEGMENT:
                end = position + length
            elif tag == _BLOCK:  # a track number, a time, then flags of which three are reserved
                data.expect(data.number(position, 1) < 0x80 or not data.number(position + 3, 1) & 0x70, position)
            elif tag == _CLUSTER and length > 6 and data.number(position, 1) == _CHECKSUM:
                checksum = zlib.crc32(data.read(position + 6, length - 6))
                data.expect(checksum == data.number(position + 2, 4, "little"), position)
        if tag not in (_SEGMENT, _CLUSTER):
            position += length


def _gif(data: _Bytes) -> None:
    def palette_size(flags: int) -> int:
        return 6 << (flags & 7) if flags & 0x80 else 0

    position = 13 + palette_size(data.number(10, 1))
    while (kind := data.read(position, 1)) != b";":
        data.expect(kind == b"," or (kind == b"!" and data.read(position + 1, 1) in b"\x01\xf9\xfe\xff"), position)
        position += 2 if kind == b"!" else 11 + palette_size(data.number(position + 9, 1))
        while length := data.number(position, 1):
            position += 1 + length
        position += 1


def _flv(data: _Bytes) -> None:
    if stated := re.search(rb"\x08filesize\x00(.{8})", data.read(0, min(1024, data.size)), re.DOTALL):
        data.require(struct.unpack(">d", stated[1])[0])
    position = data.number(5, 4) + 4
    while position < data.size:
        # Audio, video or metadata, with a stream number that is always 0.
        data.expect(data.number(position, 1) in (8, 9, 18) and data.number(position + 8, 3) == 0, position)
        position += 15 + data.number(position + 1, 3)
    data.require(position)


def _program_stream(data: _Bytes) -> None:
    position = 0
    while position < data.size:
        if position + 4 <= data.size and data.number(position, 4) == 0:  # Video CDs pad with 20 zeros
            data.expect(position + 20 >= data.size or data.number(position + 20, 4), position)
            position += 4
            continue
        data.expect(data.number(position, 3) == 1, position)
        kind = data.number(position + 3, 1)
        if kind == 0xBA:  # a pack header, of MPEG-2 or MPEG-1
            position += 14 + data.number(position + 13, 1) % 8 if data.number(position + 4, 1) & 0x40 else 12
        else:
            position += 4 if kind == 0xB9 else 6 + data.number(position + 4, 2)
    data.require(position)


def _transport_stream(data: _Bytes) -> None:
    offset = 0 if data.read(0, 189)[::188] == b"GG" else 4  # camcorders put a timestamp before each packet
    packet = 188 + offset
    data.require(-(-data.size // packet) * packet)
    for position in range(0, data.size, 4096 * packet):
        marks = data.read(position, min(4096 * packet, data.size - position))[offset::packet]
        data.expect(not marks.strip(b"G"), position)


_CONTAINERS: dict[str, tuple[bytes, Callable[[_Bytes], None]]] = {
    "avi": (rb"RIFF....AVI", _avi),
    "mov": (rb"....(ftyp|moov|mdat|wide|free|skip|pnot)", _mp4),
    "matroska": (rb"\x1a\x45\xdf\xa3", _matroska),
    "gif": (rb"GIF8[79]a", _gif),
    "flv": (rb"FLV\x01", _flv),
    "mpeg": (rb"\x00\x00\x01\xba", _program_stream),
    "mpegts": (rb"G.{187}G|....G.{191}G", _transport_stream),
}
DEMUXERS = tuple(_CONTAINERS)


def check_container(path: Path) -> str:
    """The name of FFmpeg's demuxer for a file, judged by content. Refuses other and damaged files."""
    with path.open("rb") as file:
        head = file.read(256)
        for demuxer, (signature, check) in _CONTAINERS.items():
            if re.match(signature, head, re.DOTALL):
                check(_Bytes(path, file))
                return demuxer
    raise InputError(f"{path}: not a video file of a supported kind (AVI, MP4, MOV, MKV, WebM, GIF, FLV, MPEG)")
