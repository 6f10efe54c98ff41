"""JSRDA's second stage: a dictionary per view, under which all views of a take have the same sparse code."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Annotated, Self

import numpy as np
from annotated_types import Ge, Gt, Le

from jsrda.methods.algebra import leading_eigenpairs, reciprocal, squared_lengths, unit_rows
from jsrda.methods.base import Estimator
from jsrda.methods.inputs import check_features, check_pairs
from jsrda.methods.sparse_coding import ksvd, omp_from_products
from jsrda.parallel.scheduler import on_one_thread
from jsrda.store.registry import storable

Atoms = Annotated[int, Ge(1), Le(20_000)]  # a view's Gram matrix takes up to 8·atoms² bytes


@storable("transferable-dictionaries", "pairs_", "mixing_")
@dataclass(eq=False, repr=False)
class TransferableDictionaries(Estimator):
    """K-SVD on each take's views joined end to end; the atoms are then cut into a dictionary per view.

    Every atom is a combination of the takes, so view v's dictionary is `mixing_ @ pairs_[v]`. It is never formed:
    learning and coding need only products with the takes.
    """

    atoms: Atoms = 1000
    sparsity: Annotated[int, Ge(1)] = 50
    rounds: Annotated[int, Ge(1)] = 10
    shortest_atom: Annotated[float, Gt(0)] = 1e-3
    seed: Annotated[int, Ge(0)] = 0

    def fit(self, pairs: np.ndarray) -> Self:
        """pairs: (views, takes, columns)."""
        self._start_fit()
        self.pairs_ = check_pairs(pairs)
        self.mixing_ = self._learn(np.sum(self._take_products, axis=0))
        return self

    def fit_transform(self, pairs: np.ndarray) -> np.ndarray:
        """(views, takes, columns) → (views, takes, atoms)."""
        views, takes, _ = self.fit(pairs).pairs_.shape
        codes = np.zeros((views, takes, self.atoms))
        for view, products in enumerate(self._take_products):
            own = np.zeros(0, int)
            if self.atoms >= takes:  # a clip is then a multiple of its own atom, and OMP would end after that one
                cut = np.sqrt(products.diagonal()) * self.mixing_.diagonal()
                own = np.flatnonzero(cut >= self.shortest_atom)
                codes[view, own, own] = 1 / self.mixing_[own, own]
            if len(others := np.setdiff1d(np.arange(takes), own)):
                codes[view, others] = self._code(products[others], view)
        return codes

    def transform(self, rows: np.ndarray, view: int) -> np.ndarray:
        """(rows, columns) → (rows, atoms): codes on the dictionary of that view."""
        return self._code(check_features(rows, self.pairs_.shape[2]) @ self._float64_pairs[view].T, view)

    def _learn(self, products: np.ndarray) -> np.ndarray:
        """(atoms, takes): the unit atoms as combinations of the joined takes, whose Gram matrix is `products`."""
        takes = len(products)
        random = np.random.default_rng(self.seed)
        if self.atoms >= takes:  # each take is an atom, so the fit is exact and K-SVD has nothing to do
            surplus = random.standard_normal((self.atoms - takes, takes))
            squares = np.concatenate([products.diagonal(), np.einsum("ij,ij->i", surplus @ products, surplus)])
            return np.vstack([np.eye(takes), surplus]) * reciprocal(np.sqrt(np.maximum(squares, 0)))[:, None]
        values, vectors = leading_eigenpairs(products, takes)
        coordinates = vectors * np.sqrt(values)
        start = unit_rows(coordinates[random.choice(takes, self.atoms, replace=False)])
        return ksvd(coordinates, start, self.sparsity, self.rounds) @ (vectors / np.sqrt(values)).T

    def _code(self, take_products: np.ndarray, view: int) -> np.ndarray:
        """OMP on the view's normalised atoms, with the coefficients scaled back to the atoms as they were cut."""
        if view not in self._atoms_by_view:
            from scipy.linalg.lapack import dpstrf  # pivoted Cholesky

            # A limit on threads holds only for the libraries that were loaded when it was set.
            factor, order, rank, _ = on_one_thread(partial(dpstrf, lower=True), self._take_products[view])
            atoms = self.mixing_ @ np.tril(factor)[np.argsort(order), :rank]  # in an orthonormal basis
            scale = reciprocal(np.sqrt(squared_lengths(atoms)), self.shortest_atom)
            atoms = (atoms * scale[:, None]).astype(self.pairs_.dtype, copy=False)
            self._atoms_by_view[view] = atoms @ atoms.T, scale, rank
        gram, scale, rank = self._atoms_by_view[view]
        return omp_from_products(gram, take_products @ self.mixing_.T * scale, min(self.sparsity, rank)) * scale

    @cached_property
    def _float64_pairs(self) -> np.ndarray:
        """In float64: products with them must show the rank, and must not depend on the size of a batch."""
        return np.asarray(self.pairs_, float)

    @cached_property
    def _take_products(self) -> list[np.ndarray]:
        return [rows @ rows.T for rows in self._float64_pairs]

    @cached_property
    def _atoms_by_view(self) -> dict[int, tuple[np.ndarray, np.ndarray, int]]:
        """For the views coded so far: the normalised atoms' Gram matrix, 1/length of the cut atoms, and their rank."""
        return {}
