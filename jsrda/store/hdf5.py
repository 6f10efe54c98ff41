"""HDF5 files that a full disk or Ctrl-C cannot leave half written.

h5py does much of its work in destructors, where an exception is printed and then lost. So it never gets to see one:
failed writes and Ctrl-C wait until it has returned.
"""

import io
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py

from jsrda.atomic import replacing

_deferring = False  # swapping handlers is slow, so only the outermost block does


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Ctrl-C takes effect at the end of the block."""
    global _deferring
    in_main_thread = threading.current_thread() is threading.main_thread()
    if _deferring or not in_main_thread or not callable(handler := signal.getsignal(signal.SIGINT)):
        yield
        return
    pending: list[Any] = []
    signal.signal(signal.SIGINT, lambda *arguments: pending.append(arguments))
    _deferring = True
    try:
        yield
    finally:
        _deferring = False
        signal.signal(signal.SIGINT, handler)
        if pending:
            handler(*pending[0])


class _PatientFile(io.FileIO):
    """Keeps the first error for later, and from then on only pretends to write."""

    error: OSError | None = None

    def write(self, data: Any) -> int:
        rest = memoryview(data).cast("B")
        size = len(rest)
        try:
            while rest and not self.error:
                rest = rest[super().write(rest) :]
        except OSError as error:
            self.error = error.with_traceback(None)
        return size

    def truncate(self, size: int | None = None) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self.error = self.error or error.with_traceback(None)
            return size or 0


class NewFile:
    """Touch `file` only inside `editing()`, and keep nothing of h5py's beyond it."""

    file: h5py.File

    def __init__(self, stream: _PatientFile) -> None:
        self._stream = stream

    @contextmanager
    def editing(self) -> Iterator[None]:
        with uninterrupted():
            try:
                yield
            finally:
                if self._stream.error:
                    raise self._stream.error


@contextmanager
def new_file(path: Path) -> Iterator[NewFile]:
    """The file appears whole or not at all."""
    with replacing(path) as partial:
        stream = _PatientFile(partial, "w+")
        new = NewFile(stream)
        try:
            with new.editing():
                new.file = h5py.File(stream, "w", libver="v110")  # from 1.10 on, HDF5 checksums its metadata
            yield new
        finally:
            # The stream must outlive the HDF5 file, also if Ctrl-C comes just here and leaves both to the collector.
            with new.editing(), stream:
                if hasattr(new, "file"):
                    new.file.close()
                    del new.file
