"""The config's `methods`, resolved into unfitted estimators with their encoders."""

from collections import Counter
from dataclasses import dataclass, fields, replace
from typing import Any

from jsrda.config.overrides import merged, method_entries
from jsrda.config.yaml_text import tidy_key
from jsrda.encoding import ENCODERS, Encoder
from jsrda.encoding.fisher import POSITIONS
from jsrda.errors import InputError
from jsrda.methods import METHODS
from jsrda.methods.base import Method
from jsrda.settings import Settings, settings_model, unknown, validated
from jsrda.trajectories.columns import DESCRIPTORS, Descriptor


class EncodingChoice(Settings):
    encoder: tuple[str, ...] = ("llc",)
    descriptors: tuple[Descriptor, ...] = tuple(DESCRIPTORS)


# A section at the top of the config, named after a method, also serves that method's ablations.
FAMILIES = {kind: tidy_key(name) for name, (kind, preset) in METHODS.items() if not preset}
ENCODING_KEYS = (*EncodingChoice.model_fields, *ENCODERS)
SHARED_KEYS = (*ENCODING_KEYS, *FAMILIES.values())

DEFAULT_ENCODINGS: dict[str, dict[str, Any]] = {
    "bridge": {"encoder": "fisher", "fisher": {"gaussians": 64, "pca_share": 0.25, "mirror": 0.5, "balance": 0.5}},
    "rews": {"llc": {"words": 4000}},
    "svm": {"llc": {"words": 4000}},
}


@dataclass(frozen=True)
class Recipe:
    """One row of the tables. The encoders' vectors are joined."""

    label: str
    name: str
    method: Method
    encoders: tuple[Encoder, ...]

    def resolved(self) -> dict[str, Any]:
        """A config entry that spells out every setting."""
        names = {kind: name for name, kind in ENCODERS.items()}
        encoders = {names[type(encoder)]: encoder.get_params() for encoder in self.encoders}
        return {"name": self.name, "label": self.label, **self.method.get_params(), "encoder": [*encoders], **encoders}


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
    name = str(entry["name"]).lower().replace("_", "-")
    if name not in METHODS:
        raise InputError(f"methods: {unknown('method', name, METHODS)}")
    kind, preset = METHODS[name]
    family, where = FAMILIES[kind], f"methods.{name}"
    known = ["name", "label", *ENCODING_KEYS, *(field.name for field in fields(kind))]
    for key in entry.keys() - set(known):
        raise InputError(f"{where}: {unknown('key', key, known)}")
    own = {key: value for key, value in entry.items() if key not in ("name", "label", *ENCODING_KEYS)}
    method = _build(kind, {"seed": seed}, (document.get(family) or {}) | preset | own, where)

    encoding = DEFAULT_ENCODINGS.get(family, {})
    for layer in (document, entry):
        encoding = merged(encoding, {key: layer[key] for key in ENCODING_KEYS if layer.get(key) is not None})
    choice = validated(EncodingChoice, {key: value for key, value in encoding.items() if key not in ENCODERS})
    encoders = []
    for key in dict.fromkeys(chosen.lower() for chosen in choice.encoder or ("",)):
        if key not in ENCODERS:
            raise InputError(unknown("encoder", key, ENCODERS))
        inherited = {"seed": seed, "descriptors": choice.descriptors}
        encoders.append(_in_standard_order(_build(ENCODERS[key], inherited, encoding.get(key), f"{where}.{key}")))
    return Recipe(str(entry.get("label") or name), name, method, tuple(encoders))


def _build(kind: type, inherited: dict[str, Any], given: Any, where: str) -> Any:
    section = settings_model(kind)
    inherited = {key: value for key, value in inherited.items() if key in section.model_fields}
    return kind(**dict(validated(section, merged(inherited, given or {}), where)))


def _in_standard_order(encoder: Encoder) -> Encoder:
    """Order and repeats in these lists change no vector, so they must change no cache key."""
    settings = encoder.get_params()
    for key, names in (("descriptors", DESCRIPTORS), ("position", POSITIONS)):
        if key in settings:
            encoder.set_params(**{key: tuple(name for name in names if name in settings[key])})
    return encoder


def _spelled_out(label: str, entry: dict[str, Any]) -> str:
    settings = ", ".join(f"{key}={as_typed(value)}" for key, value in entry.items() if key not in ("name", "label"))
    return f"{label} ({settings})" if settings else label


def as_typed(value: Any) -> str:
    """A config value in a table's heading."""
    if isinstance(value, dict):
        return " ".join(f"{key}:{as_typed(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return "+".join(map(as_typed, value))
    return "null" if value is None else str(value)
