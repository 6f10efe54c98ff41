"""Configs as people save and mistype them."""

from pathlib import Path

import pytest

from jsrda.config.files import load_config
from tests.experiment.samples import feature_config, jsrda, predictions, refusal, save

CLEAN = """dataset:
  layout: folders
  root: clips
  classes: [walk, café]
trajectories: {camera: fixed}
methods: [bridge, {name: no-da, beta: 0.001}]
protocols: [random-split]
random_split: {train: 5}
seed: 3
"""
SAVED = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "empty rows and a title": "# My run\n---\n" + CLEAN.replace("\n", "\n\n"),
    "stray spaces": CLEAN.replace(": ", " :   ").replace("\n", "  \n"),
    "no-break spaces": CLEAN.replace(" ", "\xa0"),
    "trailing tabs": CLEAN.replace("\n", "\t\n"),
    "capital keys": CLEAN.replace("dataset", "Dataset").replace("root", "ROOT").replace("beta", "Beta"),
    "capital choices": CLEAN.replace("fixed", "Fixed").replace("bridge", "BRIDGE").replace("folders", "Folders"),
    "hyphens for underscores": CLEAN.replace("random_split", "random-split").replace("[random-s", "[Random_S"),
    "exponent": CLEAN.replace("0.001", "1e-3"),
    "quoted number": CLEAN.replace("seed: 3", "seed: '3'"),
    "lists without brackets": CLEAN.replace("[random-split]", "random-split").replace("[walk, café]", "walk, café"),
    "empty section": CLEAN + "llc:\n  # words: 10\n",
}


def resolved(content):
    Path("saved.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_config("saved.yaml").resolved()


@pytest.mark.parametrize("how", SAVED)
def test_a_config_reads_like_the_clean_one(how):
    assert resolved(SAVED[how]) == resolved(CLEAN)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("metods: [jsrda]", "unknown key 'metods'; did you mean 'methods'?"),
        ("dataset: {layuot: ixmas}", "dataset: unknown key 'layuot'; did you mean 'layout'?"),
        ("methods: [jsrad]", "did you mean 'jsrda'?"),
        ("methods: [{name: jsrda, betta: 1}]", "did you mean 'beta'?"),
        ("rews: {neighbors: 3}", "did you mean 'neighbours'?"),
        ("protocols: [leave-one-actor]", "did you mean 'leave-one-actor-out'?"),
        ("encoder: fischer", "did you mean 'fisher'?"),
        ("sweeps: {jsrda.betta: [1, 2]}", "did you mean 'beta'?"),
        ("sweeps: [{rews.beta: [1, 2]}]", "changes nothing"),
        ("sweeps: [{Tasks: [single]}]", "cannot be swept"),
        ("jsrda: {noise: 2}", "jsrda.noise: Input should be less than 1"),
        ("jsrda:\n  beta: 0,1", "jsrda.beta: Input should be a valid number"),
        ("jsrda: {beta: .nan}", "jsrda.beta"),
        ("seed: 1\nSeed: 2", "line 2: the key 'seed' is given twice"),
        ("methods: [svm, svm]", "listed twice"),
        ("dataset:\n\troot: x", "line 2: "),
        ("seed: !!int x", "line 1: "),
        ("seed: !!map x", "line 1: "),
        ("title: café".encode("cp1252") + b"\n", "not UTF-8"),
        ("", "expected `key: value` lines"),
        ("extends: ixmass", "did you mean 'ixmas.yaml'?"),
    ],
)
def test_a_mistake_is_named(text, cause):
    Path("jsrda.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    assert cause in refusal("run")


def test_names_stay_as_typed():
    resolved("dataset: {classes: [no, 010, 1.10], actors: on}")
    dataset = load_config("saved.yaml").settings.dataset
    assert (dataset.classes, dataset.actors) == (("no", "010", "1.10"), ("on",))


def test_a_path_in_a_file_is_relative_to_that_file_and_a_flag_to_the_working_folder():
    Path("one/two").mkdir(parents=True)
    save({"dataset": {"root": "clips"}}, "one/base.yaml")
    save({"extends": "../base.yaml"}, "one/two/child.yaml")

    def root(*arguments):
        return load_config(*arguments).settings.dataset.root.resolve()

    assert root("one/base.yaml") == root("one/two/child.yaml") == Path("one/clips").resolve()
    assert root("one/base.yaml", "here") == root("ixmas", None, [("dataset.root", "here")]) == Path("here").resolve()
    assert root("ixmas.yaml") == Path("data/ixmas").resolve()


def test_eval_falls_back_on_the_config_last_used():
    assert "no config" in refusal("eval")
    save(feature_config(), "mine.yaml")
    jsrda("train", "--config", "mine.yaml", "--set", "methods=svm")
    trained = predictions("runs/mine")
    assert "last used here: --config mine.yaml --set methods=svm" in jsrda("eval").stderr
    assert predictions("runs/mine") == trained


def test_data_is_never_ignored():
    assert "films its own data" in refusal("run", "--config", "demo", "--data", "clips")
