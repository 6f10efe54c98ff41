import shutil
from pathlib import Path

import numpy as np
import pytest

import jsrda as package
from jsrda.features.arrays import Arrays, time_axis_of
from jsrda.video import frame_times
from tests.experiment.samples import SMALL, entries, jsrda, refusal, rows, save
from tests.skeleton.people import saved

CONFIG = {"dataset": {"layout": "manifest", "root": "clips.csv"}, "features": ["arrays"], "methods": ["bridge"]}
CONFIG["series"] = {"kernels": 200}
CLIPS = 36
LABELS, ACTORS = [f"class{number % 3}" for number in range(CLIPS)], [f"actor{n // 12}" for n in range(CLIPS)]


def listed(arrays, labels=LABELS):
    lines = [f"{saved(array, f'clips/{n}.npy')},{labels[n]},{ACTORS[n]}" for n, array in enumerate(arrays)]
    Path("clips.csv").write_text("\n".join(["path,label,actor", *lines]))
    save(CONFIG)


def answers(config=CONFIG):
    return package.run(config, jobs=1).outcomes[0].predictions


def accuracy(config=CONFIG):
    return np.mean([each.predicted == each.label for each in answers(config)])


def around_class_means(width=12, noise=1.0):
    random = np.random.default_rng(0)
    means = random.normal(size=(3, width))
    return [means[n % 3] + noise * random.normal(size=(5 + n % 7, width)) for n in range(CLIPS)]


def waves():
    """The classes differ only in frequency, which no mean or trend shows."""
    random = np.random.default_rng(0)
    times = [np.linspace(0, 2 * np.pi, 30 + n)[:, None] for n in range(CLIPS)]
    return [np.sin((2, 4, 7)[n % 3] * time + random.uniform(0, 7, 4)) for n, time in enumerate(times)]


@pytest.mark.parametrize(
    ("shapes", "axis"),
    [
        ([(8,), (8,)], None),
        ([(1, 8), (1, 8), (8,)], None),
        ([(8, 1, 1)] * 2, None),
        ([(8,), (8,), (5, 8)], None),
        ([(1, 7), (1, 8), (1, 9)], None),
        ([(1, 8), (1, 8), (5, 8)], 0),
        ([(5, 8)] * 2, 0),
        ([(4, 1), (5, 1), (6, 1)], 0),
        ([(16, 512), (16, 768)], 0),
        ([(8, 4), (8, 5), (8, 1)], 1),
        ([(1, 5, 8)] * 2, 1),
        ([(3, 4, 25, 2), (3, 5, 25, 2), (3, 6, 25, 2)], 1),
    ],
)
def test_the_axis_of_time(shapes, axis):
    assert time_axis_of(shapes) == axis


@pytest.mark.parametrize("arrays", [waves(), around_class_means(), around_class_means(2048, 8)], ids=range(3))
def test_rows_need_no_tuning_and_shuffled_labels_score_chance(arrays):
    listed(arrays)
    assert accuracy() > 0.9
    listed(arrays, np.random.default_rng(1).permutation(LABELS))
    assert accuracy() < 0.55


@pytest.mark.parametrize(
    "written",
    [
        np.transpose,
        np.asfortranarray,
        lambda rows: rows[None],
        lambda rows: rows.reshape(-1, 4, 3),
        lambda rows: rows.astype(">f2"),
        lambda rows: rows.astype(np.int8),
        lambda rows: rows.astype(np.int64),
    ],
)
def test_shapes_and_types_change_no_answer(written):
    arrays = [np.round(3 * each).astype(int).astype(float) for each in around_class_means(noise=3)]
    arrays[0], arrays[1] = arrays[0][:1], np.resize(arrays[1], (12, 12))
    listed(arrays)
    expected = answers()
    listed(map(written, arrays))
    assert answers() == expected


@pytest.mark.parametrize("shape", [(12,), (1, 12), (12, 1, 1)])
def test_vectors_score_as_in_a_features_file(shape):
    vectors = np.array([each[0] for each in around_class_means(noise=2)])
    listed(vectors.reshape(CLIPS, *shape))
    np.savez("table.npz", features=vectors, label=LABELS, actor=ACTORS)
    table = answers({"dataset": {"layout": "features", "root": "table.npz"}, "methods": ["bridge"]})
    assert sorted(each.score for each in answers()) == pytest.approx(sorted(each.score for each in table), abs=1e-5)


def test_a_model_of_vectors_refuses_windows_and_frames():
    listed([each.mean(axis=0) for each in around_class_means()])
    jsrda("fit", "--out", "model.h5")
    assert [row["label"] for row in rows(jsrda("predict", "model.h5", "clips").stdout)] == LABELS
    assert "no windows" in refusal("predict", "model.h5", "clips/0.npy", "--window", 5)
    with pytest.raises(package.InputError, match=r"clip\.npy: its shape is \(5, 12\), but the dataset has one vector"):
        package.Model.load("model.h5").predict(saved(np.ones((5, 12))))


def test_a_model_of_rows_labels_windows_and_single_frames():
    arrays = around_class_means(noise=0.3)
    listed(each.T for each in arrays)
    jsrda("fit", "--out", "model.h5")
    saved(np.concatenate([each[:5] for each in arrays[:3]]).T, "long.npy")
    timeline = rows(jsrda("predict", "model.h5", "long.npy", "--window", 5, "--step", 5).stdout)
    assert [row["label"] for row in timeline] == LABELS[:3]
    assert [row["label"] for row in rows(jsrda("predict", "model.h5", saved(arrays[1][0])).stdout)] == LABELS[1:2]


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.r_[np.ones((2, 12)), np.full((1, 12), np.nan)], "NaN, infinite or too large values in 1 .* from frame 2"),
        (np.full(12, -np.inf), "NaN, infinite"),
        (np.full((3, 12), 1e300), "too large"),
        (np.ones((3, 13)), "it has 13 values in each frame, but the dataset has 12"),
        (np.ones((12, 3)), "it has 3 values in each frame, but the dataset has 12"),
        (np.ones((0, 12)), "empty"),
        (np.array([[1], [1, 2]], object), "real numbers"),
    ],
)
def test_a_bad_file_is_left_out_with_its_cause(array, cause):
    listed([array, *around_class_means()[1:]])
    with pytest.warns(UserWarning, match=rf"0\.npy: .*{cause}"):
        assert len(answers()) == CLIPS - 1


def test_wide_rows_stay_small():
    listed(np.tile(each, (20, 1)).astype(np.float16) for each in around_class_means(2048))
    jsrda("extract")
    given, cached = (sum(f.stat().st_size for f in fs) for fs in (Path("clips").iterdir(), entries("measurements")))
    assert 0 < cached < 1.1 * given
    assert (Arrays({}, form=2048).encoders, Arrays({}, form=20_480).encoders) == (("series", "average"), ("average",))


@pytest.mark.parametrize("per_frame", [True, False])
def test_arrays_beside_videos_fuse_with_trajectories(studio, per_frame):
    shutil.copytree(studio, "clips")
    manifest, random = rows(Path("clips/manifest.csv")), np.random.default_rng(0)
    classes = sorted({row["label"] for row in manifest})
    truth = {Path("clips", row["path"]): row["label"] for row in manifest}

    def describe(video, label):
        frames = len(frame_times(video, None)) - 1 if per_frame else 1
        saved(5 * np.eye(3)[classes.index(label)] + random.normal(size=(frames, 3)), video.with_suffix(".npy"))

    for video, label in truth.items():
        describe(video, label)
    dataset = {"layout": "manifest", "root": "clips"}
    save(CONFIG | SMALL | {"dataset": dataset, "features": ["trajectories", "arrays"], "tasks": ["a->b"]})
    jsrda("fit", "--out", "model.h5")
    assert {Path(row["clip"]): row["label"] for row in rows(jsrda("predict", "model.h5", "clips").stdout)} == truth

    video, model = next(iter(truth)), package.Model.load("model.h5")
    if per_frame:
        assert {each.label for each in model.predict(video, window=20, step=4)} == {truth[video]}
    before = model.predict(video)
    describe(video, classes[classes.index(truth[video]) - 1])
    assert model.predict(video) != before
    video.with_suffix(".npy").unlink()
    with pytest.raises(package.InputError, match="no file for `arrays`"):
        model.predict(video)


def test_large_vectors_do_not_drown_the_source_that_they_are_fused_with(studio):
    shutil.copytree(studio, "clips")
    config = SMALL | {"dataset": {"layout": "manifest", "root": "clips"}, "features": ["trajectories", "arrays"]}
    answers = []
    for scale in (1, 1000):
        random = np.random.default_rng(0)
        for video in sorted(Path("clips").glob("*/*.avi")):
            saved(scale * random.normal(size=20), video.with_suffix(".npy"))
        answers.append([each.score for each in package.fit(config, task="a->b", jobs=1).predict("clips")])
    np.testing.assert_allclose(*answers, atol=0.01)
