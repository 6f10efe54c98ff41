"""Trees of empty files: the readers look at names only."""

from jsrda.datasets import DatasetSettings, load_dataset


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return root


def load(root, layout="folders", **settings):
    return load_dataset(DatasetSettings(layout=layout, root=root, **settings))


def columns(dataset, *names):
    return [tuple(getattr(clip, name) for name in names) for clip in dataset.clips]


def notes(dataset):
    return "\n".join(dataset.notes)
