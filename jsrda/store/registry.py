"""The classes whose objects a stored file can hold. A file names them, and can name no others."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from typing import Any, TypeVar

import numpy as np

Kind = TypeVar("Kind", bound=type)


@dataclass(frozen=True)
class Storable:
    name: str
    kind: type
    state: tuple[str, ...]

    def settings_of(self, value: Any) -> dict[str, Any]:
        return {field.name: getattr(value, field.name) for field in fields(value)}

    def state_of(self, value: Any) -> dict[str, Any]:
        return {attribute: getattr(value, attribute) for attribute in self.state if hasattr(value, attribute)}

    def restored(self, settings: dict[str, Any], state: dict[str, Any]) -> Any:
        value = self.kind(**{key: tuple(item) if isinstance(item, list) else item for key, item in settings.items()})
        for attribute in state.keys() & self.state:
            setattr(value, attribute, state[attribute])
        return value


BY_NAME: dict[str, Storable] = {}
BY_CLASS: dict[type, Storable] = {}  # a subclass is not its parent: it may have other state, and other code


def storable(name: str, *state: str) -> Callable[[Kind], Kind]:
    """Register a dataclass. A file holds its fields and those attributes in `state` that it has, under `name`.

    All three are part of the format: a change to them needs an entry in migrations.py.
    """

    def register(kind: Kind) -> Kind:
        BY_NAME[name] = BY_CLASS[kind] = Storable(name, kind, state)
        return kind

    return register


def state_arrays(value: Any) -> Iterator[np.ndarray]:
    """The arrays that a file would hold of a fitted object."""
    if isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, list | tuple):
        for item in value:
            yield from state_arrays(item)
    elif entry := BY_CLASS.get(type(value)):
        yield from state_arrays([*entry.state_of(value).values()])
