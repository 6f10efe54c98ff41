"""A method's scores → a probability for each class, and whether a clip is like none of them."""

from dataclasses import dataclass, replace

import numpy as np

from jsrda.methods import Method
from jsrda.store.registry import storable

LOST_SHARE = 0.05  # of the held-out clips, which score below `lowest`
_SHARPNESS = (0.01, 1000.0)  # its bounds; above 0, so that the classes keep their order
_LEVELLING_PENALTY = 2.0  # against the summed log loss, so that a few clips leave it near 0


@storable("calibration")
@dataclass(frozen=True, eq=False)
class Calibration:
    """Temperature scaling. For a clip's scores s, whose standard deviation over the C classes is d:

    p = (1 − ε) softmax(sharpness · (s / spread) / (d / spread)^levelling) + ε / C, with ε = doubt · C / (C − 1).
    """

    spread: float  # the usual d
    sharpness: float
    levelling: float  # from 0 to 1: how far a clip's own d sets its temperature
    doubt: float  # no probability passes 1 − doubt
    lowest: float  # a clip whose best score is not between these is unlike every class
    highest: float

    @classmethod
    def fitted(cls, scores: np.ndarray, labels: np.ndarray) -> "Calibration":
        """To the scores (clips, classes) of fits that had not seen those clips, and their class numbers."""
        from scipy.optimize import minimize

        count, classes = scores.shape
        # Laplace's rule, as in Platt's scaling: after n clips that were all right, the next is wrong 1 time in n + 2.
        doubt = 1 / (count + 2)
        targets = np.where(labels[:, None] == np.arange(classes), 1 - doubt, doubt / (classes - 1))
        best = np.sort(scores.max(axis=1))
        # A new clip falls below the k-th lowest of n with a chance of k / (n + 1).
        lowest = best[max(int(LOST_SHARE * (count + 1)) - 1, 0)]
        # A linear method gives ever higher scores to vectors that lie ever further from all that it has seen.
        highest = best[-1] + np.ptp(scores)
        start = cls(float(scores.std(axis=1).mean()) or 1.0, 1.0, 0.0, doubt, float(lowest), float(highest))

        def at(point: np.ndarray) -> "Calibration":
            return replace(start, sharpness=float(np.exp(point[0])), levelling=float(point[1]))

        def loss(point: np.ndarray) -> float:
            log_loss = -np.sum(targets * np.log(at(point).probabilities(scores)))
            return float(log_loss + _LEVELLING_PENALTY * point[1] ** 2) / count

        # The loss is flat where the softmax is saturated, so a search needs a good start.
        coarse = min((np.array([np.log(each), 0]) for each in np.geomspace(*_SHARPNESS, 24)), key=loss)
        return at(minimize(loss, coarse, bounds=[np.log(_SHARPNESS), (0, 1)], tol=1e-10).x)

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """(clips, classes), like the scores. The class with the highest score has the highest probability."""
        rows, classes, winners = np.arange(len(scores)), scores.shape[1], scores.argmax(axis=1)
        behind = (scores - scores.max(axis=1, keepdims=True)) / self.spread
        own_spreads = behind.std(axis=1, keepdims=True)
        odds = np.exp(self.sharpness * behind / np.where(own_spreads > 0, own_spreads, 1) ** self.levelling)
        floor = self.doubt / (classes - 1)
        shares = floor + (1 - classes * floor) * odds / odds.sum(axis=1, keepdims=True)
        # Rounding can level a winner that is only just ahead.
        shares[rows, winners] = np.nextafter(shares.max(axis=1), 1)
        return shares

    def judge(self, method: Method, vector: np.ndarray) -> tuple[np.ndarray, bool]:
        """For one clip's vector, (1, width): each class's probability, and whether it is unlike them all."""
        scores = class_scores(method, vector)
        return self.probabilities(scores)[0], not self.lowest <= scores.max() <= self.highest


def class_scores(method: Method, vectors: np.ndarray) -> np.ndarray:
    """(clips, classes), finite, also for two classes."""
    scores = method.decision_function(vectors)
    if scores.ndim == 1:
        return np.nan_to_num(np.column_stack([-scores, scores]), posinf=1, neginf=-1)
    # The nearest neighbour scores a class without examples at −∞.
    least = np.where(np.isfinite(scores), scores, np.inf).min(axis=1, keepdims=True)
    return np.where(np.isneginf(scores), least - 1, scores)
