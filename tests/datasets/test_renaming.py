from pathlib import Path

import pytest

from jsrda.config.files import load_config
from jsrda.datasets import load_dataset
from jsrda.errors import InputError
from tests.datasets.trees import notes, touch


@pytest.fixture
def renamed(tmp_path):
    touch(tmp_path / "data", "1/a.avi", "Sit-Down/a.avi", "walk/a.avi", "walk2/a.avi")

    def load(text):
        path = Path(tmp_path, "c.yaml")
        path.write_text(f"dataset: {{root: data, {text}}}")
        return load_dataset(load_config(path).settings.dataset)

    return load


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("rename: {walk2: Walk}", ["1", "Sit-Down", "walk", "walk"]),
        ("rename: {1: 010, Sit-Down: Take a Seat}", ["010", "Take a Seat", "walk", "walk2"]),
        ("rename: {walk: walk2, walk2: walk}", ["1", "Sit-Down", "walk2", "walk"]),
        ("rename: {1: no, walk: no}, classes: [no]", ["no", "no"]),
    ],
)
def test_classes_are_renamed_at_once_and_then_selected(renamed, text, labels):
    assert [clip.label for clip in sorted(renamed(text).clips, key=lambda clip: clip.name)] == labels


def test_an_absent_class_is_noted(renamed):
    assert "Classes to rename that are absent: wlak" in notes(renamed("rename: {walk2: walk, wlak: walk}"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("rename: {walk: [walk2]}", "give each old class its new name"),
        ("rename: walk", "give each old class its new name"),
        ("rename: {walk: ''}", "the new name of 'walk' is empty"),
        ("rename: {stroll: walk}", "names no class.*1, Sit-Down, walk, walk2"),
    ],
)
def test_a_renaming_that_cannot_be_meant_is_refused(renamed, text, cause):
    with pytest.raises(InputError, match=cause):
        renamed(text)
