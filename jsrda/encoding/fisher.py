"""Fisher vectors: how a clip's descriptors pull on a Gaussian mixture."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Literal, Self, get_args

import numpy as np
from annotated_types import Ge, Gt, Le

from jsrda.encoding.bag import BagEncoder, subsample
from jsrda.encoding.base import unit
from jsrda.encoding.mixture import Mixture, fit_mixture
from jsrda.encoding.products import product, widened
from jsrda.features.columns import Columns
from jsrda.kernels import cached_kernel
from jsrda.store.registry import storable

Position = Literal["height", "time", "x"]
POSITIONS = get_args(Position)
# About 200 samples for each column of the widest descriptor.
PCA_SAMPLES = 20_000
# A standard deviation below this is rounding: descriptors and positions are of order 1.
CONSTANT = 1e-6


@storable("fisher", "columns_", "centre_", "position_scales_", "axes_", "weights_", "means_", "variances_")
@dataclass(eq=False, repr=False)
class Fisher(BagEncoder):
    """For each descriptor: PCA, the position appended, a mixture's gradients, signed square root, unit length."""

    _tables = ("_mixtures", "_projections")
    even_values = True

    gaussians: Annotated[int, Ge(1), Le(1024)] = 32
    pca_share: Annotated[float, Gt(0), Le(1)] = 0.5
    position: tuple[Position, ...] = ("height", "time")
    iterations: Annotated[int, Ge(1), Le(1000)] = 20
    mirror: Annotated[float, Ge(0), Le(1)] = 0.0  # the weight of each row's left-right mirror image
    balance: Annotated[float, Ge(0), Le(1)] = 0.0  # each Gaussian's gradient is divided by its length to this power

    def dimensions_for(self, columns: Columns) -> int:
        positions = len(self._positions(columns))
        return 2 * self.gaussians * sum(self._components(part) + positions for part in self._parts(columns))

    def in_standard_order(self) -> Self:
        self.position = tuple(name for name in POSITIONS if name in self.position)
        return super().in_standard_order()

    def for_steps(self, columns: Columns) -> Self:
        return replace(self, position=tuple(name for name in self.position if name != "time"))

    def _fitted_dimensions(self) -> int:
        return 2 * sum(means.size for means in self.means_)

    def _learn(self, samples: np.ndarray, random: np.random.Generator) -> None:
        self.__dict__.pop("_projections", None)
        source = self._source
        if self.mirror and source.mirror:
            samples = np.concatenate([samples[::2], source.mirror(samples[1::2])])
        some = subsample(samples, PCA_SAMPLES, random)
        self.centre_ = some.mean(axis=0, dtype=np.float64).astype(np.float32)
        centred = some - self.centre_
        deviations = centred[:, self._positions(source)].std(axis=0)
        self.position_scales_ = np.divide(1, deviations, out=np.zeros_like(deviations), where=deviations > CONSTANT)
        self.axes_ = [_principal_axes(centred[:, part], self._components(part)) for part in self._parts(source)]
        reduced = self._reduce(samples, sides=1)
        self._mixtures = [fit_mixture(part[0], self.gaussians, self.iterations, random) for part in reduced]
        self.weights_ = [mixture.weights for mixture in self._mixtures]
        self.means_ = [mixture.means for mixture in self._mixtures]
        self.variances_ = [mixture.variances for mixture in self._mixtures]

    def _empty_totals(self) -> list[np.ndarray]:
        return [np.zeros((len(means), 1 + 2 * means.shape[1])) for means in self.means_]

    def _add(self, totals: list[np.ndarray], chunk: np.ndarray, memo: dict[Any, Any]) -> None:
        weights = (1, self.mirror) if self.mirror and self._source.mirror else (1,)
        for total, mixture, part in zip(totals, self._mixtures, self._reduce(chunk, len(weights)), strict=True):
            for side, weight in enumerate(weights):
                total += weight * mixture.statistics(part[side])

    def _vector(self, totals: list[np.ndarray]) -> np.ndarray:
        gradients = (mixture.gradients(total) for mixture, total in zip(self._mixtures, totals, strict=True))
        return unit(np.concatenate([unit(_rooted(part, float(self.balance)).ravel()) for part in gradients]))

    def _reduce(self, rows: np.ndarray, sides: int) -> Iterator[np.ndarray]:
        """Each descriptor's principal components and then its position, (sides, n, d). Side 1 is the mirror image."""
        positions = self._positions(self._source)
        places = np.repeat(rows[:, None, positions], sides, axis=1)
        if self._source.positions.get("x") in positions:
            places[:, 1:, -1] = 1 - places[:, 1:, -1]
        places = np.ascontiguousarray((places - self.centre_[positions]) * self.position_scales_)
        for part, (projections, offset) in zip(self._parts(self._source), self._projections, strict=True):
            yield _assembled(product(rows, projections[sides - 1], part.start), offset, places)

    @cached_property
    def _projections(self) -> list[tuple[list[np.ndarray], np.ndarray]]:
        """For each descriptor, its axes, alone and beside their mirror images; and the centre on them.

        A flip only permutes and negates columns, so it is cheaper to flip the axes once than every row.
        """
        source, tables = self._source, []
        for part, axes in zip(self._parts(source), self.axes_, strict=True):
            wide = np.zeros((len(axes), source.width), np.float32)
            wide[:, part] = axes
            sides = [wide, np.vstack([wide, source.mirror(wide)])] if source.mirror else [wide]
            tables.append(([widened(each[:, part].T) for each in sides], wide @ self.centre_))
        return tables

    def _components(self, part: slice) -> int:
        return max(1, round(self.pca_share * (part.stop - part.start)))

    def _positions(self, columns: Columns) -> list[int]:
        return [columns.positions[name] for name in POSITIONS if name in self.position and name in columns.positions]

    @cached_property
    def _mixtures(self) -> list[Mixture]:
        return [Mixture(*arrays) for arrays in zip(self.weights_, self.means_, self.variances_, strict=True)]


@cached_kernel()
def _assembled(projected: np.ndarray, offset: np.ndarray, places: np.ndarray) -> np.ndarray:
    """(sides, n, d), from the sides' components, which lie side by side, and their places, (n, sides, positions)."""
    count, sides, positions = places.shape
    width = len(offset)
    reduced = np.empty((sides, count, width + positions), np.float32)
    for row in range(count):
        for side in range(sides):
            for column in range(width):
                reduced[side, row, column] = projected[row, np.uint64(side * width + column)] - offset[column]
            for column in range(positions):
                reduced[side, row, np.uint64(width + column)] = places[row, side, column]
    return reduced


@cached_kernel(fastmath=True, error_model="numpy")
def _rooted(gradients: np.ndarray, balance: float) -> np.ndarray:
    """Signed square roots, each Gaussian's divided by their length to the power `balance`."""
    rooted = np.empty_like(gradients)
    for kind in range(len(gradients)):
        for gaussian in range(gradients.shape[1]):
            total = 0.0
            for column in range(gradients.shape[2]):
                total += abs(gradients[kind, gaussian, column])
            scale = max(total, CONSTANT**2) ** (-balance / 2)
            for column in range(gradients.shape[2]):
                value = gradients[kind, gaussian, column]
                rooted[kind, gaussian, column] = math.copysign(scale * math.sqrt(abs(value)), value)
    return rooted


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
