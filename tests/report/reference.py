"""The metrics as their definitions read, one prediction at a time."""

from dataclasses import replace
from itertools import product
from statistics import mean


def accuracy(predictions):
    return 100 * mean(p.label == p.predicted for p in predictions)


def _by(field, predictions):
    return [[p for p in predictions if getattr(p, field) == key] for key in {getattr(p, field) for p in predictions}]


def class_mean(predictions):
    return mean(map(accuracy, _by("label", predictions)))


def metrics(protocol, predictions):
    if protocol == "unseen-action":
        unseen = mean(map(accuracy, _by("held_out", [p for p in predictions if p.label == p.held_out])))
        seen = mean(map(accuracy, _by("held_out", [p for p in predictions if p.label != p.held_out])))
        harmonic = 2 * unseen * seen / (unseen + seen) if unseen + seen else 0
        return {"unseen_recall": unseen, "seen_accuracy": seen, "harmonic_mean": harmonic}
    if protocol == "leave-one-class-out":
        return {"accuracy": class_mean(predictions)}
    if protocol == "leave-one-class-out-without-actor":
        return {"accuracy": mean(map(class_mean, _by("repeat", predictions)))}
    if protocol in ("random-split", "fixed-split"):
        return {"accuracy": mean(map(accuracy, _by("repeat", predictions)))}
    return {"accuracy": accuracy(predictions)}


def all_metrics(protocol, predictions):
    if protocol == "unseen-action":
        return metrics(protocol, predictions)
    by_repeat = protocol in ("random-split", "fixed-split", "leave-one-class-out-without-actor")
    repeats = _by("repeat", predictions) if by_repeat else [predictions]
    return metrics(protocol, predictions) | {"mean_class_accuracy": mean(map(class_mean, repeats))}


def swap_test(protocol, metric, tasks):
    """The difference and its p, by exchanging the two methods' answers for every set of actors, and scoring again.

    `tasks` holds the predictions of (method, baseline) for each task, in the same order.
    """

    def difference(swapped):
        def scored(own, other):
            mixed = [
                replace(p, predicted=q.predicted) if p.actor in swapped else p for p, q in zip(own, other, strict=True)
            ]
            return all_metrics(protocol, mixed)[metric]

        return mean(scored(method, baseline) - scored(baseline, method) for method, baseline in tasks)

    actors = sorted({p.actor for method, _ in tasks for p in method})
    differences = [difference(set(chosen)) for chosen in product(*([None, actor] for actor in actors))]
    return differences[0], mean(abs(each) >= abs(differences[0]) - 1e-9 for each in differences)
