"""The source `network`."""

from dataclasses import dataclass

from jsrda.features.per_frame.source import FrameSource
from jsrda.store.registry import storable


@storable("network")
@dataclass
class Network(FrameSource):
    name = "network"
