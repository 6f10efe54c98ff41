"""Frames → improved dense trajectories."""

from jsrda.trajectories.rows import Batch, mirror, set_relative_time
from jsrda.trajectories.settings import TrajectorySettings
from jsrda.trajectories.text import format_idt
from jsrda.trajectories.tracker import track, warm_up

__all__ = ["Batch", "TrajectorySettings", "format_idt", "mirror", "set_relative_time", "track", "warm_up"]
