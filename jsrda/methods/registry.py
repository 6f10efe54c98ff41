"""The methods by the names that configs use."""

from typing import Any

import numpy as np

from jsrda.methods.base import Method
from jsrda.methods.baselines import SVM, SourceOnly, ThroughPairs
from jsrda.methods.bridge import Bridge
from jsrda.methods.jgsa import JGSA
from jsrda.methods.jsrda import JSRDA
from jsrda.methods.rews import REWS
from jsrda.methods.sparse_coding import omp

# name: (class, the settings that differ from its defaults)
METHODS: dict[str, tuple[type[Method], dict[str, Any]]] = {
    "bridge": (Bridge, {}),
    "bridge-adapted": (Bridge, {"adapt": True}),
    "jsrda": (JSRDA, {}),
    "no-sfl": (JSRDA, {"shared_features": False}),
    "no-tdl": (JSRDA, {"dictionaries": False}),
    "no-da": (JSRDA, {"adaptation": False}),
    "no-jsrda": (JSRDA, {"shared_features": False, "dictionaries": False, "adaptation": False}),
    "jgsa": (JGSA, {}),
    "rews": (REWS, {}),
    "rews-no-weights": (REWS, {"weights": False}),
    "svm": (SVM, {}),
    "source-only": (SourceOnly, {}),
    "through-pairs": (ThroughPairs, {}),
}


def warm_up() -> None:
    """Compile the kernels, or load them from the cache, so that worker processes need not each compile them."""
    omp(np.eye(2, dtype=np.float32), np.eye(2, dtype=np.float32), 1)
    omp(np.eye(2), np.eye(2), 1)
