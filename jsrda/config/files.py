"""Finding a config file or preset, and applying the command line to it."""

from collections.abc import Iterable, Mapping
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jsrda.config.importing import import_from
from jsrda.config.overrides import assigned, merged, method_entries
from jsrda.config.yaml_text import read_yaml
from jsrda.errors import InputError
from jsrda.settings import unknown, validated
from jsrda.trajectories.settings import TrajectorySettings

if TYPE_CHECKING:
    from jsrda.config.schema import Config

PRESETS = Path(str(files("jsrda.configs")))
SYNTHETIC = "synthetic"
MAX_EXTENDS = 8


def load_config(
    config: str | Path | Mapping[str, Any],
    data: str | Path | None = None,
    changes: Iterable[tuple[str, Any]] = (),
) -> "Config":
    """A config from a file, a preset's name or a dict. `data` replaces the dataset's root, or is `synthetic`."""
    from jsrda.config.schema import build_config  # imports scikit-learn, which single clips do without

    if isinstance(config, Mapping):
        origin, document = "config", _extended(dict(config), Path.cwd(), ())
    else:
        origin, document = str(config), read_document(find_config(config))
    try:
        if str(data) == SYNTHETIC:
            document = _in_the_studio(document)
        elif data is not None:
            document = assigned(document, "dataset.root", str(data))
        for key, value in changes:
            document = assigned(document, key, value)
        if any(":" in str(entry.get("name")) for entry in method_entries(document)):
            import_from(*([] if isinstance(config, Mapping) else [find_config(config).parent]), Path.cwd())
        built = build_config(_rooted(document, Path.cwd()))
        if data not in (None, SYNTHETIC) and built.settings.dataset.layout == SYNTHETIC:
            raise InputError(f"this config films its own data; for {data}, write one with `jsrda init`")
        return built
    except InputError as error:
        raise InputError(f"{origin}: {error}") from None


def load_trajectory_settings(config: str | None, changes: Iterable[tuple[str, Any]]) -> TrajectorySettings:
    """The one section that applies to a single clip."""
    document = read_document(find_config(config)) if config else {}
    for key, value in changes:
        if not key.lower().startswith("trajectories"):
            raise InputError(f"{key}: only the keys under `trajectories` apply to a single clip")
        document = assigned(document, key, value)
    return validated(TrajectorySettings, document.get("trajectories") or {}, "trajectories")


def find_config(name: str | Path, folder: Path = Path(), besides: Path | None = None) -> Path:
    """A path, else a packaged preset. A file may extend the preset whose name it has, hence `besides`."""
    presets = {path.name: path for path in sorted(PRESETS.glob("*.yaml"))}
    path = folder / Path(name).expanduser()
    if path.is_file() and path.resolve() != besides:
        return path.resolve()
    if preset := presets.get(str(name)) or presets.get(f"{name}.yaml"):
        return preset
    raise InputError(f"{path}: no such config file, and an {unknown('preset', name, presets)}")


def read_document(path: Path, children: tuple[Path, ...] = ()) -> dict[str, Any]:
    if path in children or len(children) > MAX_EXTENDS:
        raise InputError(f"{path}: `extends` goes in a circle, or deeper than {MAX_EXTENDS} files")
    document = read_yaml(path)
    if not isinstance(document, dict):
        raise InputError(f"{path}: expected `key: value` lines, such as `dataset: {{layout: folders, root: clips}}`")
    # A preset lies inside the installation, so its root is relative to where the user works.
    folder = Path.cwd() if path.parent.resolve() == PRESETS.resolve() else path.parent
    return _extended(_rooted(document, folder), path.parent, (*children, path))


def _extended(document: dict[str, Any], folder: Path, chain: tuple[Path, ...]) -> dict[str, Any]:
    parent = document.pop("extends", None)
    if parent is None:
        return document
    return merged(read_document(find_config(str(parent), folder, chain[-1] if chain else None), chain), document)


def _rooted(document: dict[str, Any], folder: Path) -> dict[str, Any]:
    """With its paths starting from the folder. A network's name is a path only if there is such a folder."""
    for section, key, is_always_a_path in (("dataset", "root", True), ("network", "model", False)):
        given = document[section].get(key) if isinstance(document.get(section), dict) else None
        if isinstance(given, str | Path):
            path = folder / Path(given).expanduser()
            if is_always_a_path or (given and path.is_dir()):
                document = assigned(document, f"{section}.{key}", str(path))
    return document


def _in_the_studio(document: dict[str, Any]) -> dict[str, Any]:
    """Swap the dataset for its studio stand-in, whose actions and actors have other names."""
    dataset = document.get("dataset")
    layout = dataset.get("layout", SYNTHETIC) if isinstance(dataset, dict) else SYNTHETIC
    name = SYNTHETIC if layout == SYNTHETIC else f"{SYNTHETIC}-{layout}"
    stand_in = dict.fromkeys(["root", "classes", "actors", "pattern", "footage", "rename"]) | {
        "layout": SYNTHETIC,
        "name": name,
    }
    return merged(document, {"dataset": stand_in})
