"""The sources, and which one a dataset gets."""

from collections.abc import Mapping
from typing import Any

from jsrda.datasets import Dataset
from jsrda.features.base import Source
from jsrda.features.trajectories.source import Trajectories
from jsrda.features.vectors import Vectors

SECTIONS = ("trajectories",)  # the sections of a config that belong to sources


def source_for(dataset: Dataset, sections: Mapping[str, Any]) -> Source:
    return Trajectories(sections["trajectories"]) if dataset.features is None else Vectors(dataset.features.shape[1])
