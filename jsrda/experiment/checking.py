"""What `jsrda check` says of an experiment's dataset."""

from collections import defaultdict
from functools import partial
from itertools import islice

from jsrda.datasets import summarise
from jsrda.errors import InputError
from jsrda.experiment.runner import Experiment
from jsrda.experiment.training import tasks_of
from jsrda.features.trajectories.extraction import Extraction
from jsrda.protocols import split
from jsrda.video import open_video


def describe(experiment: Experiment) -> str:
    corpus, settings = experiment.corpus(), experiment.config.settings
    lines = [summarise(corpus.dataset, settings.dataset).rstrip(), ""]
    tasks = tasks_of(experiment.config, corpus)
    for protocol in settings.protocols:
        by_reason = defaultdict(list)
        for task in tasks:
            by_reason[split(corpus.dataset.clips, task, protocol, settings).skipped].append(str(task))
        lines.append(f"{protocol}: {len(by_reason.pop(None, []))} of {len(tasks)} tasks can run")
        lines += [f"  {reason}: {', '.join(names)}" for reason, names in by_reason.items()]
    return "\n".join(lines)


def unreadable_clips(experiment: Experiment, *, decode: bool) -> list[str]:
    """The causes. Without `decode`, only each clip's beginning is read."""
    corpus = experiment.corpus()
    clips = corpus.dataset.clips if corpus.dataset.features is None else ()
    extractions = [*corpus.extractions(clips, experiment.cache, experiment.scheduler).values()]
    faults = experiment.scheduler.map("read", partial(_fault, decode), extractions)
    return [*corpus.failed.values(), *filter(None, faults)]


def _fault(decode: bool, clip: Extraction) -> str | None:
    try:
        for _ in islice(open_video(clip.path, clip.start, clip.end).timed_frames(), None if decode else 1):
            pass
    except InputError as error:
        return str(error)
    return None
