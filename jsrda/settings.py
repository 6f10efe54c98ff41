"""Base classes for everything that a user can configure. Each setting's type and range are declared once."""

from dataclasses import fields
from functools import cache
from typing import Any, get_type_hints

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from jsrda.errors import InputError


class Settings(BaseModel):
    """An immutable section of the config that refuses unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)


@cache
def settings_model(estimator: type) -> type[Settings]:
    """The config section of a dataclass estimator, built from its annotated fields."""
    hints = get_type_hints(estimator, include_extras=True)
    declared: dict[str, Any] = {field.name: (hints[field.name], field.default) for field in fields(estimator)}
    return create_model(estimator.__name__, __base__=Settings, **declared)


def check_parameters(estimator: Any) -> None:
    """Refuse an estimator whose parameters are outside their annotated ranges."""
    kind: type = type(estimator)
    try:
        settings_model(kind)(**estimator.get_params(deep=False))
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{kind.__name__}: {first['loc'][0]}: {first['msg']}") from None
