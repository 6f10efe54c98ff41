"""Frames → improved dense trajectories. Names are imported on first use, so the settings need no numba."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jsrda.trajectories.rows import Batch, mirror, set_relative_time
    from jsrda.trajectories.settings import TrajectorySettings
    from jsrda.trajectories.text import format_idt
    from jsrda.trajectories.tracker import track, warm_up

__all__ = ["Batch", "TrajectorySettings", "format_idt", "mirror", "set_relative_time", "track", "warm_up"]

_MODULES = {
    "Batch": "rows",
    "TrajectorySettings": "settings",
    "format_idt": "text",
    "mirror": "rows",
    "set_relative_time": "rows",
    "track": "tracker",
    "warm_up": "tracker",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
