"""How a model or an export is told from other HDF5 files: by its `format` attribute."""

from contextlib import closing
from functools import partial
from pathlib import Path

from jsrda.outputs import OutputKind
from jsrda.store.storage import Reader, Unreadable


def _has_format(kind: str, path: Path) -> bool:
    try:
        with closing(Reader(path)) as reader:
            return reader.format()[0] == f"jsrda {kind}"
    except Unreadable:
        return False


MODEL_FILE = OutputKind("a model", partial(_has_format, "model"))
EXPORT_FILE = OutputKind("an HDF5 export", partial(_has_format, "export"))
