"""The clip table → folds."""

from jsrda.protocols.everything import train_on_everything
from jsrda.protocols.folds import Fold, ProtocolSettings, Skipped
from jsrda.protocols.registry import PROTOCOLS, Split, split
from jsrda.protocols.tasks import SINGLE, Task, expand_tasks

__all__ = [
    "PROTOCOLS",
    "SINGLE",
    "Fold",
    "ProtocolSettings",
    "Skipped",
    "Split",
    "Task",
    "expand_tasks",
    "split",
    "train_on_everything",
]
