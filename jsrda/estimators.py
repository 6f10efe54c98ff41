"""scikit-learn's estimator protocol, without importing scikit-learn, which takes longer than labelling a clip.

Its tools ask for `get_params`, `set_params` and `__sklearn_tags__`, not for a base class. Whatever else its
`BaseEstimator` offers is passed on to it when it is used.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import cache, wraps
from inspect import signature
from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:
    from sklearn.utils import Tags

# scikit-learn reads the defaults and the routable arguments from their signatures.
_INSPECTED = ("__init__", "fit", "predict", "decision_function", "score", "transform")


class _FromScikitLearn:
    """The method of this name that `BaseEstimator` would give the estimator."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, estimator: Any, owner: type) -> Any:
        if estimator is None:
            return self
        stand_in = _stand_in(estimator)
        method = getattr(stand_in, self.name)

        @wraps(method)
        def call(*arguments: Any, **keywords: Any) -> Any:
            result = method(*arguments, **keywords)
            return estimator if result is stand_in else result

        return call


class ScikitEstimator:
    """Settings are the arguments of `__init__`; fitted attributes end in `_`."""

    _repr_html_ = _FromScikitLearn()
    _repr_mimebundle_ = _FromScikitLearn()
    get_metadata_routing = _FromScikitLearn()
    set_fit_request = _FromScikitLearn()
    set_score_request = _FromScikitLearn()
    set_transform_request = _FromScikitLearn()

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The settings by name. With `deep`, also those of inner estimators, as `outer__inner`."""
        settings: dict[str, Any] = {}
        for name in _setting_names(type(self)):
            value = getattr(self, name)
            if deep and hasattr(value, "get_params") and not isinstance(value, type):
                settings |= {f"{name}__{key}": inner for key, inner in value.get_params().items()}
            settings[name] = value
        return settings

    def set_params(self, **settings: Any) -> Self:
        """Change settings, by the names that `get_params` gives."""
        known = list(self.get_params(deep=False))
        inner: dict[str, dict[str, Any]] = defaultdict(dict)
        for key, value in settings.items():
            name, is_inner, rest = key.partition("__")
            if name not in known:
                raise ValueError(f"Invalid parameter {name!r} for estimator {self}. Valid parameters are: {known!r}.")
            if is_inner:
                inner[name][rest] = value
            else:
                setattr(self, name, value)
        for name, values in inner.items():
            getattr(self, name).set_params(**values)
        return self

    def __repr__(self) -> str:
        return repr(_stand_in(self))

    def __sklearn_tags__(self) -> "Tags":
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type=None, target_tags=TargetTags(required=False))

    def _check_fitted(self, attribute: str) -> None:
        if not hasattr(self, attribute):
            from sklearn.utils.validation import check_is_fitted

            check_is_fitted(self, attribute)


class AvailableIf:
    """Decorates a method that only some estimators have, like scikit-learn's `available_if`."""

    def __init__(self, condition: Callable[[Any], bool]) -> None:
        self.condition = condition

    def __call__(self, method: Callable[..., Any]) -> Self:
        self.method = method
        return self

    def __get__(self, estimator: Any, owner: type) -> Callable[..., Any]:
        if estimator is not None and not self.condition(estimator):
            raise AttributeError(f"This {owner.__name__!r} has no attribute {self.method.__name__!r}")
        return self.method.__get__(estimator, owner)


def _setting_names(kind: Any) -> list[str]:
    arguments = [] if kind.__init__ is object.__init__ else [*signature(kind.__init__).parameters.values()][1:]
    if any(argument.kind is argument.VAR_POSITIONAL for argument in arguments):
        raise RuntimeError(f"{kind.__name__}.__init__ must name each of its arguments, and cannot take *args")
    return sorted(argument.name for argument in arguments if argument.kind is not argument.VAR_KEYWORD)


def _stand_in(estimator: Any) -> Any:
    """A `BaseEstimator` with the estimator's name and signatures, and the very same attributes."""
    kind: type = type(estimator)
    stand_in = object.__new__(_stand_in_class(kind))
    stand_in._original, stand_in.__dict__ = estimator, vars(estimator)
    return stand_in


@cache
def _stand_in_class(kind: type) -> Any:
    from sklearn.base import BaseEstimator

    class StandIn(BaseEstimator):
        __slots__ = ("_original",)  # kept out of the attributes that the two share
        _original: Any

        def get_params(self, deep: bool = True) -> dict[str, Any]:
            return self._original.get_params(deep)

        def __reduce__(self) -> tuple[type, tuple[str]]:
            """A metadata request keeps its owner for error messages, where the name serves as well."""
            return str, (kind.__name__,)

    members = {name: getattr(kind, name) for name in dir(kind) if name in _INSPECTED or "__metadata_request__" in name}
    return type(kind.__name__, (StandIn,), {"__module__": kind.__module__, **members})
