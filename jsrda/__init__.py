"""Cross-view and thermal action recognition, from video to accuracy tables."""

import sys
import time
from importlib import import_module
from typing import TYPE_CHECKING, Any

from jsrda.errors import InputError

if TYPE_CHECKING:
    from jsrda.adapting.adaptation import adapt
    from jsrda.encoding import LLC, Average, Fisher, Series
    from jsrda.experiment.api import fit, run
    from jsrda.features.trajectories.tracking import extract
    from jsrda.inference.model import Model
    from jsrda.methods import JGSA, JSRDA, REWS, SVM, Bridge, Method, SourceOnly, ThroughPairs

__all__ = [
    "JGSA", "JSRDA", "LLC", "REWS", "SVM", "Average", "Bridge", "Fisher", "InputError", "Method", "Model", "Series",
    "SourceOnly", "ThroughPairs", "adapt", "extract", "fit", "run",
]  # fmt: skip

# A user's module that was imported before jsrda, or whose file is newer, may have changed since Python read it.
IMPORTED_AT, IMPORTED_BEFORE = time.time(), frozenset(sys.modules)

# Imported on first use, so that `jsrda --help` loads no numerical library. The other names are methods.
_HOMES = {
    "LLC": "encoding",
    "Fisher": "encoding",
    "Series": "encoding",
    "Average": "encoding",
    "Model": "inference.model",
    "adapt": "adapting.adaptation",
    "extract": "features.trajectories.tracking",
    "fit": "experiment.api",
    "run": "experiment.api",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'jsrda' has no attribute '{name}'")
    return getattr(import_module(f"jsrda.{_HOMES.get(name, 'methods')}"), name)


def __dir__() -> list[str]:
    return __all__
