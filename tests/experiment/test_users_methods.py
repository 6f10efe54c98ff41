"""Methods from outside the package."""

import json
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import jsrda as api
from jsrda.config.files import load_config
from tests.experiment.samples import (
    REPOSITORY,
    ended,
    entries,
    feature_arrays,
    feature_config,
    jsrda,
    predictions,
    refusal,
    rows,
    save,
    start,
    video_config,
)

CONSTANT = """
from sklearn.base import BaseEstimator, ClassifierMixin
import numpy as np
class Constant(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self
    def predict(self, X):
        from helpers.deep import OFFSET
        return np.full(len(X), self.classes_[{index} + OFFSET])
"""


@pytest.fixture(autouse=True)
def own_path(monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])


def test_the_page_on_comparing_methods_works_as_written():
    page = (REPOSITORY / "docs/your-method.md").read_text(encoding="utf-8")
    for text, name in re.findall(r"```(?:python|yaml)\n(# (\S+)\n.*?)```", page, re.DOTALL):
        Path(name).write_text(text, encoding="utf-8")
    assert len(Path("view_shift.py").read_text(encoding="utf-8").splitlines()) <= 32
    command = re.search(r"```sh\njsrda (.*)\n", page)[1].split()
    small = "dataset.studio={views: [cam0, cam1], overhead: false, actions: 3, actors: 3, takes: 1, frames: 24}"
    table, _ = ended(start(*command, "--data", "synthetic", "--set", small, "--set", "llc.words=30", "--jobs", 2))
    real = [row for row in rows(Path("runs/compare/results.csv")) if row["input"] == "real"]
    accuracy = {row["method"]: float(row["value"]) for row in real if row["metric"] == "accuracy"}
    assert list(accuracy) == ["ViewShift", "jsrda", "LogisticRegression"] and accuracy["ViewShift"] > 50
    assert "ViewShift on noise" in table


def test_a_classifier_gets_the_labelled_source_clips_and_gives_scores():
    arrays = feature_arrays(spread=0.6)
    entry = {"name": "sklearn.linear_model:LogisticRegression", "C": "1e-1", "fit_intercept": "false"}
    save(feature_config(arrays, methods=[entry]))
    jsrda("run")
    found = rows(predictions())
    for actor in np.unique(arrays["actor"]):
        trained, asked = ((arrays["view"] == view) & ((arrays["actor"] == actor) == (view == "b")) for view in "ab")
        plain = LogisticRegression(C=0.1, fit_intercept=False).fit(
            arrays["features"][trained], arrays["label"][trained]
        )
        fold = [row for row in found if row["actor"] == actor]
        assert [row["predicted"] for row in fold] == list(plain.predict(arrays["features"][asked]))
        best = plain.predict_proba(arrays["features"][asked]).max(axis=1)
        assert [float(row["score"]) for row in fold] == pytest.approx(best, abs=1e-3)
    jsrda("run", "--config", "runs/jsrda/resolved-config.yaml", "--out", "again", "--cache", "new")
    assert predictions("again") == predictions()
    jsrda("run", "--set", "methods.LogisticRegression.C=100", "--out", "other")
    assert predictions("other") != predictions()


@pytest.mark.parametrize("jobs", [1, 2])
def test_objects_and_local_classes_from_python(jobs):
    seen = []

    @dataclass(eq=False, repr=False)
    class Spy(api.Method):
        uses_pairs = True

        def _fit(self, data, memo):
            seen.append((data.pairs.shape, set(data.labels[data.views == data.target])))
            data.features[:] = 0  # which must not reach the other methods

        def _predict(self, features):
            return np.zeros(len(features), int), np.ones(len(features))

    pipeline = make_pipeline(FunctionTransformer(lambda rows: rows), StandardScaler(), LogisticRegression())
    methods = [Spy, "through-pairs", pipeline, KNeighborsClassifier(1), KNeighborsClassifier(3), api.ThroughPairs()]
    study = api.run(feature_config(methods=methods), out="out", jobs=jobs)
    _, by_name, piped, one, three, by_object = study.outcomes
    assert seen == [((2, 9), {-1})] * 4
    assert by_name.predictions == by_object.predictions and api.report.score(by_name)[0].value > 80
    assert (piped.method, one.method) == ("Pipeline", "KNeighborsClassifier(n_neighbors=1)") and three.predictions
    assert not hasattr(pipeline, "classes_")


def test_editing_the_class_or_what_it_imports_never_serves_stale_predictions():
    Path("project/helpers").mkdir(parents=True)
    save(
        feature_config(methods=["mine:Constant"]) | {"dataset": {"layout": "features", "root": "../vectors.npz"}},
        "project/c.yaml",
    )
    for index, offset, expected, trained in [
        (0, 0, "class0", 4),
        (None, None, "class0", 0),
        (1, 0, "class1", 4),
        (1, 1, "class2", 4),
    ]:
        if index is not None:
            Path("project/mine.py").write_text(CONSTANT.format(index=index))
            Path("project/helpers/deep.py").write_text(f"OFFSET = {offset}")
        process = start(
            "train", "--config", "project/c.yaml", "--jobs", 2, env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
        )
        assert f"train: {trained} computed" in ended(process)[1]
        assert {(row["predicted"], row["score"]) for row in rows(predictions("runs/c"))} == {(expected, "")}


def test_a_class_that_is_edited_while_python_runs_is_not_cached():
    Path("edited.py").write_text(CONSTANT.format(index=0).replace("from helpers.deep import OFFSET", "OFFSET = 0"))
    assert api.run(feature_config(methods=["edited:Constant"]), jobs=1).outcomes[0].predictions
    assert not entries("predictions")


def test_an_entry_point(monkeypatch):
    (info := Path("site/plugin-1.dist-info")).mkdir(parents=True)
    (info / "METADATA").write_text("Name: plugin\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[jsrda.methods]\nmy-knn = sklearn.neighbors:KNeighborsClassifier\n")
    monkeypatch.syspath_prepend(Path("site").absolute())
    (recipe,) = load_config({"methods": [{"name": "my-knn", "n_neighbors": "1"}]}).recipes
    assert (recipe.label, recipe.method.classifier.n_neighbors) == ("my-knn", 1)


def test_the_seed_reaches_a_classifier():
    (recipe,) = load_config({"methods": ["sklearn.ensemble:RandomForestClassifier"], "seed": 7}).recipes
    assert recipe.method.classifier.random_state == 7


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"name": "os:mkdir", "path": "made"}, "neither a jsrda.Method nor a scikit-learn classifier"),
        ({"name": "logging:FileHandler", "filename": "made"}, "neither"),
        ("sklearn.linear_model:Ridge", "neither"),
        ("absent:Thing", "cannot import absent"),
        ("broken:Thing", "SyntaxError"),
        ("broken.py:Thing", "without a folder or .py"),
        ("sklearn.svm:LinearSVM", "did you mean 'LinearSV"),
        ({"name": "sklearn.svm:SVC", "kernal": "rbf"}, "did you mean 'kernel'"),
        ({"name": "sklearn.svm:SVC", "C": -1}, "'C' parameter"),
        ({"name": "sklearn.svm:SVC", "class_weight": {1: 100}}, "cannot name classes"),
        ("sklearn.multiclass:OneVsRestClassifier", "estimator"),
    ],
)
def test_what_is_no_usable_classifier_is_refused_and_never_called(entry, cause):
    Path("broken.py").write_text("class")
    save(feature_config(methods=[entry]))
    assert cause in refusal("run")
    assert not Path("made").exists()


def test_fit_refuses_a_method_that_cannot_be_stored_before_the_work(studio):
    class Changed(api.Bridge):
        pass

    save(video_config(studio, methods=["sklearn.svm:SVC"]))
    assert "only jsrda's own methods" in refusal("fit", "--out", "model.h5")
    with pytest.raises(api.InputError, match="only jsrda's own methods"):
        api.fit(video_config(studio, methods=[Changed()]))
    assert not entries("trajectories")


def test_a_model_file_never_makes_us_import_what_it_names():
    api.fit(feature_config(), method="bridge", jobs=1).save("model.h5")
    Path("planted.py").write_text("open('made', 'w')")
    sys.path.append(str(Path.cwd()))
    with h5py.File("model.h5", "r+") as file:
        index = json.loads(file.pop("index")[()].tobytes())
        index["method"]["$object"] = "planted:Thing"
        file["index"] = np.frombuffer(json.dumps(index).encode(), np.uint8)
    assert "'planted:Thing', which this release does not know" in refusal("predict", "model.h5", "vectors.npz")
    assert not Path("made").exists()


def answering(answer):
    class Answering(api.Method):
        def _fit(self, data, memo):
            pass

        def _predict(self, features):
            return answer(len(features)), np.ones(len(features))

    return Answering


def test_the_order_of_the_queries_does_not_give_their_labels_away():
    by_order = answering(lambda count: np.arange(count) * 5 // count)
    (outcome,) = api.run(feature_config(feature_arrays(classes=5, takes=4), methods=[by_order]), jobs=1).outcomes
    assert api.report.score(outcome)[0].value < 40


@pytest.mark.parametrize("answer", [lambda count: np.full(count, -1), lambda count: np.zeros(count - 1, int)])
def test_impossible_answers_are_refused(answer):
    with pytest.raises(api.InputError, match="each of the 3 queries a class from 0 to 2"):
        api.run(feature_config(methods=[answering(answer)]), jobs=1)


def test_a_method_may_override_predict():
    class Last(answering(np.zeros)):
        def predict(self, X):
            return np.full(len(X), self.classes_[-1])

    (outcome,) = api.run(feature_config(methods=[Last]), jobs=1).outcomes
    assert {each.predicted for each in outcome.predictions} == {"class2"}


def test_two_folders_modules_of_one_name_are_never_mixed_up():
    for folder in ("first", "second"):
        Path(folder).mkdir()
        Path(folder, "twice.py").write_text(CONSTANT.format(index=0))
        Path(folder, "c.yaml").write_text("title: nothing")
    assert load_config("first/c.yaml", None, [("methods", ["twice:Constant"])]).recipes[0].label == "Constant"
    with pytest.raises(api.InputError, match="already imported"):
        load_config("second/c.yaml", None, [("methods", ["twice:Constant"])])


def test_a_module_that_was_imported_before_jsrda_is_not_cached():
    Path("early.py").write_text(CONSTANT.format(index=0).replace("from helpers.deep import OFFSET", "OFFSET = 0"))
    save(feature_config(methods=["early:Constant"]))
    ended(start("train", prelude="import early"))
    assert not entries("predictions")
