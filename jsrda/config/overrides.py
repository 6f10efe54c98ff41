"""Changing a config before it is validated: `extends`, `--set` and the points of a sweep."""

from typing import Any

from jsrda.config.yaml_text import parse_yaml, tidy_key
from jsrda.errors import InputError


def merged(base: Any, change: Any) -> Any:
    """Sections merge key by key; lists and plain values are replaced."""
    if isinstance(base, dict) and isinstance(change, dict):
        return base | {key: merged(base.get(key), value) for key, value in change.items()}
    return change


def parse_assignment(text: str, *, as_list: bool = False) -> tuple[str, Any]:
    """`KEY=YAML`, or with `as_list` `KEY=V1,V2,…`."""
    key, equals, value = text.partition("=")
    if not equals or not key.strip():
        raise InputError(f"'{text}': expected {'KEY=V1,V2,…' if as_list else 'KEY=VALUE'}")
    return key.strip(), parse_yaml(f"[{value}]" if as_list else value, key)


def assigned(document: dict[str, Any], key: str, value: Any) -> dict[str, Any]:
    """A copy with the dotted key set. Under `methods`, a step is a method's name or its position from 0."""
    steps = [tidy_key(step) for step in key.split(".")]
    if steps[0] == "methods" and len(steps) > 2:
        entries = method_entries(document)
        names = [
            {*tidy_key(entry.get("name")).rpartition(":")[2:], tidy_key(entry.get("label")), str(i)}
            for i, entry in enumerate(entries)
        ]
        if not any(steps[1] in known for known in names):
            raise InputError(f"{key}: '{steps[1]}' is not among the config's methods")
        change = _nested(steps[2:], value)
        methods = [merged(e, change) if steps[1] in known else e for e, known in zip(entries, names, strict=True)]
        return document | {"methods": methods}
    return merged(document, _nested(steps, value))


def _nested(steps: list[str], value: Any) -> Any:
    for step in reversed(steps):
        value = {step: value}
    return value


def method_entries(document: dict[str, Any]) -> list[dict[str, Any]]:
    """The list under `methods`, each entry in its long form."""
    given = document.get("methods", "bridge")
    if isinstance(given, str):
        given = [name.strip() for name in given.split(",")]
    entries = list(given) if isinstance(given, list | tuple) else [given]
    if not entries or given in (None, {}, ""):
        raise InputError("methods: name at least one method")
    return [entry if isinstance(entry, dict) else {"name": entry} for entry in entries]
