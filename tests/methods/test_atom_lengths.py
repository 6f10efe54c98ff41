import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import orthogonal_mp

from jsrda.methods import ksvd, omp
from tests.methods.samples import unit

RANDOM = np.random.default_rng(0)
SIGNALS, ATOMS = RANDOM.standard_normal((30, 12)), unit(RANDOM.standard_normal((20, 12)))
LENGTHS = np.geomspace(1e-8, 1e4, 20)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_omp_takes_atoms_of_any_length(dtype):
    atoms = np.vstack([ATOMS * LENGTHS[:, None], np.zeros(12)])
    codes = omp(SIGNALS.astype(dtype), atoms.astype(dtype), 4)
    assert codes.dtype == dtype and not codes[:, -1].any()
    assert_allclose(codes[:, :-1] * LENGTHS, orthogonal_mp(ATOMS.T, SIGNALS.T, n_nonzero_coefs=4).T, atol=1e-4)


def test_ksvd_starts_from_atoms_of_any_length():
    found, expected = ksvd(SIGNALS, ATOMS * LENGTHS[:, None], 3, 2), ksvd(SIGNALS, ATOMS, 3, 2)
    assert_allclose(np.abs(np.sum(found * expected, axis=1)), 1, atol=1e-6)
