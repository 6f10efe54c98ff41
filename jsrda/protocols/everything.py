"""The one fold that a saved model is fitted on."""

from collections.abc import Iterable
from dataclasses import replace

from jsrda.protocols.folds import Fold, group_takes, is_pair, make_fold
from jsrda.records import Clip, Task


def train_on_everything(clips: Iterable[Clip], task: Task) -> Fold:
    """Every labelled clip of the task's views, every pair, and the target clips that are in no pair."""
    takes = group_takes(clip for clip in clips if task.view_of(clip) in task.views)
    fold = make_fold("all", task, pairs=takes, labelled=takes, queried=())
    targets = [(clip, is_pair(take, task)) for take in takes for clip in take.clips if task.is_target(clip)]
    labelled = dict.fromkeys([*fold.labelled, *(clip for clip, _ in targets if clip.label is not None)])
    return replace(fold, labelled=(*labelled,), unpaired=tuple(clip for clip, paired in targets if not paired))
