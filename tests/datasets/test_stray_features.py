import numpy as np
import pytest

from jsrda.errors import InputError
from tests.datasets.trees import load

RANDOM = np.random.default_rng(0)


def tree(root, make):
    for folder in ("a/run", "b/sit"):
        (root / folder).mkdir(parents=True)
        for number in range(4):
            np.save(root / folder / f"{number}.npy", make(number))
    return root


def scene(height, width):
    return np.linspace(20, 30, width) + RANDOM.normal(0, 0.5, (height, width))


FEATURES = {
    "steps by dimensions": lambda n: RANDOM.random((20, 480)),
    "transposed": lambda n: RANDOM.random((480, 20)),
    "counts": lambda n: RANDOM.poisson(3, (20, 480)),
    "a vector": lambda n: RANDOM.random(512),
    "few dimensions": lambda n: RANDOM.random((32, 128)),
    "clips of several lengths": lambda n: RANDOM.random((60 + n, 75)),
    "skeletons": lambda n: RANDOM.random((40 + n, 25, 3)),
    "ten crops": lambda n: RANDOM.random((5, 10, 1024)),
}
FOOTAGE = {
    "frames": (lambda n: RANDOM.random((64, 48)), 2),
    "colour": (lambda n: RANDOM.integers(0, 255, (48, 64, 3), np.uint8), 2),
    "thermal strip": (lambda n: scene(4, 16), 2),
    "panorama": (lambda n: scene(80, 480).astype(np.uint16), 2),
    "one frame of another size": (lambda n: scene(24 + (n == 2), 32), 2),
    "stacks": (lambda n: RANDOM.random((20 + n, 8, 8)), 8),
    "colour stacks": (lambda n: RANDOM.random((20, 24, 32, 3)), 8),
}


@pytest.mark.parametrize("kind", FEATURES)
def test_features_are_not_taken_for_frames(tmp_path, kind):
    with pytest.raises(InputError, match=r"0\.npy: an array of shape .* looks like a clip's features"):
        load(tree(tmp_path, FEATURES[kind]))


@pytest.mark.parametrize("kind", FOOTAGE)
def test_frames_and_stacks_are_footage(tmp_path, kind):
    make, clips = FOOTAGE[kind]
    assert len(load(tree(tmp_path, make)).clips) == clips


def test_a_manifest_of_feature_files_is_refused(tmp_path):
    (tree(tmp_path, FEATURES["steps by dimensions"]) / "m.csv").write_text("path,label\na/run/0.npy,run\n")
    with pytest.raises(InputError, match="looks like a clip's features"):
        load(tmp_path, "manifest")


def test_saying_that_it_is_footage_settles_it(tmp_path):
    assert len(load(tree(tmp_path, lambda n: scene(20, 480)), footage="real").clips) == 2
