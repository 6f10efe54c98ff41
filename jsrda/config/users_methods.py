"""Methods from outside jsrda: `package.module:Class`, entry points, and objects from Python."""

import inspect
from collections.abc import Mapping
from importlib.metadata import entry_points
from typing import Any

from jsrda.config.importing import imported
from jsrda.config.yaml_text import tidy_key
from jsrda.errors import InputError
from jsrda.methods import Method, PlainClassifier
from jsrda.settings import read_untyped, settings_model, unknown, validated

ENTRY_POINTS = "jsrda.methods"


def installed() -> dict[str, str]:
    """Names that other packages offer, with the `module:Class` of each."""
    return {
        point.name.lower().replace("_", "-"): f"{point.module}:{point.attr}"
        for point in entry_points(group=ENTRY_POINTS)
    }


def users_estimator(given: Any, settings: Mapping[str, Any], seed: int) -> Any:
    """An unfitted estimator from a path, a class or an object. Nothing is called before it is known to be one."""
    from sklearn.base import BaseEstimator, ClassifierMixin, clone, is_classifier

    kind = imported(given) if isinstance(given, str) else given
    is_object = not isinstance(given, str) and isinstance(kind, BaseEstimator | Method) and is_classifier(kind)
    if not is_object and not (
        inspect.isclass(kind) and issubclass(kind, ClassifierMixin | Method) and hasattr(kind, "get_params")
    ):
        raise InputError(f"{given!r:.60} is neither a jsrda.Method nor a scikit-learn classifier")
    parameters = {} if is_object else inspect.signature(kind).parameters
    known = {tidy_key(name): name for name in (kind.get_params() if is_object else parameters)}
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    for key in settings:
        if tidy_key(key) not in known and not takes_any:
            raise InputError(unknown("key", key, known.values()))
    chosen = {known.get(tidy_key(key), key): value for key, value in settings.items()}
    try:
        estimator = clone(kind).set_params(**read_untyped(chosen)) if is_object else kind(**_typed_for(kind, chosen))
        # The same run gives the same answers, and `seed` varies them.
        found = estimator.get_params()
        seeds = [name for name, value in found.items() if name.endswith("random_state") and value is None]
        seeds += ["seed"] * ("seed" in found and "seed" not in chosen and not is_object)
        estimator = clone(estimator).set_params(**dict.fromkeys(seeds, seed))
    except (TypeError, AttributeError, RuntimeError) as error:
        raise InputError(f"cannot be set up as a scikit-learn estimator: {error}") from None
    if any(name.endswith("class_weight") and isinstance(value, dict) for name, value in found.items()):
        raise InputError("class_weight cannot name classes, since each fold numbers them anew; use 'balanced'")
    return estimator


def as_method(estimator: Any) -> Method:
    return estimator if isinstance(estimator, Method) else PlainClassifier(estimator)


def _typed_for(kind: type, chosen: dict[str, Any]) -> dict[str, Any]:
    section = settings_model(kind)
    declared = {name: value for name, value in chosen.items() if name in section.model_fields}
    checked = validated(section, declared)
    return read_untyped(chosen) | {name: getattr(checked, name) for name in declared}
