"""LLC, the codebook and Fisher vectors beside their peers, on descriptors of the IXMAS subset."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.cluster import MiniBatchKMeans
from sklearn.metrics import pairwise_distances_argmin_min
from sklearn.mixture import GaussianMixture

from jsrda.encoding import LLC
from jsrda.encoding.base import unit
from jsrda.encoding.mixture import Mixture, fit_mixture
from jsrda.errors import InputError
from jsrda.trajectories import track
from jsrda.trajectories.columns import DESCRIPTORS
from jsrda.video import open_video
from scripts.bench.measure import Comparison, cost

JOINED = slice(DESCRIPTORS["shape"].start, None)


def run() -> Iterator[Comparison]:
    rows = real_trajectories(70_000)
    samples, others = rows[:60_000], rows[60_000:]
    yield compare_llc(samples, others)
    yield from compare_codebooks(samples, others)
    yield compare_fisher(samples, others)


def real_trajectories(count: int) -> np.ndarray:
    """Clip after clip, in a seeded random order, at most 400 of each."""
    folder = Path(os.environ["JSRDA_TEST_DATA"]) / "ixmas-subset"
    paths = sorted(folder.iterdir())
    random = np.random.default_rng(0)
    clips: list[np.ndarray] = []
    for number in random.permutation(len(paths)):
        batches = [batch.rows for batch in track(open_video(paths[number]).frames())]
        if batches:
            clips.append(random.permutation(np.concatenate(batches))[:400])
        if sum(map(len, clips)) >= count:
            return np.concatenate(clips)[:count]
    raise InputError(f"{folder}: fewer than {count} trajectories")


def compare_llc(samples: np.ndarray, clip: np.ndarray) -> Comparison:
    encoder = LLC(words=4000).fit_samples(samples)
    words, descriptors = encoder.codebook_, np.ascontiguousarray(clip[:, JOINED])
    gap = np.abs(encoder.encode([clip]) - batched_llc(descriptors, words)).max()
    return Comparison(
        "LLC: 10,000 × 426 descriptors, 4,000 words",
        "batched NumPy",
        cost(lambda: encoder.encode([clip])),
        cost(lambda: batched_llc(descriptors, words)),
        f"the vectors differ by at most {gap:.0e}",
    )


def batched_llc(descriptors: np.ndarray, words: np.ndarray, neighbours: int = 5, batch: int = 1000) -> np.ndarray:
    pooled = np.zeros(len(words), np.float32)
    half_norms = (words**2).sum(axis=1) / 2
    for start in range(0, len(descriptors), batch):
        rows = descriptors[start : start + batch]
        scores = rows @ words.T
        nearest = np.argpartition(np.subtract(half_norms, scores, out=scores), neighbours)[:, :neighbours]
        shifted = words[nearest] - rows[:, None]
        gram = shifted @ shifted.transpose(0, 2, 1)
        gram += 1e-4 * np.trace(gram, axis1=1, axis2=2)[:, None, None] * np.eye(neighbours, dtype=np.float32)
        weights = np.linalg.solve(gram, np.ones(neighbours, np.float32))
        np.maximum.at(pooled, nearest.ravel(), np.abs(weights / weights.sum(axis=1, keepdims=True)).ravel())
    return unit(pooled)


def compare_codebooks(samples: np.ndarray, others: np.ndarray) -> Iterator[Comparison]:
    """Each peer starts from random samples, as we do. We take the fewest passes that reach its distortion."""
    import faiss

    descriptors, words = np.ascontiguousarray(samples[:, JOINED]), 2000

    def by_faiss(passes: int) -> np.ndarray:
        (means := faiss.Kmeans(descriptors.shape[1], words, niter=passes, min_points_per_centroid=1)).train(descriptors)
        return means.centroids

    def by_batches() -> np.ndarray:
        return (
            MiniBatchKMeans(words, init="random", n_init=1, batch_size=4096, random_state=0)
            .fit(descriptors)
            .cluster_centers_
        )

    def ours(passes: int) -> np.ndarray:
        return LLC(words=words, iterations=passes).fit_samples(samples).codebook_

    def distortion(codebook: np.ndarray) -> float:
        return float(np.mean(pairwise_distances_argmin_min(others[:, JOINED], codebook)[1] ** 2))

    own = {passes: distortion(ours(passes)) for passes in (1, 2, 3, 5, 10)}
    peers: dict[str, Callable[[], np.ndarray]] = {f"faiss, {each} passes": partial(by_faiss, each) for each in (3, 10)}
    for name, peer in (peers | {"MiniBatchKMeans": by_batches}).items():
        reached = distortion(peer())
        passes = min((each for each in own if own[each] <= reached), default=max(own))
        note = f"distortion on other clips {own[passes]:.4f} after {passes} passes, against {reached:.4f}"
        yield Comparison("Codebook: 60,000 × 426, 2,000 words", name, cost(partial(ours, passes)), cost(peer, 1), note)


def compare_fisher(samples: np.ndarray, clip: np.ndarray) -> Comparison:
    """The peer has no PCA, so both sides start from reduced descriptors and the same mixture."""
    from skimage.feature import fisher_vector
    from sklearn.decomposition import PCA

    pca = PCA(48, random_state=0).fit(samples[:, DESCRIPTORS["hog"]])
    training, descriptors = (pca.transform(rows[:, DESCRIPTORS["hog"]]) for rows in (samples, clip))
    mixture = fit_mixture(training, 32, 20, np.random.default_rng(0))
    theirs = GaussianMixture(32, covariance_type="diag")
    theirs.weights_, theirs.means_, theirs.covariances_ = (
        array.astype(np.float32) for array in (mixture.weights, mixture.means, mixture.variances)
    )
    theirs.precisions_cholesky_ = theirs.covariances_**-0.5

    def ours() -> np.ndarray:
        fresh = Mixture(mixture.weights, mixture.means, mixture.variances)
        gradients = fresh.gradients(fresh.statistics(descriptors)).ravel()
        return unit(np.copysign(np.sqrt(np.abs(gradients)), gradients))

    # The peer puts the weights' gradients first, and gives the variances' the opposite sign.
    same = unit(fisher_vector(descriptors, theirs, improved=True)[32:] * np.repeat([1, -1], mixture.means.size))
    return Comparison(
        "Fisher vector: 10,000 × 48 descriptors, 32 Gaussians",
        "skimage fisher_vector",
        cost(ours, repeats=20),
        cost(lambda: fisher_vector(descriptors, theirs, improved=True), repeats=20),
        f"both in float32; cosine between the vectors {ours() @ same:.6f}",
    )
