"""Finding and pinning the weights. The hub is a stand-in that fills a cache folder as the real client does."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import jsrda
from jsrda.errors import InputError
from jsrda.features.network import weights
from jsrda.features.network.settings import DEFAULT_COMMIT, DEFAULT_MODEL
from jsrda.features.network.source import Network
from tests.network.clips import extracted, two_colours

FIRST, SECOND = "1" * 40, "2" * 40


class Hub:
    def __init__(self, files, cache):
        self.files, self.cache, self.main, self.asked = files, cache, FIRST, []

    def download(self, repository, name, revision):
        self.asked.append((repository, name, revision))
        if self.main is None:
            raise ConnectionError("several\nlines")
        commit = self.main if revision == "main" else revision
        home = self.cache / f"models--{repository.replace('/', '--')}"
        for folder in ("refs", f"snapshots/{commit}"):
            (home / folder).mkdir(parents=True, exist_ok=True)
        if revision != commit:
            (home / "refs" / revision).write_text(commit)
        return str(shutil.copy(self.files / name, home / "snapshots" / commit))


@pytest.fixture
def hub(tiny, tmp_path, monkeypatch):
    import huggingface_hub

    hub = Hub(tiny, tmp_path / "hub")
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", hub.download)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(hub.cache))
    return hub


def test_the_default_is_a_pinned_commit_and_is_fetched_once(hub):
    for _ in range(2):
        Network({}).check()
    assert hub.asked == [(DEFAULT_MODEL, name, DEFAULT_COMMIT) for name in ("config.json", "model.safetensors")]


def test_a_model_file_fetches_its_own_commit_after_the_branch_has_moved(hub):
    jsrda.fit(two_colours("someone/tiny"), jobs=1).save("model.h5")
    shutil.rmtree(hub.cache)
    hub.main, hub.asked = SECOND, []
    model = jsrda.Model.load("model.h5")
    assert hub.asked == []
    assert model.predict("clips/red/red0.avi")[0].label == "red"
    assert hub.asked == [("someone/tiny", name, FIRST) for name in ("config.json", "model.safetensors")]


def test_a_downloaded_branch_works_offline_and_another_commit_is_extracted_anew(hub):
    def keys(**network):
        return {rows.key for (rows,) in extracted(config | {"network": config["network"] | network}).rows.values()}

    config = two_colours("someone/tiny")
    first = keys()
    assert first.isdisjoint(keys(revision=SECOND)) and first.isdisjoint(keys(colour=False))
    hub.main = None
    assert keys() == first


def test_a_model_file_must_name_a_commit(hub):
    with pytest.raises(InputError, match="is no commit"):
        Network({}, weights.Weights("someone/tiny", "main", in_folder=False)).check()
    assert hub.asked == []


def test_missing_weights_are_one_line_before_any_extraction(hub):
    hub.main = None
    with pytest.raises(InputError, match=r"^network: cannot download .* set network\.model to a folder [^\n]*$"):
        jsrda.fit(two_colours("someone/tiny", features=["trajectories", "network"]), cache="cache", jobs=1)
    assert not list(Path("cache").glob("trajectories/*"))


def test_a_missing_extra_is_one_line_before_any_extraction(monkeypatch):
    monkeypatch.setattr(weights, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r'needs torch: run pip install "\.\[network\]"'):
        jsrda.fit(two_colours(DEFAULT_MODEL, features=["trajectories", "network"]), cache="cache", jobs=1)
    assert not list(Path("cache").glob("trajectories/*"))


def test_another_architecture_is_refused_before_its_weights_are_fetched(hub, tmp_path):
    hub.files = tmp_path
    Path("config.json").write_text('{"model_type": "dinov2"}')
    with pytest.raises(InputError, match="someone/other: its architecture is 'dinov2'"):
        Network({"model": "someone/other"}).check()
    assert [name for _, name, _ in hub.asked] == ["config.json"]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("[1", "not a model's config"),
        ([], "not a model's config"),
        ({"model_type": "xclip", "vision_config": {"num_frames": 0}}, "num_frames is 0"),
        ({"model_type": "xclip", "vision_config": {"hidden_act": "other"}}, "hidden_act is 'other'"),
        ({"model_type": "xclip", "vision_config": {"num_attention_heads": 7}}, "do not fit together"),
    ],
)
def test_a_bad_config_is_named(tiny, config, message):
    shutil.copytree(tiny, "copy")
    Path("copy/config.json").write_text(config if isinstance(config, str) else json.dumps(config))
    with pytest.raises(InputError, match=message):
        Network({"model": "copy"}).check()


def test_what_is_no_network_is_refused(hub, tiny):
    Path(shutil.copytree(tiny, "pickled"), "model.safetensors").rename("pickled/pytorch_model.bin")
    for section, message in [
        ({"model": "pickled"}, r"it has no model\.safetensors"),
        ({"model": "./gone/away"}, "neither a folder nor a name"),
        ({"model": str(tiny), "revision": "main"}, "only the model hub has revisions"),
    ]:
        with pytest.raises(InputError, match=message):
            Network(section).check()
    assert hub.asked == []


def test_a_folder_is_pinned_by_its_content(tiny):
    from tests.network.reference import save_random_model

    config = two_colours(shutil.copytree(tiny, "copy"))
    model = jsrda.fit(config, jobs=1)
    assert replace(model.sources[0].weights, model=str(tiny)) == weights.pinned(
        weights.NetworkSettings(model=str(tiny))
    )
    Path("copy").rename("moved")
    with pytest.raises(InputError, match="copy: the network's files are gone"):
        model.predict("clips/red")
    save_random_model(Path("copy"), seed=1)
    with pytest.raises(InputError, match="copy: the network's files have changed"):
        model.predict("clips/red")
    assert jsrda.fit(config, jobs=1).sources[0].weights.revision != model.sources[0].weights.revision
