"""The source `skeleton`."""

from dataclasses import dataclass

from jsrda.features.per_frame.source import FrameSource
from jsrda.store.registry import storable


@storable("skeleton")
@dataclass
class Skeleton(FrameSource):
    name = "skeleton"
