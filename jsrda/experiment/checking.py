"""What `jsrda check` says of an experiment's dataset."""

from collections import defaultdict

from jsrda.datasets import summarise
from jsrda.experiment.corpus import Corpus
from jsrda.experiment.runner import Experiment
from jsrda.experiment.training import tasks_of
from jsrda.protocols import split


def describe(experiment: Experiment) -> str:
    corpus, settings = experiment.corpus(), experiment.config.settings
    lines = [summarise(corpus.dataset, settings.dataset).rstrip(), ""]
    if _is_quick(corpus):
        corpus.extract(corpus.dataset.clips)
        lines += corpus.notes()
    lines.append(f"Features: {', '.join(source.name for source in corpus.sources)}")
    tasks = tasks_of(experiment.config, corpus)
    for protocol in settings.protocols:
        by_reason = defaultdict(list)
        for task in tasks:
            by_reason[split(corpus.dataset.clips, task, protocol, settings).skipped].append(str(task))
        lines.append(f"{protocol}: {len(by_reason.pop(None, []))} of {len(tasks)} tasks can run")
        lines += [f"  {reason}: {', '.join(names)}" for reason, names in by_reason.items()]
    return "\n".join(lines)


def unreadable_clips(experiment: Experiment, *, decode: bool) -> list[str]:
    corpus = experiment.corpus()
    faults = [*corpus.failed.values()]
    for source in () if _is_quick(corpus) else corpus.sources:
        source.check()
        faults += source.faults(corpus.dataset, corpus.cache, corpus.scheduler, decode=decode)
    return list(dict.fromkeys(faults))


def _is_quick(corpus: Corpus) -> bool:
    return all(source.quick for source in corpus.sources)
