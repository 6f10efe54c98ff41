"""The methods as their equations are written: dense, with clips in columns. No code of the product is used."""

import warnings

import numpy as np
from scipy.linalg import block_diag, eigh, solve
from sklearn.decomposition import PCA
from sklearn.linear_model import orthogonal_mp
from sklearn.metrics import euclidean_distances
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.preprocessing import normalize
from sklearn.svm import SVC


def centring(size):
    return np.eye(size) - 1 / size


def nearest(gallery, labels, queries):
    return labels[euclidean_distances(queries.T, gallery.T).argmin(axis=1)]


def shared_features(views, noise=0.6, layers=1, bandwidth=2.0):
    """views: a (d, N) matrix each. Returns the map from clips to [tanh(Wx); x]."""
    count, q = len(views), 1 - noise
    X = np.stack(views, axis=2).reshape(len(views[0]), -1)  # take by take
    maps = []
    for _ in range(layers):
        takes = np.split(X.T, X.shape[1] // count)
        blocks = [np.exp(-((take[:, None] - take) ** 2).sum(axis=2) / (2 * bandwidth)) for take in takes]
        S = block_diag(*blocks) - np.eye(X.shape[1])
        scatter = X @ X.T
        Q = q**2 * scatter + np.diag(q * (1 - q) * np.diag(scatter) + 1e-5)
        P = q * X @ S @ X.T
        maps.append(solve(Q, P.T, assume_a="pos").T)
        X = np.tanh(maps[-1] @ X)

    def transform(clips):
        hidden = clips
        for W in maps:
            hidden = np.tanh(W @ hidden)
        return np.vstack([hidden, clips])

    return transform


def omp(D, Y, sparsity):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Orthogonal matching pursuit ended prematurely")
        codes = orthogonal_mp(D, Y, n_nonzero_coefs=min(sparsity, D.shape[1]), precompute=True)
    return codes.reshape(D.shape[1], Y.shape[1])


def ksvd(Y, D, sparsity, rounds=10):
    least = np.inf
    for _ in range(rounds):
        X = omp(D, Y, sparsity)
        if np.allclose(Y, D @ X):
            break
        new = D.copy()
        for k in range(D.shape[1]):
            users = X[k] != 0
            if users.any():
                X[k] = 0
                left, values, right = np.linalg.svd(Y[:, users] - new @ X[:, users], full_matrices=False)
                new[:, k], X[k, users] = left[:, 0], values[0] * right[0]
        error = np.sum((Y - new @ X) ** 2)
        if error >= least * (1 - 1e-4):
            break
        D, least = new, error
    return D


def dictionaries(views, atoms=1000, sparsity=50, seed=0):
    """Returns the map from (clips, view) to codes."""
    Y = np.vstack(views)
    takes, random = Y.shape[1], np.random.default_rng(seed)
    if atoms >= takes:
        start = np.hstack([Y, Y @ random.standard_normal((atoms - takes, takes)).T])
    else:
        start = Y[:, random.choice(takes, atoms, replace=False)]
    cuts = np.split(ksvd(Y, normalize(start, axis=0), sparsity), len(views))

    def transform(clips, view):
        lengths = np.linalg.norm(cuts[view], axis=0)
        used = lengths >= 1e-3
        codes = np.zeros((atoms, clips.shape[1]))
        codes[used] = omp(cuts[view][:, used] / lengths[used], clips, sparsity) / lengths[used, None]
        return codes

    return transform


def adaptation(
    sources,
    labels,
    target,
    beta=0.1,
    dimensions=1000,
    iterations=2,
    kernel="rbf",
    closeness=1.0,
    target_variance=1.0,
    balance_mmd=False,
):
    """Returns the map from (clips, domain) to projections, and the last pseudo-labels."""
    everything, known = np.hstack([*sources, target]), np.concatenate(labels)
    guesses = nearest(np.hstack(sources), known, target)
    width = euclidean_distances(everything.T, squared=True).mean()
    lift = {
        "primal": lambda clips: clips,
        "linear": lambda clips: everything.T @ clips,
        "rbf": lambda clips: np.exp(-euclidean_distances(everything.T, clips.T, squared=True) / width),
    }[kernel]
    R = np.eye(len(everything)) if kernel == "primal" else lift(everything)
    Xs, Xt = [lift(source) for source in sources], lift(target)
    size, p, nt = len(R), len(sources), Xt.shape[1]
    t = slice(p * size, None)

    for _ in range(iterations):
        A, B = np.zeros((2, (p + 1) * size, (p + 1) * size))
        for i, (X, y) in enumerate(zip(Xs, labels, strict=True)):
            s, ns, classes = slice(i * size, (i + 1) * size), len(y), np.unique(y)
            e = np.concatenate([np.full(ns, 1 / ns), np.full(nt, -1 / nt)])
            M = np.outer(e, e) * (len(classes) if balance_mmd else 1)
            for c in classes:
                members = X[:, y == c]
                gap = members.mean(axis=1) - X.mean(axis=1)
                A[s, s] += beta * members.shape[1] * np.outer(gap, gap)
                B[s, s] += beta * members @ centring(members.shape[1]) @ members.T
                if (guesses == c).any():
                    e = np.concatenate([(y == c) / np.sum(y == c), (guesses == c) / -np.sum(guesses == c)])
                    M += np.outer(e, e)
            if balance_mmd:
                M /= len(classes) * (1 / ns + 1 / nt)
            A[t, t] += target_variance * Xt @ centring(nt) @ Xt.T
            B[s, s] += X @ M[:ns, :ns] @ X.T + closeness * R
            B[s, t] = X @ M[:ns, ns:] @ Xt.T - closeness * R
            B[t, s] = B[s, t].T
            B[t, t] += Xt @ M[ns:, ns:] @ Xt.T + (closeness + target_variance) * R
        # A kernel matrix is singular when two samples are equal, so B needs a plain ridge too.
        B += np.kron(np.eye(p + 1), 1e-6 * R + 1e-9 * np.eye(size))
        rank = sum(len(np.unique(y)) - 1 for y in labels) + nt - 1
        values, W = eigh(A, B, subset_by_index=(max(len(A) - min(dimensions, rank), 0), len(A) - 1))
        F = np.split(W[:, values > 1e-6 * values[-1]], p + 1)
        projected = np.hstack([F[i].T @ X for i, X in enumerate(Xs)])
        previous, guesses = guesses, nearest(projected, known, F[-1].T @ Xt)
        if (previous == guesses).all():
            break
    return (lambda clips, domain: F[domain].T @ lift(clips)), guesses


def jsrda(fold, stages=(True, True, True), atoms=1000, sparsity=50, pool_sources=False, adapt_to_queries=False):
    """The predictions for a `Fold`'s queries."""
    target = len(fold.clips) - 1
    views = [clips.T.astype(float) for clips in fold.clips]
    if stages[0]:
        share = shared_features([view[:, fold.paired] for view in views])
        views = [share(view) for view in views]
    if stages[1]:
        code = dictionaries([view[:, fold.paired] for view in views], atoms, sparsity)
        views = [code(view, index) for index, view in enumerate(views)]
    gallery, queries = [view[:, fold.labelled] for view in views[:target]], views[target][:, fold.asked]
    if stages[2]:
        chosen = fold.paired & fold.labelled
        if adapt_to_queries or not chosen.any():
            chosen = fold.labelled
        sources, labels = [view[:, chosen] for view in views[:target]], [fold.labels[chosen]] * target
        if pool_sources:
            sources, labels = [np.hstack(sources)], [np.concatenate(labels)]
        project, _ = adaptation(sources, labels, queries if adapt_to_queries else views[target][:, fold.paired])
        gallery = [project(clips, 0 if pool_sources else index) for index, clips in enumerate(gallery)]
        queries = project(queries, -1)
    return nearest(np.hstack(gallery), np.tile(fold.labels[fold.labelled], target), queries)


def tuned_svm(rows, labels):
    folds = np.empty(len(labels), int)
    for label in np.unique(labels):
        count = np.sum(labels == label)
        folds[labels == label] = np.arange(count) * 3 // count

    def correct(svm, held, truth):
        return np.sum(svm.predict(held) == truth)

    search = GridSearchCV(SVC(kernel="linear"), {"C": [0.1, 1, 10, 100]}, scoring=correct, cv=PredefinedSplit(folds))
    return search.fit(rows, labels).best_estimator_


def laplacian(K, labels, neighbours):
    W = np.zeros_like(K)
    for i, label in enumerate(labels):
        others = np.flatnonzero((labels == label) & (np.arange(len(K)) != i))
        near = others[np.argsort(-K[i, others])[:neighbours]]
        W[i, near] = np.maximum(K[i, near], 0)
    W = np.maximum(W, W.T)
    return np.diag(W.sum(axis=1)) - W


def rews(
    training, labels, queries, neighbours=4, beta=0.7, regularisation=2.0, dimensions=150, iterations=7, weights=True
):
    """training and queries have clips in rows. Returns the predictions, the weights and Y."""
    pca = PCA(0.99, svd_solver="full").fit(training.astype(float))
    X = normalize(pca.transform(np.vstack([training, queries]).astype(float))).T
    n, split = X.shape[1], len(training)
    svm = tuned_svm(X[:, :split].T, labels)
    guesses = svm.predict(X[:, split:].T)
    K, G = X.T @ X, np.eye(n)
    KHK = K @ centring(n) @ K
    for _ in range(iterations):
        L = laplacian(K, np.concatenate([labels, guesses]), neighbours)
        P = eigh(KHK, beta * K @ L @ K + regularisation * G, subset_by_index=(n - min(dimensions, len(X)), n - 1))[1]
        G = np.diag(1 / (2 * np.maximum(np.linalg.norm(P, axis=1), 1e-8)))
        Y = normalize(P.T @ K, axis=0)
        degrees = np.ones(split)
        if weights:
            voted = np.isin(labels, guesses)
            degrees[voted] = 0
            for similar, guess in zip(Y[:, split:].T @ Y[:, :split], guesses, strict=True):
                members = np.flatnonzero(labels == guess)
                degrees[members[np.argsort(-similar[members])[:neighbours]]] += 1
            degrees[voted] /= degrees[voted].mean()
        svm = SVC(kernel="linear", C=svm.C).fit(Y[:, :split].T, labels, sample_weight=degrees)
        guesses = svm.predict(Y[:, split:].T)
    return guesses, degrees, Y
