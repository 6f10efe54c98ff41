"""What to add to the new camera's scores and step vectors, so that they come out like the old camera's."""

from dataclasses import dataclass

import numpy as np

from jsrda.methods.algebra import reciprocal, solve_positive

WINDOW_RIDGE, STEP_RIDGE = 1.0, 3.0
GAIN = 1.3  # windows are cut anywhere, so their scores are fainter than those of clips
MOST_RESCALING = 2.0


@dataclass(frozen=True, eq=False)
class Twins:
    """The same windows as the two cameras saw them, in rows."""

    old: np.ndarray
    new: np.ndarray
    old_scores: np.ndarray
    new_scores: np.ndarray
    weights: np.ndarray


class ScoreCorrection:
    """The mean of two ridge regressions, which err in different ways.

    One gives the new camera's windows the old camera's scores, after evening out the classes' means and spreads: on
    new people a model favours some classes. The other changes the scores only so that twins get the same.
    """

    def __init__(self, twins: Twins) -> None:
        self._twins, self._origin = twins, twins.old.mean(axis=0)
        self._centred, self._differences = twins.new - self._origin, twins.new - twins.old
        self._grams = self._centred @ self._centred.T, self._differences @ self._differences.T
        # With rows of mean square length 1, the same ridge serves any features.
        self._spread = float(np.mean((twins.old - self._origin) ** 2)) * len(self._origin) or 1.0

    def fitted(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The coefficients and intercepts that these windows teach."""
        twins, among = self._twins, np.ix_(rows, rows)
        old, new, weights = twins.old_scores[rows], twins.new_scores[rows], twins.weights[rows]
        ridge = WINDOW_RIDGE * self._spread / weights
        direct, blind = np.zeros((2, *twins.old_scores.shape), np.float32)
        direct[rows] = solve_positive(self._grams[0][among] + self._spread, evened(old, weights) - new, ridge)
        blind[rows] = solve_positive(self._grams[1][among], old - new, ridge)
        coefficients = (self._centred.T @ direct + self._differences.T @ blind) / 2
        return coefficients, self._spread * direct.sum(axis=0) / 2 - self._origin @ coefficients


def evened(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    centred = scores - np.average(scores, axis=0, weights=weights)
    return scores.mean() + GAIN * centred * _bounded(centred.std(), centred.std(axis=0))


def corrected_axes(axes: np.ndarray, new: np.ndarray, old_steps: np.ndarray) -> np.ndarray:
    """Axes that project the new camera's encoded steps onto the old camera's step vectors.

    Regression shrinks, so each axis is then brought back to the size that the detector learned from.
    """
    gram = new @ new.T
    duals = solve_positive(gram, old_steps - new @ axes, STEP_RIDGE * float(gram.diagonal().mean()))
    moved = axes + new.T @ duals
    sizes = (np.linalg.norm(steps, axis=0) for steps in (old_steps, new @ moved))
    return np.ascontiguousarray(moved * _bounded(*sizes), np.float32)


def _bounded(wanted: np.ndarray | float, actual: np.ndarray) -> np.ndarray:
    return np.clip(wanted * reciprocal(actual, 1e-12), 1 / MOST_RESCALING, MOST_RESCALING)
