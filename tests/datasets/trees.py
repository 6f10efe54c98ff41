"""Trees of files, most of them empty: the readers look at little but names."""

import numpy as np

from jsrda.datasets import DatasetSettings, load_dataset


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return root


def save(root, name, shape, dtype=float):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    np.save(root / name, (100 * np.random.default_rng(0).random(shape)).astype(dtype))
    return root / name


def write(root, name, text):
    (touch(root, name) / name).write_bytes(text.encode())
    return root / name


def log_text(pixels=64, delimiter=","):
    rows = np.random.default_rng(0).normal(22, 1, (3, pixels))
    return "".join(delimiter.join(f"{value:.2f}" for value in row) + "\n" for row in rows)


def load(root, layout="folders", features=(), needs_splits=False, **settings):
    return load_dataset(DatasetSettings(layout=layout, root=root, **settings), features, needs_splits=needs_splits)


def columns(dataset, *names):
    return [tuple(getattr(clip, name) for name in names) for clip in dataset.clips]


def notes(dataset):
    return "\n".join(dataset.notes)
