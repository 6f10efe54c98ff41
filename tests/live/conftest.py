import pytest

import jsrda
from jsrda.events import detector
from jsrda.video import open_video
from tests.experiment.samples import in_an_empty_folder, studio, video_config  # noqa: F401
from tests.heat.rooms import write_dataset
from tests.network.conftest import tiny, torch  # noqa: F401


@pytest.fixture(scope="session")
def video_model(studio, tmp_path_factory):  # noqa: F811
    cache = tmp_path_factory.mktemp("cache")
    return jsrda.fit(video_config(studio), task="single", method="bridge", cache=cache, jobs=1)


@pytest.fixture(scope="session")
def takes(studio):  # noqa: F811
    """By action, 24 frames of one actor."""
    return {path.parent.name: [*open_video(path).frames()][:24] for path in sorted(studio.glob("*/*01_take1_b.avi"))}


@pytest.fixture(scope="session")
def heat_model(tmp_path_factory):
    """It finds walks and falls."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("heat"))
        patch.setattr(detector, "FREQUENCIES", 200)
        return jsrda.fit(write_dataset(), settings={"dataset.classes": ["walk", "fall"]}, events=True, jobs=1)


@pytest.fixture(autouse=True)
def few_frequencies(monkeypatch):
    monkeypatch.setattr(detector, "FREQUENCIES", 200)
