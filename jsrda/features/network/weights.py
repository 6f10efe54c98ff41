"""Finding a network's files, on the model hub or in a folder, and pinning them."""

import hashlib
import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from jsrda.errors import InputError
from jsrda.features.network.architecture import Architecture, read_architecture
from jsrda.features.network.settings import DEFAULT_COMMIT, DEFAULT_MODEL, NetworkSettings
from jsrda.store.cache import digest
from jsrda.store.registry import storable

log = logging.getLogger(__name__)
# No other file is ever fetched or read, so a repository's code and pickles cannot run.
CONFIG, TENSORS = "config.json", "model.safetensors"
_EXTRA = ("torch", "transformers", "safetensors", "huggingface_hub")
_REPOSITORY = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_COMMIT = re.compile("[0-9a-f]{40}")


@storable("network-weights")
@dataclass(frozen=True)
class Weights:
    model: str  # a repository's name, or a folder's absolute path
    revision: str  # a commit, or a digest of the folder's files
    in_folder: bool

    def __str__(self) -> str:
        return f"{self.model} at {self.revision[:12]}"

    def architecture(self) -> Architecture:
        return read_architecture(self._file(CONFIG), self.model)

    def tensors(self) -> Path:
        return self._file(TENSORS)

    def _file(self, name: str) -> Path:
        if not self.in_folder:
            if not (_REPOSITORY.fullmatch(self.model) and _COMMIT.fullmatch(self.revision)):
                raise InputError(f"network: {self.model!r:.80} at {self.revision!r:.50} is no commit on the model hub")
            return _from_hub(self.model, self.revision, name)
        folder = Path(self.model)
        if not all((folder / each).is_file() for each in (CONFIG, TENSORS)):
            raise InputError(f"{folder}: the network's files are gone; put them or a link back there, or fit again")
        if _digest_of(folder) != self.revision:
            raise InputError(f"{folder}: the network's files have changed; put the old ones back, or fit again")
        return folder / name


def check_extra() -> None:
    if missing := [name for name in _EXTRA if not find_spec(name)]:
        raise InputError(f'the source `network` needs {missing[0]}: run pip install ".[network]" in the jsrda clone')


def pinned(settings: NetworkSettings) -> Weights:
    """The files that the settings name just now."""
    model, folder = settings.model, Path(settings.model).expanduser().absolute()
    if folder.is_dir():
        if settings.revision:
            raise InputError(f"network.revision: {folder} is a folder, and only the model hub has revisions")
        for name in (CONFIG, TENSORS):
            if not (folder / name).is_file():
                raise InputError(f"{folder}: it has no {name}; a network is read from {CONFIG} and {TENSORS} alone")
        return Weights(str(folder), _digest_of(folder), in_folder=True)
    if not _REPOSITORY.fullmatch(model):
        raise InputError(
            f"network.model: {model} is neither a folder nor a name on the model hub, like {DEFAULT_MODEL}"
        )
    revision = settings.revision or (DEFAULT_COMMIT if model == DEFAULT_MODEL else "main")
    commit = revision if _COMMIT.fullmatch(revision) else _from_hub(model, revision, CONFIG).parent.name
    return Weights(model, commit, in_folder=False)


def _from_hub(repository: str, revision: str, name: str) -> Path:
    """The hub is asked only for a file that was never downloaded, so nothing waits for a connection afterwards."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        if isinstance(found := try_to_load_from_cache(repository, name, revision=revision), str):
            return Path(found)
        log.info("downloading %s of %s", name, repository)
        with _quiet_hub(show_progress=name == TENSORS and sys.stderr.isatty()):
            return Path(hf_hub_download(repository, name, revision=revision))
    except Exception as error:  # the hub's client passes on the errors of whichever HTTP library it uses
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"HTTP {status}" if status else getattr(error, "strerror", None) or "no connection, or no access"
        raise InputError(
            f"network: cannot download {name} of {repository} at {revision[:12]} ({cause}); check the name and the "
            f"connection, or set network.model to a folder with its {CONFIG} and {TENSORS}"
        ) from None


@contextmanager
def _quiet_hub(*, show_progress: bool) -> Iterator[None]:
    from huggingface_hub import utils

    verbosity, hides = utils.logging.get_verbosity(), not (show_progress or utils.are_progress_bars_disabled())
    utils.logging.set_verbosity(logging.CRITICAL)
    if hides:
        utils.disable_progress_bars()
    try:
        yield
    finally:
        utils.logging.set_verbosity(verbosity)
        if hides:
            utils.enable_progress_bars()


def _digest_of(folder: Path) -> str:
    try:
        stats = {file: file.stat() for file in (folder / CONFIG, folder / TENSORS)}
        return digest([_hash(file, (s.st_size, s.st_mtime_ns, s.st_ctime_ns, s.st_ino)) for file, s in stats.items()])
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from None


@cache
def _hash(path: Path, stamps: tuple[int, ...]) -> str:
    """Once in a process, unless the stamps change. `predict` has no cache folder to remember it in."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
