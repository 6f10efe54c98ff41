"""The one fold that a saved model is fitted on."""

from collections.abc import Iterable
from dataclasses import replace

from jsrda.datasets.clips import Clip
from jsrda.protocols.folds import Fold, group_takes, is_pair, make_fold
from jsrda.protocols.tasks import Task


def train_on_everything(clips: Iterable[Clip], task: Task) -> Fold:
    """Every labelled source clip, every pair, and the remaining target clips without their labels."""
    takes = group_takes(clip for clip in clips if task.view_of(clip) in task.views)
    fold = make_fold("all", task, pairs=takes, labelled=takes, queried=())
    labelled = set(fold.labelled)
    rest = (clip for take in takes if not is_pair(take, task) for clip in take.clips)
    return replace(fold, unpaired=tuple(clip for clip in rest if task.is_target(clip) and clip not in labelled))
