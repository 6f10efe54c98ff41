"""Files that release 0.1.0 wrote, from the synthetic studio. Never write them again: later releases must open these."""

from pathlib import Path

import pytest

import jsrda
from jsrda.encoding import joined
from jsrda.features.trajectories.cached import unpack
from jsrda.store.storage import open_stored

FOLDER = Path(__file__).with_name("format1")


@pytest.mark.parametrize(
    ("method", "label", "score"),
    [
        ("bridge", "punch", 0.1429),
        ("jsrda", "wave", 0.1023),
        ("rews", "punch", 1.0000),
        ("source-only", "punch", 1.0000),
        ("through-pairs", "punch", 0.3303),
        ("jgsa", "punch", 0.3780),
    ],
)
def test_a_model_answers_a_cached_clip_as_it_did_when_both_were_written(method, label, score):
    with open_stored(FOLDER / "trajectories.h5", "trajectories") as reader:
        rows = unpack(reader.get("block0"))
        assert len(rows) == reader.get_tree()["count"]
    model = jsrda.Model.load(FOLDER / f"{method}.h5")
    vector = joined([encoder.transform([rows]) for encoder in model.encoders], model.width)
    numbers, scores = model.method.predict_with_score(vector)
    assert (model.classes[numbers[0]], scores[0]) == (label, pytest.approx(score, abs=2e-3))
