"""The mark that jsrda puts in its PNG files, and the chunks that hold it."""

import struct
import zlib
from pathlib import Path

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_AFTER_HEADER = len(_SIGNATURE) + 25
_MARK = b"tEXt", b"Software\0jsrda "
_MOST_CHUNKS = 8  # ours have three before the pixels


def marked(png: bytes, kind: str) -> bytes:
    """The same picture, with `Software: jsrda KIND`."""
    body = b"".join(_MARK) + kind.encode()
    chunk = struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))
    return png[:_AFTER_HEADER] + chunk + png[_AFTER_HEADER:]


def leading_chunks(path: Path) -> dict[bytes, bytes]:
    """The start of each chunk that comes before the pixels, by type. Empty if the file is no PNG."""
    chunks: dict[bytes, bytes] = {}
    with path.open("rb") as file:
        if file.read(len(_SIGNATURE)) != _SIGNATURE:
            return {}
        for _ in range(_MOST_CHUNKS):
            head = file.read(8)
            size, name, start = int.from_bytes(head[:4], "big"), head[4:], file.tell()
            if name == b"IDAT":
                return chunks
            chunks[name] = file.read(min(size, 64))
            file.seek(start + size + 4)
    return {}


def has_mark(chunks: dict[bytes, bytes], kind: str) -> bool:
    return chunks.get(_MARK[0]) == _MARK[1] + kind.encode()
