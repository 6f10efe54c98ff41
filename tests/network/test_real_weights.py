"""The default model on a few clips of JHMDB. The first run downloads its 786 MB."""

import sys

import numpy as np
import pytest

import jsrda
from jsrda.features.network.footage import Excerpt, Footage, Sampling
from jsrda.features.network.settings import DEFAULT_COMMIT, DEFAULT_MODEL
from jsrda.features.network.source import Network
from tests.network.clips import extracted, manifest, python, rows_of

pytestmark = pytest.mark.usefixtures("torch")
CLASSES = ("brush_hair", "golf", "pour", "pullup")


def clips_of(real_data, side, count):
    """(path, class), spread over one side of the first split, so that few come from one video."""
    found = []
    for label in CLASSES:
        lines = (real_data / f"jhmdb/splits/{label}_test_split1.txt").read_text().splitlines()
        names = sorted(line.split()[0] for line in lines if line.split()[1] == side)
        found += [(real_data / "jhmdb/videos" / label / name, label) for name in names[:: len(names) // count][:count]]
    return found


def config_of(clips):
    return manifest(DEFAULT_MODEL, "path,label", [f'"{path}",{label}' for path, label in clips])


def test_rows_are_those_of_transformers(real_data):
    from tests.network.reference import plain_descriptions

    corpus = extracted(config_of(clips_of(real_data, "1", 1)[:2]))
    pixels = [
        Footage(Excerpt(clip.path), Sampling(8, 224, True, 192)).sample_whole().pixels for clip in corpus.readable
    ]
    assert pixels[0].shape == (8, 192, 224, 3)
    expected = plain_descriptions(DEFAULT_MODEL, pixels, revision=DEFAULT_COMMIT)
    for rows, plain in zip(rows_of(corpus), expected, strict=True):
        for part in corpus.sources[0].columns.parts.values():
            wanted = plain[:, part.start - 1 : part.stop - 1]
            assert np.linalg.norm(rows[:, part] - wanted) < 0.05 * np.linalg.norm(wanted)


@pytest.mark.parametrize(("square", "height"), [(False, 192), (True, 224)])
def test_the_height_of_wide_frames(real_data, square, height):
    excerpt = Excerpt(clips_of(real_data, "1", 1)[0][0])
    sampling = Network({"square": square})._viewer().sampling
    assert Footage(excerpt, sampling).sample_whole().pixels.shape == (8, height, 224, 3)


def test_a_model_labels_new_clips_and_scores_chance_with_shuffled_labels(real_data):
    training, test = clips_of(real_data, "1", 4), clips_of(real_data, "2", 3)
    jsrda.fit(config_of(training), cache="cache", jobs=1).save("model.h5")
    labels = jsrda.Model.load("model.h5").predict([path for path, _ in test])
    assert sum(found.label == label for found, (_, label) in zip(labels, test, strict=True)) >= 11

    corpus = extracted(config_of(test))
    truth, rows, random, right = [clip.label for clip in corpus.readable], rows_of(corpus), np.random.default_rng(0), []
    paths, names = zip(*training, strict=True)
    for _ in range(12):
        model = jsrda.fit(config_of(zip(paths, random.permutation(names), strict=True)), cache="cache", jobs=1)
        right.append(np.array(model.classes)[model.method.predict(model.encoders[0].transform(rows))] == truth)
    assert np.mean(right) == pytest.approx(0.25, abs=0.15)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_loading_holds_the_vision_tower_once():
    code = """
import re, torch
from jsrda.features.network import hardware, source, tower
viewer = source.Network({})._viewer()
peak = lambda: int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024
before = peak()
tower.Tower(viewer.architecture, viewer.weights.tensors(), "cpu")
print((peak() - before) / hardware.best_precision("cpu").itemsize)
"""
    parameters = 123e6
    assert parameters < float(python(code).stdout) < 1.4 * parameters
