"""The rule for every file that a user names as output: jsrda replaces only what it wrote itself."""

import os
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

from jsrda.atomic import replacing
from jsrda.errors import InputError

_END_BYTES = 1 << 16
_DESCRIPTOR = re.compile(r"/dev/(stdout|stderr|fd/\d+)|/proc/self/fd/\d+")


@dataclass(frozen=True)
class OutputKind:
    """One kind of file that jsrda writes, and how to know it by its content."""

    name: str  # with its article, as in "a model"
    recognises: Callable[[Path], bool]  # is given a regular file that is not empty

    def check(self, path: Path) -> Path:
        """Raise InputError unless `path` may and can be written. Returns the file to write: a link's target."""
        try:
            if is_stream(path):
                raise InputError(f"{path}: {self.name} needs a regular file, not a device or a pipe")
            target = Path(os.path.realpath(path)) if path.is_symlink() else path
            self._check_existing(path)
            TemporaryFile(dir=next(folder for folder in target.parents if os.path.lexists(folder))).close()
        except OSError as error:
            raise InputError(f"{path}: cannot be written ({error.strerror})") from None
        return target

    @contextmanager
    def replacing(self, path: Path) -> Iterator[Path]:
        """`atomic.replacing`, checked before the block and after it: a file may have appeared in the meantime."""
        with replacing(self.check(path)) as partial:
            yield partial
            self.check(path)

    def _check_existing(self, path: Path) -> None:
        try:
            found = path.stat()
        except FileNotFoundError:
            return
        if not stat.S_ISREG(found.st_mode):
            raise InputError(f"{path}: {self.name} needs a regular file, and this is a folder or a device")
        if found.st_size and not self.recognises(path):
            raise InputError(
                f"{path}: exists, and is not {self.name} that jsrda wrote; move it, or choose another output"
            )


def is_stream(path: Path) -> bool:
    """Such as /dev/null or a named pipe. /dev/stdout is one even if the shell has pointed it at a file."""
    return path.is_char_device() or path.is_fifo() or bool(_DESCRIPTOR.fullmatch(path.absolute().as_posix()))


def text_kind(name: str, start: str, end: str = "") -> OutputKind:
    """A kind whose files start and end as these patterns say. Only the two ends are read, since files can be huge."""

    def recognises(path: Path) -> bool:
        with path.open("rb") as file:
            head = file.read(_END_BYTES)
            file.seek(max(0, file.seek(0, os.SEEK_END) - _END_BYTES))
            return bool(re.match(start.encode(), head) and re.search(rf"{end}\Z".encode(), file.read()))

    return OutputKind(name, recognises)
