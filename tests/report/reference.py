"""The metrics as their definitions read, one prediction at a time."""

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
    if protocol == "random-split":
        return {"accuracy": mean(map(accuracy, _by("repeat", predictions)))}
    return {"accuracy": accuracy(predictions)}
