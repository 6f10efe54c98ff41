"""The clip table → folds."""

from jsrda.protocols.everything import train_on_everything
from jsrda.protocols.folds import Fold, ProtocolSettings, Skipped
from jsrda.protocols.registry import MEAN_CLASS_ACCURACY, PROTOCOLS, Protocol, Split, split
from jsrda.protocols.tasks import SINGLE, expand_tasks
from jsrda.records import Task

__all__ = [
    "MEAN_CLASS_ACCURACY",
    "PROTOCOLS",
    "SINGLE",
    "Fold",
    "Protocol",
    "ProtocolSettings",
    "Skipped",
    "Split",
    "Task",
    "expand_tasks",
    "split",
    "train_on_everything",
]
