"""The validated config."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product
from math import prod
from typing import Annotated, Any

import yaml
from annotated_types import MinLen
from pydantic import field_validator

from jsrda.config.overrides import assigned, merged, method_entries
from jsrda.config.recipes import ENCODING_KEYS, SHARED_KEYS, TRAJECTORY_KEYS, Recipe, as_typed, resolve_recipes
from jsrda.config.yaml_text import tidy_key
from jsrda.datasets import DatasetSettings
from jsrda.errors import InputError
from jsrda.features.base import Source
from jsrda.features.registry import SOURCES, SourceSettings
from jsrda.filenames import ARRAY_SOURCES
from jsrda.protocols import PROTOCOLS, ProtocolSettings
from jsrda.records import Quoted
from jsrda.settings import unknown, validated

MAX_SWEEP_POINTS = 1000
# These choose the tables' rows and columns, so they cannot also be an axis of one.
NOT_SWEEPABLE = ("sweeps", "tasks", "protocols", "methods", "title", "quoted", "picture", "noise_control", "events")


class RunSettings(SourceSettings, ProtocolSettings):
    """Every key of a config file but the methods and their sections."""

    title: str = ""
    dataset: DatasetSettings = DatasetSettings()
    protocols: Annotated[tuple[str, ...], MinLen(1)] = ("leave-one-actor-out",)
    tasks: Annotated[tuple[str, ...], MinLen(1)] | None = None  # None: cross-view, or single where there is one view
    noise_control: bool = False
    events: bool = False
    picture: bool = True
    sweeps: tuple[dict[str, Annotated[list[Any], MinLen(1)]], ...] = ()
    quoted: tuple[Quoted, ...] = ()

    @field_validator("sweeps", mode="before")
    @classmethod
    def _accept_one_sweep(cls, sweeps: Any) -> Any:
        return [sweeps] if isinstance(sweeps, dict) else sweeps

    @field_validator("protocols")
    @classmethod
    def _known_protocols(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        names = tuple(dict.fromkeys(name.lower().replace("_", "-") for name in names))
        for name in names:
            if name not in PROTOCOLS:
                raise ValueError(unknown("protocol", name, PROTOCOLS))
        return names


@dataclass(frozen=True)
class Grid:
    """One sweep: a config for each combination of its keys' values."""

    keys: tuple[str, ...]
    points: tuple[tuple[tuple[str, ...], "Config"], ...]


@dataclass(frozen=True)
class Config:
    document: dict[str, Any]  # as it was written
    settings: RunSettings
    recipes: tuple[Recipe, ...]
    grids: tuple[Grid, ...] = ()

    def default_recipe(self) -> Recipe:
        """The default method's, with the config's sections, whichever methods are listed."""
        return resolve_recipes(
            {key: value for key, value in self.document.items() if key != "methods"}, self.settings.seed
        )[0]

    def resolved(self, sources: Sequence[Source] | None = None) -> str:
        """YAML that spells out every setting that bears on these sources, and gives the same tables when it is run."""
        entries = [recipe.resolved(sources) for recipe in self.recipes]
        unused = set() if sources is None else SOURCES.keys() - {source.name for source in sources}
        document = self.settings.model_dump(mode="json", exclude=unused)
        if self.settings.events:  # the detector takes its encoders from the top-level sections
            document |= {key: self.document[key] for key in ENCODING_KEYS if key in self.document}
        if self.grids:
            # A method's own setting beats a swept one, so whatever a sweep changes stays where it was written.
            document |= {key: self.document[key] for key in SHARED_KEYS if key in self.document}
            swept = [recipe for grid in self.grids for _, point in grid.points for recipe in point.recipes]
            for index, written in enumerate(method_entries(self.document)):
                label = entries[index]["label"]
                variants = (recipe.resolved(sources) for recipe in swept if recipe.label == label)
                entries[index] = merged(
                    written | {"name": entries[index]["name"]}, reduce(_in_common, variants, entries[index])
                )
        document["methods"] = entries
        return yaml.safe_dump(document, sort_keys=False, allow_unicode=True, default_flow_style=None, width=120)


def _in_common(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    sections = {key for key, value in first.items() if isinstance(value, dict) and key in second}
    return {
        key: _in_common(value, second[key]) if key in sections else value
        for key, value in first.items()
        if key in sections or (key in second and value == second[key])
    }


def build_config(document: dict[str, Any]) -> Config:
    """Validate everything, each sweep point included, before any work starts."""
    known = [*RunSettings.model_fields, "methods", "extends", *SHARED_KEYS]
    for key in document:
        if key not in known:
            raise InputError(unknown("key", key, known))
    # An empty section, as when all its lines are commented out, means the defaults.
    given = {key: value for key, value in document.items() if key in RunSettings.model_fields and value is not None}
    if any(key in layer for layer in (document, *method_entries(document)) for key in TRAJECTORY_KEYS):
        given.setdefault("trajectories", {})  # so that small footage gets the source that these keys are for
    settings = validated(RunSettings, given)
    if settings.dataset.layout == "synthetic" and (unfilmed := set(settings.features or ()) & set(ARRAY_SOURCES)):
        raise InputError(f"features: `{min(unfilmed)}` reads files of numbers, and the studio films only videos")
    size = sum(prod(map(len, sweep.values())) for sweep in settings.sweeps)
    if size > MAX_SWEEP_POINTS:
        raise InputError(f"sweeps: {size:,} points are past the limit of {MAX_SWEEP_POINTS:,}")
    grids = tuple(_grid(document | {"sweeps": None}, sweep) for sweep in settings.sweeps if sweep)
    return Config(document, settings, resolve_recipes(document, settings.seed), grids)


def _grid(document: dict[str, Any], sweep: dict[str, list[Any]]) -> Grid:
    for key in sweep:
        if tidy_key(key) in NOT_SWEEPABLE:
            raise InputError(f"sweeps: '{key}' cannot be swept")
    labels = [recipe.label for recipe in resolve_recipes(document, 0)]
    points = {}
    for values in product(*sweep.values()):
        # Labels are pinned, so that a method keeps its name from point to point.
        changed = document
        for index, label in enumerate(labels):
            changed = assigned(changed, f"methods.{index}.label", label)
        for key, value in zip(sweep, values, strict=True):
            changed = assigned(changed, key, value)
        points[tuple(map(as_typed, values))] = build_config(changed)
    return Grid(tuple(sweep), _without_untouched_methods(points, tuple(sweep)))


def _without_untouched_methods(
    points: dict[tuple[str, ...], Config], keys: tuple[str, ...]
) -> tuple[tuple[tuple[str, ...], Config], ...]:
    configs = list(points.values())
    if len(configs) == 1 or any(config.settings != configs[0].settings for config in configs):
        return tuple(points.items())
    touched = [
        index
        for index, first in enumerate(configs[0].recipes)
        if any(config.recipes[index].resolved() != first.resolved() for config in configs)
    ]
    if not touched:
        raise InputError(f"sweeps: {' and '.join(keys)} changes nothing for the methods of this config")
    return tuple((at, replace(c, recipes=tuple(c.recipes[i] for i in touched))) for at, c in points.items())
