"""Cross-view and thermal action recognition, from video to accuracy tables."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from jsrda.errors import InputError

if TYPE_CHECKING:
    from jsrda.encoding import LLC, Fisher
    from jsrda.experiment.api import fit, run
    from jsrda.features.trajectories.extraction import extract
    from jsrda.inference.model import Model
    from jsrda.methods import JGSA, JSRDA, REWS, SVM, Bridge, SourceOnly, ThroughPairs

__all__ = [
    "JGSA", "JSRDA", "LLC", "REWS", "SVM", "Bridge", "Fisher", "InputError", "Model", "SourceOnly", "ThroughPairs",
    "extract", "fit", "run",
]  # fmt: skip

# Imported on first use, so that `jsrda --help` loads no numerical library. The other names are methods.
_HOMES = {
    "LLC": "encoding",
    "Fisher": "encoding",
    "Model": "inference.model",
    "extract": "features.trajectories.extraction",
    "fit": "experiment.api",
    "run": "experiment.api",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'jsrda' has no attribute '{name}'")
    return getattr(import_module(f"jsrda.{_HOMES.get(name, 'methods')}"), name)


def __dir__() -> list[str]:
    return __all__
