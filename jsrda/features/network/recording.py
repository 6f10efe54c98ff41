"""The rows of new footage, whole or span by span as it arrives."""

import numpy as np

from jsrda.features.base import Blocks, Recording
from jsrda.features.network.footage import Excerpt, Footage
from jsrda.features.network.viewer import Viewer
from jsrda.video import Video


class ViewedRecording(Footage, Recording):
    """A window is sampled like a clip of the same frames, so each costs one pass through the network."""

    def __init__(self, viewer: Viewer, excerpt: Excerpt, opened: Video | None = None) -> None:
        super().__init__(excerpt, viewer.sampling, opened)
        self._viewer = viewer

    def whole(self) -> Blocks:
        return [self._viewer.rows(self.sample_whole()).astype(np.float32)]

    def span(self, first: int, last: int) -> Blocks:
        return [self._viewer.rows(self.sample(first, last)).astype(np.float32)]
