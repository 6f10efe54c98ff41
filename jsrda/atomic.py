"""Writing a file so that readers see the old version or the new one, never half of it."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary sibling of `path`, which replaces `path` if the block succeeds.

    The sibling keeps the suffix, for writers that choose a format by it. The caller creates the
    file, so it gets the usual permissions.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    # The stem is cut, so that the longest name that a file may have still works.
    partial = path.with_name(f".{path.stem[:48]}.{secrets.token_hex(4)}.partial{path.suffix}")
    try:
        yield partial
        partial.replace(path)
    except OSError as error:
        if error.errno and error.filename in (None, str(partial)):  # a failed write names no file
            error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)
