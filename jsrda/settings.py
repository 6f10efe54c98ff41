"""Base classes for everything that a user can configure. Each setting's type and range are declared once."""

from collections.abc import Iterable, Iterator
from dataclasses import fields
from difflib import get_close_matches
from functools import cache
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

from pydantic import BaseModel, ConfigDict, ValidationError, create_model, model_validator

from jsrda.errors import InputError


class Settings(BaseModel):
    """An immutable section of the config that refuses unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _read_as_typed(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        for key in given:
            if key not in cls.model_fields:
                raise ValueError(unknown("key", key, cls.model_fields))
        return {key: _fit_to(cls.model_fields[key].annotation, value) for key, value in given.items()}


def _parts(annotation: Any) -> Iterator[Any]:
    yield annotation
    for argument in get_args(annotation):
        yield from _parts(argument)


def _fit_to(annotation: Any, value: Any) -> Any:
    """Accept `a` or `a, b` for a list, and a fixed choice in any letter case."""
    origins = {get_origin(part) for part in _parts(annotation)}
    if tuple in origins and isinstance(value, str):
        value = [item.strip() for item in value.split(",")]
    if Literal not in origins:
        return value
    if isinstance(value, list):
        return [item.lower() if isinstance(item, str) else item for item in value]
    return value.lower() if isinstance(value, str) else value


def unknown(what: str, name: object, known: Iterable[str]) -> str:
    """The message for a mistyped name."""
    known = list(known)
    close = get_close_matches(str(name), known, n=1)
    hint = f"did you mean '{close[0]}'?" if close else f"choose from {', '.join(known)}"
    return f"unknown {what} '{name}'; {hint}"


Section = TypeVar("Section", bound=Settings)


def validated(section: type[Section], given: Any, where: str = "") -> Section:
    """`given` as that section, or an InputError that names the key, which lies under `where`."""
    try:
        return section.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(str(part) for part in (where, *first["loc"]) if part != "")
        if first["type"] == "value_error":
            cause = str(first["ctx"]["error"])
        elif first["type"] == "model_type":
            cause = f"expected `key: value` settings, not {first['input']!r:.60}"
        else:
            cause = f"{first['msg']}, not {first['input']!r:.60}"
        raise InputError(f"{key}: {cause}" if key else cause) from None


@cache
def settings_model(estimator: type) -> type[Settings]:
    """The config section of a dataclass estimator, built from its annotated fields."""
    hints = get_type_hints(estimator, include_extras=True)
    declared: dict[str, Any] = {field.name: (hints[field.name], field.default) for field in fields(estimator)}
    return create_model(estimator.__name__, __base__=Settings, **declared)


def check_parameters(estimator: Any) -> None:
    """Refuse an estimator whose parameters are outside their annotated ranges."""
    kind: type = type(estimator)
    given = estimator.get_params(deep=False)
    for name, value in validated(settings_model(kind), given, kind.__name__):
        # A config may spell a value loosely, but an estimator uses its parameters just as they were given.
        if isinstance(given[name], str) and given[name] != value:
            raise InputError(f"{kind.__name__}.{name}: write {value!r}, not {given[name]!r}")
