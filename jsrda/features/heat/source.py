"""The source `heat`."""

from dataclasses import dataclass

from jsrda.features.per_frame.source import FrameSource
from jsrda.store.registry import storable


@storable("heat")
@dataclass
class Heat(FrameSource):
    name = "heat"
