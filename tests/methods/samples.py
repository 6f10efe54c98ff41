"""Small made-up problems, laid out as the experiment runner hands them to a method."""

from dataclasses import dataclass

import numpy as np

from jsrda.methods import METHODS, UNLABELLED, UNPAIRED


def unit(rows):
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


def scene(views=2, takes=40, columns=60, classes=4, spread=0.6, own_words=True, seed=0):
    """(views, takes, columns) non-negative unit vectors, and the takes' labels. Each view has its own columns."""
    random = np.random.default_rng(seed)
    labels = np.arange(takes) % classes
    hidden = random.standard_normal((classes, 16))[labels] + spread * random.standard_normal((takes, 16))
    cameras = random.standard_normal((views if own_words else 1, 16, columns)) / 4
    clips = np.maximum(hidden @ cameras + 0.5 * spread * random.standard_normal((views, takes, columns)), 0)
    return unit(clips + 1e-3).astype(np.float32), labels


def noise(views, takes, columns, classes, seed=0):
    clips = np.abs(np.random.default_rng(seed).standard_normal((views, takes, columns)))
    return unit(clips).astype(np.float32), np.arange(takes) % classes


@dataclass
class Fold:
    """Masks over the takes. The last view is the target."""

    clips: np.ndarray
    labels: np.ndarray
    paired: np.ndarray
    labelled: np.ndarray
    asked: np.ndarray

    @property
    def queries(self):
        return self.clips[-1, self.asked]

    @property
    def truth(self):
        return self.labels[self.asked]

    def arguments(self, method):
        target = len(self.clips) - 1
        paired = self.paired & method.uses_pairs
        parts = [(view, self.labelled | paired, True) for view in range(target)] + [(target, paired, True)]
        parts.append((target, self.asked & method.uses_queries, False))
        X, y, views, takes = [], [], [], []
        for view, mask, has_take in parts:
            chosen = np.flatnonzero(mask)
            X.append(self.clips[view, chosen])
            y.append(np.where(self.labelled[chosen] & (view != target), self.labels[chosen], UNLABELLED))
            views.append(np.full(len(chosen), view))
            takes.append(chosen if has_take else np.full(len(chosen), UNPAIRED))
        return *map(np.concatenate, (X, y, views, takes)), target

    def fit(self, method, **extra):
        return method.fit(*self.arguments(method), **extra)

    def accuracy(self, method):
        return np.mean(self.fit(method).predict(self.queries) == self.truth)


def takes_out(clips, labels, share=0.25):
    """A leak-free fold: the last takes are only queried."""
    asked = np.arange(len(labels)) >= (1 - share) * len(labels)
    return Fold(clips, labels, ~asked, ~asked, asked)


def class_out(clips, labels, held=0):
    """A fold of the published protocol: the class has no pairs, but its source clips are labelled."""
    return Fold(clips, labels, labels != held, np.ones(len(labels), bool), labels == held)


def build(name, **settings):
    kind, defaults = METHODS[name]
    return kind(**defaults | settings)
