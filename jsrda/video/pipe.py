"""Bytes that can be read only once: standard input, a named pipe, or an open file."""

import io
import sys
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from jsrda.errors import InputError
from jsrda.video.containers import SIGNATURE_BYTES
from jsrda.video.source import naming_errors

STANDARD_INPUT = Path("-")


class Pipe(io.RawIOBase):
    """A read gives what has arrived, and waits only if nothing has. `path` names it in messages."""

    def __init__(self, path: Path, file: IO[bytes]) -> None:
        self.path, self.position, self.has_ended = path, 0, False
        self._read = getattr(file, "read1", file.read)
        self._head = self._unread = b""

    @property
    def head(self) -> bytes:
        """The first bytes, which are still there to be read."""
        while len(self._head) < SIGNATURE_BYTES and (more := self._arrived(SIGNATURE_BYTES - len(self._head))):
            self._head = self._unread = self._head + more
        if not self._head:
            raise InputError(f"{self.path}: it ended before it gave any data")
        return self._head

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data, self._unread = self._unread[: len(buffer)] or self._arrived(len(buffer)), self._unread[len(buffer) :]
        buffer[: len(data)] = data
        self.position += len(data)
        return len(data)

    def _arrived(self, most: int) -> bytes:
        with naming_errors(self.path):
            data = b"" if self.has_ended else self._read(most)
        self.has_ended = not data
        return data


class ShieldedPipe:
    """A pipe for FFmpeg, through which no exception can pass: it sees the end instead, and `check` raises it."""

    HELD_BYTES = 1 << 15  # the most that FFmpeg asks for at once

    def __init__(self, pipe: Pipe) -> None:
        self._error: BaseException | None = None
        reads = self._reads(pipe)
        next(reads)
        # Python acts on Ctrl-C as a function starts, outside any `try`. A generator resumes inside one.
        self.read = reads.send

    def check(self) -> None:
        if self._error:
            raise self._error from None

    def _reads(self, pipe: Pipe) -> Generator[bytes, int, None]:
        try:
            size = yield b""
            while True:
                size = yield pipe.read(size) or b""
        except (Exception, KeyboardInterrupt) as error:
            self._error = error
        while True:
            yield b""


def is_pipe(given: Any) -> bool:
    if isinstance(given, str | Path):
        with naming_errors(path := Path(given)):
            return path == STANDARD_INPUT or path.is_fifo()
    return isinstance(given, io.RawIOBase | io.BufferedIOBase)


def pipe_name(given: Any) -> Path:
    if not isinstance(given, str | Path):
        return Path("stream")
    return Path("stdin" if Path(given) == STANDARD_INPUT else given)


def check_pipe(given: Any) -> None:
    """Refuse, without waiting, a standard input from which no footage can come."""
    if isinstance(given, str | Path) and Path(given) == STANDARD_INPUT and (not sys.stdin or sys.stdin.isatty()):
        example = "ffmpeg -i CAMERA -f nut - | jsrda predict MODEL -"
        raise InputError(
            f"stdin: standard input is {'a terminal' if sys.stdin else 'closed'}; pipe footage in: {example}"
        )


@contextmanager
def open_pipe(given: Any) -> Iterator[Pipe]:
    """A named pipe opens once its writer has. What was open already is left open."""
    name = pipe_name(given)
    if not isinstance(given, str | Path):
        yield Pipe(name, given)
    elif Path(given) == STANDARD_INPUT:
        yield Pipe(name, sys.stdin.buffer)
    else:
        with naming_errors(name):
            file = name.open("rb")
        with file:
            yield Pipe(name, file)
