import pytest

from jsrda.config.recipes import resolve_recipes
from jsrda.encoding import LLC, Fisher
from jsrda.store.cache import digest


def key(**document):
    (recipe,) = resolve_recipes({"methods": ["source-only"], **document}, seed=0)
    return digest(*recipe.encoders)


@pytest.mark.parametrize(
    ("document", "encoder"),
    [
        ({}, LLC()),
        ({"descriptors": ["mbhy", "mbhx", "hof", "hog", "shape"]}, LLC()),
        ({"descriptors": ["hof", "hog", "HOF"]}, LLC(descriptors=("hog", "hof"))),
        ({"llc": {"descriptors": ["hof", "hog"]}}, LLC(descriptors=("hog", "hof"))),
        ({"encoder": "fisher"}, Fisher()),
        ({"encoder": "fisher", "fisher": {"position": ["time", "height", "time"]}}, Fisher()),
    ],
)
def test_order_and_repeats_change_no_cache_key(document, encoder):
    assert key(**document) == digest(encoder)
