"""Fisher vectors: how a clip's descriptors pull on a Gaussian mixture."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from annotated_types import Ge, Gt, Le

from jsrda.encoding.base import Encoder, subsample, unit
from jsrda.encoding.mixture import Mixture, fit_mixture
from jsrda.trajectories.columns import RELATIVE_TIME, RELATIVE_X, RELATIVE_Y
from jsrda.trajectories.rows import mirror

Position = Literal["height", "time", "x"]
POSITIONS: dict[Position, int] = {"height": RELATIVE_Y, "time": RELATIVE_TIME, "x": RELATIVE_X}
# About 200 samples for each column of the widest descriptor.
PCA_SAMPLES = 20_000
# A standard deviation below this is rounding: descriptors and positions are of order 1.
CONSTANT = 1e-6


@dataclass(eq=False, repr=False)
class Fisher(Encoder):
    """For each descriptor: PCA, the position appended, a mixture's gradients, signed square root, unit length."""

    gaussians: Annotated[int, Ge(1), Le(1024)] = 32
    pca_share: Annotated[float, Gt(0), Le(1)] = 0.5
    position: tuple[Position, ...] = ("height", "time")
    iterations: Annotated[int, Ge(1), Le(1000)] = 20
    mirror: Annotated[float, Ge(0), Le(1)] = 0.0  # the weight of each trajectory's left-right mirror image
    balance: Annotated[float, Ge(0), Le(1)] = 0.0  # each Gaussian's gradient is divided by its length to this power

    @property
    def dimensions(self) -> int:
        if hasattr(self, "means_"):
            return 2 * sum(means.size for means in self.means_)
        return 2 * self.gaussians * sum(self._components(part) + len(self._positions) for part in self._columns)

    def _learn(self, samples: np.ndarray, random: np.random.Generator) -> None:
        self.__dict__.pop("_mixtures", None)
        if self.mirror:
            samples = np.concatenate([samples[::2], mirror(samples[1::2])])
        some = subsample(samples, PCA_SAMPLES, random)
        self.centre_ = some.mean(axis=0, dtype=np.float64).astype(np.float32)
        centred = some - self.centre_
        deviations = centred[:, self._positions].std(axis=0)
        self.position_scales_ = np.divide(1, deviations, out=np.zeros_like(deviations), where=deviations > CONSTANT)
        self.axes_ = [_principal_axes(centred[:, part], self._components(part)) for part in self._columns]
        mixtures = [fit_mixture(part, self.gaussians, self.iterations, random) for part in self._reduce(samples)]
        self.weights_ = [mixture.weights for mixture in mixtures]
        self.means_ = [mixture.means for mixture in mixtures]
        self.variances_ = [mixture.variances for mixture in mixtures]

    def _pool(self, chunks: Iterator[np.ndarray]) -> np.ndarray:
        totals = [np.zeros((len(means), 1 + 2 * means.shape[1])) for means in self.means_]
        for chunk in chunks:
            for weight, rows in [(1, chunk), (self.mirror, mirror(chunk))] if self.mirror else [(1, chunk)]:
                for total, mixture, part in zip(totals, self._mixtures, self._reduce(rows), strict=True):
                    total += weight * mixture.statistics(part)
        gradients = (mixture.gradients(total) for mixture, total in zip(self._mixtures, totals, strict=True))
        return np.concatenate([self._normalised(part) for part in gradients])

    def _normalised(self, gradients: np.ndarray) -> np.ndarray:
        sizes = np.abs(gradients)
        rooted = np.copysign(np.sqrt(sizes), gradients)
        if self.balance:
            rooted /= np.maximum(sizes.sum(axis=-1, keepdims=True), CONSTANT**2) ** (self.balance / 2)
        return unit(rooted.ravel())

    def _reduce(self, rows: np.ndarray) -> Iterator[np.ndarray]:
        """Each descriptor's principal components with the standardised position after them, (n, d)."""
        position = (rows[:, self._positions] - self.centre_[self._positions]) * self.position_scales_
        for part, axes in zip(self._columns, self.axes_, strict=True):
            reduced = np.empty((len(rows), len(axes) + position.shape[1]), np.float32)
            np.matmul(rows[:, part], axes.T, out=reduced[:, : len(axes)])
            reduced[:, : len(axes)] -= axes @ self.centre_[part]
            reduced[:, len(axes) :] = position
            yield reduced

    def _components(self, part: slice) -> int:
        return max(1, round(self.pca_share * (part.stop - part.start)))

    @property
    def _positions(self) -> list[int]:
        return [column for name, column in POSITIONS.items() if name in self.position]

    @cached_property
    def _mixtures(self) -> list[Mixture]:
        return [Mixture(*arrays) for arrays in zip(self.weights_, self.means_, self.variances_, strict=True)]


def _principal_axes(centred: np.ndarray, count: int) -> np.ndarray:
    """(count, d), with one scale that gives the components a mean variance of 1, like a standardised position.

    An axis along which the samples do not vary is arbitrary, so it is zero.
    """
    variances, axes = np.linalg.eigh((centred.T @ centred).astype(np.float64) / len(centred))
    variances, axes = variances[::-1][:count], axes.T[::-1][:count]
    varies = variances > max(CONSTANT**2, CONSTANT * variances[0])
    # An eigenvector's sign depends on the LAPACK build: make its largest entry positive.
    signs = np.sign(axes[np.arange(count), np.abs(axes).argmax(axis=1)])
    scales = varies * signs / np.sqrt(max(variances.mean(), CONSTANT**2))
    # In the order that a stored model has, so that its products round alike.
    return np.ascontiguousarray(axes * scales[:, None], np.float32)
