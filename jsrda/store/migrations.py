"""Format versions, and the one place where files of earlier versions become current ones."""

from collections.abc import Callable
from typing import Any

# Every encoder of format 1 was fitted on trajectories.
_FORMAT_1_COLUMNS = {
    "name": "trajectories",
    "width": 436,
    "parts": {"shape": [10, 40], "hog": [40, 136], "hof": [136, 244], "mbhx": [244, 340], "mbhy": [340, 436]},
    "positions": {"height": 8, "time": 9, "x": 7},
    "mirror": True,
}
# For each class of format 1: its registered name, and the state that format 2 added to it.
_FORMAT_1_CLASSES: dict[str, tuple[str, dict[str, Any]]] = {
    "Bridge": ("bridge", {}),
    "DistributionAdaptation": ("distribution-adaptation", {}),
    "Fisher": ("fisher", {"columns_": _FORMAT_1_COLUMNS}),
    "JGSA": ("jgsa", {}),
    "JSRDA": ("jsrda", {}),
    "LLC": ("llc", {"columns_": _FORMAT_1_COLUMNS}),
    "LinearSVM": ("linear-svm", {}),
    "NearestNeighbour": ("nearest-neighbour", {}),
    "PrincipalComponents": ("principal-components", {}),
    "REWS": ("rews", {}),
    "SVM": ("svm", {}),
    "SharedFeatures": ("shared-features", {}),
    "SourceOnly": ("source-only", {}),
    "ThroughPairs": ("through-pairs", {}),
    "TransferableDictionaries": ("transferable-dictionaries", {}),
}


def _with_registered_names(node: Any) -> Any:
    if isinstance(node, list):
        return [_with_registered_names(item) for item in node]
    if not isinstance(node, dict):
        return node
    node = {key: _with_registered_names(item) for key, item in node.items()}
    if "$estimator" not in node:
        return node
    name, added = _FORMAT_1_CLASSES[node["$estimator"]]
    return {"$object": name, "settings": node["parameters"], "state": added | node["state"]}


def _with_a_source(model: dict[str, Any]) -> dict[str, Any]:
    """A model of format 1 was for trajectories, and did not know its cameras."""
    model = _with_registered_names(model)
    source = {"$object": "trajectories", "settings": {"section": model.pop("settings")}, "state": {}}
    return model | {"sources": [source], "events": None, "calibration": None, "fps": None}


# For each kind of file, the steps from format 1 to 2, from 2 to 3, and so on. They work on the file's JSON index.
_STEPS: dict[str, list[Callable[[Any], Any]]] = {
    "encoders": [_with_registered_names],
    "model": [_with_a_source],
    "vectors": [lambda plain_array: plain_array],  # format 2 has compact forms as well
}


def current_version(kind: str) -> int:
    return 1 + len(_STEPS.get(kind, ()))


def upgraded(index: Any, kind: str, version: int) -> Any:
    for step in _STEPS.get(kind, [])[version - 1 :]:
        index = step(index)
    return index
