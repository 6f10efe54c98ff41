"""The sources, their sections of the config, and which of them a dataset gets."""

from collections.abc import Callable
from typing import Annotated, Any

from annotated_types import MinLen
from pydantic import field_validator

from jsrda.datasets import Dataset
from jsrda.errors import InputError
from jsrda.features.arrays import Arrays
from jsrda.features.base import Source
from jsrda.features.heat.source import Heat
from jsrda.features.network.settings import NetworkSettings
from jsrda.features.network.source import Network
from jsrda.features.skeleton.settings import SkeletonSettings
from jsrda.features.skeleton.source import Skeleton
from jsrda.features.trajectories.source import Trajectories
from jsrda.features.vectors import Vectors
from jsrda.settings import Settings, unknown
from jsrda.trajectories.settings import TrajectorySettings

# Each is made from its section. Those that read the footage come first, since the first source keeps the time.
SOURCES: dict[str, Callable[[dict[str, Any]], Source]] = {
    kind.name: kind for kind in (Trajectories, Network, Heat, Skeleton, Arrays)
}


class SourceSettings(Settings):
    features: Annotated[tuple[str, ...], MinLen(1)] | None = None  # None: what suits the dataset's files
    trajectories: TrajectorySettings = TrajectorySettings()
    network: NetworkSettings = NetworkSettings()
    skeleton: SkeletonSettings = SkeletonSettings()

    @field_validator("features")
    @classmethod
    def _known_sources(cls, names: tuple[str, ...] | None) -> tuple[str, ...] | None:
        """In one order, so that the way they are listed changes no vector."""
        wanted = [name.lower() for name in names or ()]
        for name in wanted:
            if name not in SOURCES:
                raise ValueError(unknown("source", name, SOURCES))
        return tuple(name for name in SOURCES if name in wanted) or None


def sources_for(dataset: Dataset, settings: SourceSettings) -> tuple[Source, ...]:
    if dataset.features is not None:
        if settings.features not in (None, (Arrays.name,)):
            raise InputError(f"{dataset.name}: it holds ready-made vectors, so the config must not set `features`")
        return (Vectors(dataset.features.shape[1]),)
    sections, default = settings.model_dump(include=set(SOURCES)), dataset.default_source
    if default == Heat.name and Trajectories.name in settings.model_fields_set:  # its settings are not to be ignored
        default = Trajectories.name
    return tuple(SOURCES[name](sections.get(name, {})) for name in settings.features or [default])
