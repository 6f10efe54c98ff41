"""OMP beside SPAMS, our PCA and SVM vote beside scikit-learn's, and whole fits beside the tests' literal versions."""

import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
from sklearn.decomposition import PCA
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from jsrda.methods import JSRDA, REWS, UNLABELLED, LinearSVM, PrincipalComponents, omp
from scripts.bench.measure import Comparison, Cost, cost

# Imported by name, so that the type checker does not follow into the tests.
reference = import_module("tests.methods.reference")
samples = import_module("tests.methods.samples")


def run() -> Iterator[Comparison]:
    yield from sparse_coding()
    yield from svm_steps()
    yield jsrda_fold(2)
    yield jsrda_fold(5)
    yield rews_split()


def sparse_coding() -> Iterator[Comparison]:
    try:
        import spams
    except ImportError:
        print("OMP is not compared: its peer comes with the extra `bench`")
        return
    rows = samples.scene(1, 1430, 2000, 11)[0][0].astype(float)
    signals, atoms = rows[:330], samples.unit(rows[330:])

    def peer() -> Any:
        return spams.omp(signals.T, atoms.T, L=50, numThreads=1)

    def error(codes: np.ndarray) -> float:
        return float(np.linalg.norm(signals - codes @ atoms) / np.linalg.norm(signals))

    peer_cost, peer_error = cost(peer), error(peer().toarray().T)
    # The peer runs in float64 both times: spams-bin 2.6.14 returns empty codes for float32.
    for dtype in (np.float32, np.float64):
        ours = partial(omp, signals.astype(dtype), atoms.astype(dtype), 50)
        yield Comparison(
            f"OMP in {dtype.__name__}: 330 signals, 1,100 atoms, d = 2,000, sparsity 50",
            "spams.omp in float64",
            cost(ours),
            peer_cost,
            f"relative residual {error(ours()):.4f}, the peer's {peer_error:.4f}",
        )


def svm_steps() -> Iterator[Comparison]:
    """The two steps of method `svm` that do not call scikit-learn."""
    (rows,), labels = samples.scene(1, 600, 4000, 12, spread=1.5)
    training = rows[:360].astype(float)
    # Of the solvers that take a share of the variance, the other one would decompose a 4,000 × 4,000 matrix.
    components, pca = PrincipalComponents(0.99), PCA(0.99, svd_solver="full")
    costs = cost(lambda: components.fit_transform(training)), cost(lambda: pca.fit_transform(training))
    reduced = components.transform(rows)
    note = f"{reduced.shape[1]} components, the peer's {pca.n_components_}"
    yield Comparison("PCA: 360 clips, d = 4,000", "sklearn PCA", *costs, note)

    training, queries = reduced[:360], reduced[360:]
    svm = LinearSVM(10).fit(training, labels[:360])
    svc = SVC(C=10, kernel="precomputed").fit(training @ training.T, labels[:360])  # faster than kernel="linear"
    votes = (lambda: svm.predict_with_score(queries)[0], lambda: svc.predict(queries @ training.T))
    note = f"{np.sum(votes[0]() == votes[1]())} of {len(queries)} predictions agree"
    yield Comparison("SVM vote: 240 clips, 12 classes", "sklearn SVC.predict", cost(votes[0]), cost(votes[1]), note)


def jsrda_fold(views: int) -> Comparison:
    fold = samples.class_out(*samples.scene(views, 330, 2000, 11))
    return beside_literal(
        f"JSRDA fold: 330 takes, {views} views",
        lambda: fold.fit(JSRDA()).predict(fold.queries),
        lambda: reference.jsrda(fold),
    )


def rews_split() -> Comparison:
    (rows,), labels = samples.scene(1, 600, 4000, 12, spread=1.5)
    known = np.where(np.arange(600) < 360, labels, UNLABELLED)
    return beside_literal(
        "REWS split: 600 clips",
        lambda: REWS().fit(rows, known).predict(rows[360:]),
        lambda: reference.rews(rows[:360], labels[:360], rows[360:])[0],
    )


def beside_literal(work: str, ours: Callable[[], np.ndarray], literal: Callable[[], np.ndarray]) -> Comparison:
    """The literal version is slow, so one run gives its time, its memory and its predictions."""
    with threadpool_limits(1):
        tracemalloc.start()
        start = time.process_time()
        expected = literal()
        peer = Cost(time.process_time() - start, tracemalloc.get_traced_memory()[1] / 1e6)
        tracemalloc.stop()
    note = f"{np.sum(ours() == expected)} of {len(expected)} predictions agree"
    return Comparison(work, "literal dense version", cost(ours), peer, note)
