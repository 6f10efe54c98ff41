"""The config's `methods`, resolved into unfitted estimators with their encoders."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from inspect import signature
from secrets import token_hex
from typing import Any

import numpy as np

from jsrda.config.method_keys import users_key
from jsrda.config.overrides import merged, method_entries
from jsrda.config.users_methods import as_method, installed, users_estimator
from jsrda.config.yaml_text import tidy_key
from jsrda.encoding import BAG_ENCODERS, ENCODERS, AsGiven, Encoder
from jsrda.errors import InputError
from jsrda.features.base import Source
from jsrda.methods import METHODS
from jsrda.methods.base import Method
from jsrda.settings import Settings, settings_model, unknown, validated
from jsrda.store.cache import digest
from jsrda.trajectories.columns import DESCRIPTORS, Descriptor


class EncodingChoice(Settings):
    encoder: tuple[str, ...] = ("llc",)
    descriptors: tuple[Descriptor, ...] = tuple(DESCRIPTORS)


# A section at the top of the config, named after a method, also serves that method's ablations.
FAMILIES = {kind: tidy_key(name) for name, (kind, preset) in METHODS.items() if not preset}
TRAJECTORY_KEYS = (*EncodingChoice.model_fields, *BAG_ENCODERS)
ENCODING_KEYS = (*EncodingChoice.model_fields, *ENCODERS)
SHARED_KEYS = (*ENCODING_KEYS, *FAMILIES.values())


@dataclass(frozen=True)
class Recipe:
    """One row of the tables. The encoders' vectors are joined."""

    label: str
    name: str
    method: Method
    settings: dict[str, Any]  # the method's, as a config would spell them out
    encoders: tuple[Encoder, ...]  # the config's `encoder`
    method_key: str  # stands for the method in cache keys
    reusable: bool = True  # the key will tell if the method changes, so its predictions can be cached
    named_encoders: dict[str, Encoder] = field(default_factory=dict)  # for the sources that name their own

    @property
    def built_in(self) -> bool:
        return type(self.method) in FAMILIES

    def encoders_for(self, source: Source, *, fused: bool) -> tuple[Encoder, ...]:
        if source.encoders is None:
            return self.encoders
        # Ready-made vectors stay as they are, unless their scale could drown another source's.
        names = source.encoders or (("average",) if fused else ())
        return tuple(self.named_encoders[name] for name in names) or (AsGiven(),)

    def resolved(self, sources: Sequence[Source] | None = None) -> dict[str, Any]:
        """A config entry that spells out every setting, or those that bear on these sources."""
        fused = len({source.name for source in sources or ()}) > 1
        used = [each for source in sources or () for each in self.encoders_for(source, fused=fused) if each.learns]
        names = {kind: name for name, kind in ENCODERS.items()}
        encoders = [*self.encoders, *self.named_encoders.values()] if sources is None else used
        sections = {names[type(encoder)]: encoder.get_params() for encoder in encoders}
        chosen = [name for name in sections if name in BAG_ENCODERS]
        choice = {"encoder": chosen} if chosen else {}
        return {"name": self.name, "label": self.label, **self.settings, **choice, **sections}


def resolve_recipes(document: dict[str, Any], seed: int) -> tuple[Recipe, ...]:
    # Also the sections of methods that are not run: a mistyped key must never pass unseen.
    for key, kind in [*ENCODERS.items(), *((key, kind) for kind, key in FAMILIES.items())]:
        _build(kind, {}, document.get(key), key)
    entries = method_entries(document)
    recipes = [_recipe(entry, document, seed) for entry in entries]
    repeated = {label for label, count in Counter(recipe.label for recipe in recipes).items() if count > 1}
    recipes = [
        replace(recipe, label=_spelled_out(recipe.label, entry)) if recipe.label in repeated else recipe
        for recipe, entry in zip(recipes, entries, strict=True)
    ]
    label, count = Counter(recipe.label for recipe in recipes).most_common(1)[0]
    if count > 1:
        raise InputError(f"methods: '{label}' is listed twice")
    return tuple(recipes)


def _recipe(entry: dict[str, Any], document: dict[str, Any], seed: int) -> Recipe:
    if "name" not in entry:
        raise InputError(f"methods: write a name, or {{name: NAME, SETTING: VALUE}}, not {entry!r:.60}")
    given = entry["name"]
    name = given.lower().replace("_", "-") if isinstance(given, str) and ":" not in given else None
    own = {key: value for key, value in entry.items() if key not in ("name", "label", *ENCODING_KEYS)}
    if name in METHODS:
        recipe = _built_in(name, own, document, seed)
    elif name is None or name in installed():
        recipe = _users(installed()[name] if name else given, name, own, seed)
    else:
        raise InputError(f"methods: {unknown('method', name, [*METHODS, *installed()])}")

    encoding = dict(recipe.method.default_encoding)
    for layer in (document, entry):
        encoding = merged(encoding, {key: layer[key] for key in ENCODING_KEYS if layer.get(key) is not None})
    choice = validated(EncodingChoice, {key: value for key, value in encoding.items() if key not in ENCODERS})
    label, inherited = str(entry.get("label") or recipe.label), {"seed": seed, "descriptors": choice.descriptors}

    def built(key: str) -> Any:
        return _build(ENCODERS[key], inherited, encoding.get(key), f"methods.{recipe.label}.{key}")

    chosen = dict.fromkeys(name.lower() for name in choice.encoder or ("",))
    for key in chosen:
        if key not in BAG_ENCODERS:
            raise InputError(f"`encoder` is for trajectories: {unknown('encoder', key, BAG_ENCODERS)}")
    encoders = tuple(built(key).in_standard_order() for key in chosen)
    named = {key: built(key) for key in ENCODERS if key not in BAG_ENCODERS}
    return replace(recipe, label=label, encoders=encoders, named_encoders=named)


def _built_in(name: str, own: dict[str, Any], document: dict[str, Any], seed: int) -> Recipe:
    kind, preset = METHODS[name]
    known = ["name", "label", *ENCODING_KEYS, *signature(kind).parameters]
    for key in own.keys() - set(known):
        raise InputError(f"methods.{name}: {unknown('key', key, known)}")
    method = _build(kind, {"seed": seed}, (document.get(FAMILIES[kind]) or {}) | preset | own, f"methods.{name}")
    return Recipe(name, name, method, method.get_params(), (), digest(method))


def _users(given: Any, name: str | None, own: dict[str, Any], seed: int) -> Recipe:
    try:
        estimator = users_estimator(given, own, seed)
    except InputError as error:
        raise InputError(f"methods: {given}: {error}" if isinstance(given, str) else f"methods: {error}") from None
    kind, key = type(estimator), users_key(estimator)
    # What YAML cannot hold stays as the config wrote it. An object's is shown as Python would print it.
    written, settings = {tidy_key(key): value for key, value in own.items()}, {}
    for setting, value in estimator.get_params(deep=False).items():
        value = value.item() if isinstance(value, np.generic) else value
        value = value if _is_plain(value) else written.get(tidy_key(setting), value)
        if setting not in ("name", "label", *ENCODING_KEYS) and (_is_plain(value) or not isinstance(given, str)):
            settings[setting] = value if _is_plain(value) else repr(value)
    path = given if isinstance(given, str) else f"{kind.__module__}:{kind.__qualname__}"
    return Recipe(
        name or kind.__name__, name or path, as_method(estimator), settings, (), key or token_hex(16), bool(key)
    )


def _is_plain(value: Any) -> bool:
    if isinstance(value, dict | list | tuple):
        return all(map(_is_plain, value.items() if isinstance(value, dict) else value))
    return type(value) in (type(None), bool, int, float, str)


def _build(kind: type, inherited: dict[str, Any], given: Any, where: str) -> Any:
    section = settings_model(kind)
    inherited = {key: value for key, value in inherited.items() if key in section.model_fields}
    return kind(**dict(validated(section, merged(inherited, given or {}), where)))


def _spelled_out(label: str, entry: dict[str, Any]) -> str:
    settings = ", ".join(f"{key}={as_typed(value)}" for key, value in entry.items() if key not in ("name", "label"))
    if hasattr(entry["name"], "get_params") and not isinstance(entry["name"], type):
        label = " ".join(repr(entry["name"]).split())
    return f"{label} ({settings})" if settings else label


def as_typed(value: Any) -> str:
    """A config value in a table's heading."""
    if isinstance(value, dict):
        return " ".join(f"{key}:{as_typed(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return "+".join(map(as_typed, value))
    return "null" if value is None else str(value)
