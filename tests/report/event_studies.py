"""Made-up searches for events."""

import random

from jsrda.records import EventOutcome, Label, SearchedRecording, Study
from tests.report.studies import ACTIONS

FPS = 20
PROTOCOL = "leave-one-actor-out"
SINGLE = (("all",), "all")


def event(label, start, end, score=1.0):
    return Label("clip", label, score, start, end, FPS, start / FPS, (end + 1) / FPS)


def searched(name, fold, seconds, classes=ACTIONS, pause=60, skill=0.85):
    """Events of two to four seconds, up to `pause` frames apart. The errors are misses, wrong labels and bad cuts."""
    generator, true, found, start = random.Random(name), [], [], 0
    while (start := start + generator.randrange(pause)) + 140 < seconds * FPS:
        label, end = generator.choice(classes), start + generator.randrange(40, 80)
        true.append(event(label, start, end))
        right = [event(label, start + 4, end - 2, 0.75)]
        wrong = [], [event(generator.choice(classes), start, end, 0.5)], [event(label, start + 30, end + 30, 0.5)]
        found += right if generator.random() < skill else generator.choice(wrong)
        start = end + 1
    return SearchedRecording(name, fold, seconds, tuple(true), tuple(found))


def search(count=6, seconds=60, task=SINGLE, folds=6, **options):
    recordings = [searched(f"{task[1]}/take-{n}.mp4", f"actor{n % folds}", seconds, **options) for n in range(count)]
    thresholds = {f"actor{fold}": 0.35 + 0.05 * fold for fold in range(folds)}
    return EventOutcome(PROTOCOL, *task, tuple(recordings), thresholds)


def of_recordings(*recordings):
    return EventOutcome(PROTOCOL, *SINGLE, recordings)


def event_study(*events, outcomes=()):
    return Study("d", "rendered", 9, outcomes, events=events)
