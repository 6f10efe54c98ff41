"""The source `arrays`."""

from dataclasses import dataclass

from jsrda.features.per_frame.source import FrameSource
from jsrda.store.registry import storable


@storable("arrays")
@dataclass
class Arrays(FrameSource):
    name = "arrays"
