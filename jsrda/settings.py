"""Base classes for everything that a user can configure. Each setting's type and range are declared once."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import MISSING, fields, is_dataclass
from difflib import get_close_matches
from functools import cache
from inspect import signature
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin, get_type_hints
from warnings import catch_warnings

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, create_model, model_validator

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
    parts = list(_parts(annotation))
    if any(get_origin(part) is tuple for part in parts) and isinstance(value, str):
        value = [item.strip() for item in value.split(",")]
    choices = {
        str(choice).lower(): choice for part in parts if get_origin(part) is Literal for choice in get_args(part)
    }

    def chosen(item: Any) -> Any:
        return choices.get(item.lower(), item) if isinstance(item, str) else item

    return [*map(chosen, value)] if isinstance(value, list) else chosen(value)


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


def read_untyped(value: Any) -> Any:
    """A config holds only text. Where no annotation says otherwise, a number, a boolean or None is read as one."""
    if isinstance(value, list):
        return [read_untyped(item) for item in value]
    if isinstance(value, dict):
        return {read_untyped(key): read_untyped(item) for key, item in value.items()}
    if not isinstance(value, str):
        return value
    for number in (int, float):
        with suppress(ValueError):
            return number(value.replace(".inf", "inf"))
    return None if value == "None" else {"true": True, "false": False}.get(value.lower(), value)


@cache
def settings_model(estimator: Any) -> type[Settings]:
    """The config section of an estimator class: a key for each argument of `__init__`, checked by its annotation."""
    hints: dict[str, Any] = {}
    for annotated in (estimator, estimator.__init__):
        with suppress(NameError):  # a type that is imported only for the type checker
            hints |= get_type_hints(annotated, include_extras=True)
    declared: dict[str, Any] = {}
    for name, argument in signature(estimator).parameters.items():
        if argument.kind not in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD):
            hint = hints.get(name, Any)
            default = ... if argument.default is argument.empty else argument.default
            if hint in (Any, object, list, tuple, dict):
                hint = Annotated[Any, BeforeValidator(read_untyped)]
            elif default is None:
                hint |= None
            declared[name] = (hint, default)
    for field in fields(estimator) if is_dataclass(estimator) else ():
        if field.name in declared and field.default_factory is not MISSING:
            declared[field.name] = (declared[field.name][0], Field(default_factory=field.default_factory))
    with catch_warnings(action="ignore"):  # pydantic warns of a setting that is named like its methods, such as `copy`
        return create_model(
            estimator.__name__, __base__=Settings, __cls_kwargs__={"arbitrary_types_allowed": True}, **declared
        )


def check_parameters(estimator: Any) -> None:
    """Refuse an estimator whose parameters are outside their annotated ranges. A default is always accepted."""
    kind: type = type(estimator)
    section = settings_model(kind)
    given = {name: getattr(estimator, name) for name in section.model_fields}
    changed = {name: value for name, value in given.items() if value is not section.model_fields[name].default}
    for name, value in validated(section, changed, kind.__name__):
        # A config may spell a value loosely, but an estimator uses its parameters just as they were given.
        is_typed = section.model_fields[name].annotation is not Any
        if is_typed and isinstance(given[name], str) and given[name] != value:
            raise InputError(f"{kind.__name__}.{name}: write {value!r}, not {given[name]!r}")
