"""How each protocol's predictions are scored, and what a reader should know about its figures."""

from dataclasses import dataclass

METRIC_NAMES = {
    "accuracy": "accuracy",
    "harmonic_mean": "harmonic mean",
    "unseen_recall": "unseen recall",
    "seen_accuracy": "seen accuracy",
}


@dataclass(frozen=True)
class Reading:
    about: str = ""
    by_class: bool = False  # average over the classes, rather than pool
    by_repeat: bool = False  # score each repeat, then average
    unseen: bool = False  # score the held-out class and the others apart
    leaky: bool = False

    @property
    def metrics(self) -> tuple[str, ...]:
        """The headline metric comes first."""
        return ("harmonic_mean", "unseen_recall", "seen_accuracy") if self.unseen else ("accuracy",)


_READINGS = {
    "leave-one-actor-out": Reading("Each actor is tested on a model trained without them."),
    "unseen-action": Reading(
        "New actors, and one action that the target view never showed in training. The headline is the harmonic "
        "mean of that action's recall and the accuracy on the rest.",
        unseen=True,
    ),
    "random-split": Reading("Mean over random splits of the clips; a person can be on both sides.", by_repeat=True),
    "unpaired": Reading("Trained on all source clips without pairs, and tested on all target clips."),
    "leave-one-class-out": Reading("As published; accuracy is averaged over the classes.", by_class=True, leaky=True),
    "leave-one-class-out-without-actor": Reading(
        "The published protocol, repeated with each actor removed from training and testing.",
        by_class=True,
        by_repeat=True,
        leaky=True,
    ),
}


def reading(protocol: str) -> Reading:
    """A protocol that is not listed is scored by pooled accuracy."""
    return _READINGS.get(protocol, Reading())
