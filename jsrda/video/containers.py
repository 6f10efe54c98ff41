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


class Flaw(Exception):
    """Damage to a file's structure. The bytes before `position` are sound."""

    def __init__(self, cause: str, position: int) -> None:
        super().__init__(cause, position)
        self.cause, self.position = cause, position


class _Bytes:
    """Random access to a file, in which reading past the end means that it was cut short."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.size = os.fstat(file.fileno()).st_size

    def require(self, end: float) -> None:
        if end > self.size:
            raise Flaw(f"the file is truncated ({self.size:,} bytes of at least {end:,.0f})", self.size)

    def expect(self, sound: object, position: int) -> None:
        if not sound:
            raise Flaw(f"the file is corrupt or unfinished at byte {position:,}", position)

    def read(self, position: int, length: int) -> bytes:
        self.require(position + length)
        self._file.seek(position)
        return self._file.read(length)

    def head(self) -> bytes:
        return self.read(0, min(1 << 16, self.size))

    def number(self, position: int, length: int, order: Literal["big", "little"] = "big") -> int:
        return int.from_bytes(self.read(position, length), order)

    def numbers(self, position: int, count: int) -> tuple[int, ...]:
        return struct.unpack(f">{count}I", self.read(position, 4 * count))


_is_tag = re.compile(rb"[ -~]{4}").fullmatch


def _avi(data: _Bytes) -> None:
    position = 0
    while position < data.size and b"RIFF".startswith(data.read(position, min(4, data.size - position))):
        length = data.number(position + 4, 4, "little")
        data.expect(length > 4, data.size)  # a recorder fills in the length last
        # An AVI written to a pipe states no length, and some writers count the 8-byte header in it.
        end = data.size if length in (0xFFFFFFFF, data.size) else position + 8 + length
        position += 12
        while position + 8 <= end:
            tag, length = data.read(position, 4), data.number(position + 4, 4, "little")
            data.expect(_is_tag(tag), position)
            length = 4 if tag == b"LIST" else length
            data.expect(position + 8 + length <= end or end == data.size, position)
            data.require(position + 8 + length)
            position += 8 + length + length % 2
        data.require(end)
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
    if stated := re.search(rb"\x08filesize\x00(.{8})", data.head()[:1024], re.DOTALL):
        data.require(struct.unpack(">d", stated[1])[0])
    position = data.number(5, 4) + 4
    while position < data.size:
        # Audio, video or metadata, with a stream number that is always 0.
        data.expect(data.number(position, 1) in (8, 9, 18) and data.number(position + 8, 3) == 0, position)
        position += 15 + data.number(position + 1, 3)
    data.require(position)


def _program_stream(data: _Bytes) -> None:
    position = max(0, data.head().find(b"\0\0\1\xba"))  # after a recorder's own header, or a cut
    while position < data.size:
        if position + 4 <= data.size and data.number(position, 4) == 0:
            start = position
            while position + 4 <= data.size and data.number(position, 4) == 0:
                position += 4
            data.expect((position - start) % 2324 <= 20, start)  # Video CDs pad with 20 zeros, and with whole sectors
            continue
        data.expect(data.number(position, 3) == 1, position)
        kind = data.number(position + 3, 1)
        if kind == 0xBA:  # a pack header, of MPEG-2 or MPEG-1
            position += 14 + data.number(position + 13, 1) % 8 if data.number(position + 4, 1) & 0x40 else 12
        else:
            position += 4 if kind == 0xB9 else 6 + data.number(position + 4, 2)
    data.require(position)


def _marked_packets(data: _Bytes, start: int, end: int, length: int, mark: bytes) -> None:
    """Packets of one length that all start with the same byte."""
    for position in range(start, min(end, data.size), 1024 * length):
        marks = data.read(position, min(1024 * length, min(end, data.size) - position))[::length]
        rest = marks.lstrip(mark)
        data.expect(not rest, position + (len(marks) - len(rest)) * length)


def _transport_stream(data: _Bytes) -> None:
    # Camcorders put a timestamp before each packet, and tuners a checksum after it. A cut may start anywhere.
    for before, length in ((0, 188), (4, 192), (0, 204)):
        run = min(5, data.size // length - 1)
        if found := re.search(rb"G(?:.{%d}G){%d}" % (length - 1, run), data.head()[: (run + 1) * length], re.DOTALL):
            _marked_packets(data, found.start(), data.size, length, b"G")
            data.require(data.size + (found.start() - before - data.size) % length)
            return
    data.expect(False, 0)


def _asf(data: _Bytes) -> None:
    header = data.read(0, data.number(16, 8, "little"))
    properties = header.find(bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365"))
    length = data.number(properties + 92, 4, "little")
    data.expect(properties > 0 and length, 0)
    if not data.number(properties + 88, 4, "little") & 1:  # a broadcast, or a file written to a pipe, has no length
        start, end = len(header) + 50, len(header) + data.number(len(header) + 16, 8, "little")
        if data.read(start, 1) == b"\x82":  # the usual field for error correction
            _marked_packets(data, start, end, length, b"\x82")
        data.require(end)


_MIRRORED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def _ogg(data: _Bytes) -> None:
    position = 0
    while position < data.size:
        count = data.number(position + 26, 1)
        page = data.read(position, 27 + count + sum(data.read(position + 27, count))).translate(_MIRRORED_BITS)
        # Ogg's checksum is zlib's with the bits mirrored, and without its inversions.
        checksum = zlib.crc32(page[:22] + bytes(4) + page[26:], 0xFFFFFFFF) ^ 0xFFFFFFFF
        data.expect(checksum == int.from_bytes(page[22:26], "big") and any(page[:4]), position)
        position += len(page)


def _mxf(data: _Bytes) -> None:
    position = max(0, data.head().find(b"\x06\x0e\x2b\x34"))
    while position < data.size:
        data.expect(data.read(position, 4) == b"\x06\x0e\x2b\x34", position)
        length = data.number(position + 16, 1)
        position += 17 + (length if length < 0x80 else length - 0x80 + data.number(position + 17, length - 0x80))
    data.require(position)


def _y4m(data: _Bytes) -> None:
    start = data.head().find(b"\n") + 1
    step = 1 << 20
    for position in range(start, data.size, step):  # every frame is as long as the first
        found = data.read(position + 1, min(step + 5, data.size - position - 1)).find(b"FRAME\n")
        if found >= 0:
            data.require(data.size + (start - data.size) % (position + 1 + found - start))
            return


def _dv(data: _Bytes) -> None:
    data.require(data.size + -data.size % 12_000)  # a frame is a whole number of such sequences


_CHECKS: dict[str, Callable[[_Bytes], None]] = {
    "asf": _asf,
    "avi": _avi,
    "dv": _dv,
    "flv": _flv,
    "gif": _gif,
    "matroska": _matroska,
    "mov": _mp4,
    "mpeg": _program_stream,
    "mpegts": _transport_stream,
    "mxf": _mxf,
    "ogg": _ogg,
    "yuv4mpegpipe": _y4m,
}
SIGNATURE_BYTES = 512
# FFmpeg does not say what it took a file for when it cannot open it, as with an MP4 that has lost its index.
_SIGNATURES = {
    "avi": rb"RIFF....AVI",
    "mov": rb"....(ftyp|moov|mdat|wide|free|skip|pnot)",
    "matroska": rb"\x1a\x45\xdf\xa3",
    "gif": rb"GIF8[79]a",
    "flv": rb"FLV\x01",
    "mpeg": rb"\x00\x00\x01\xba",
    "mpegts": rb"G(.{187}G){2}|....G(.{191}G){2}",
}


def recognise(path: Path) -> str | None:
    """The name of FFmpeg's demuxer for the commonest containers, judged by content."""
    with path.open("rb") as file:
        return demuxer_for(file.read(SIGNATURE_BYTES))


def demuxer_for(head: bytes) -> str | None:
    return next((demuxer for demuxer, signature in _SIGNATURES.items() if re.match(signature, head, re.DOTALL)), None)


def find_flaw(path: Path, demuxer: str) -> Flaw | None:
    """The first break in the structure of a file that this demuxer reads."""
    with path.open("rb") as file:
        try:
            if demuxer in _CHECKS:
                _CHECKS[demuxer](_Bytes(file))
        except Flaw as flaw:
            return Flaw(flaw.cause, flaw.position)  # without the traceback, which would keep its callers alive
    return None
