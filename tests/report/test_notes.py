from dataclasses import replace

import pytest

from jsrda.report import Study, format_text
from jsrda.report.comparisons import Analysis
from jsrda.report.study_tables import study_tables
from tests.report.studies import outcome


@pytest.mark.parametrize(
    ("actors", "notes"), [(4, ["With only 4 actors tested, the intervals are too narrow."]), (5, [])]
)
def test_intervals_over_few_actors_are_flagged(actors, notes):
    (table,) = study_tables(Analysis(Study("studio", "features", 10, (outcome(actors=actors),))))
    assert table.notes == notes


@pytest.mark.parametrize(
    ("origin", "words"),
    [
        (lambda p: p, "over 4 actors (exact)"),
        (lambda p: p, "p cannot fall below 0.05"),
        (lambda p: replace(p, actor=None, group=p.clip[:-1]), "over 24 source videos (9,999 random flips)"),
        (lambda p: replace(p, actor=None, group=p.clip[:-1]), "Intervals resample 24 source videos."),
        (lambda p: replace(p, actor=None), "over 72 clips"),
        (lambda p: replace(p, actor=None), "Clips count as independent"),
    ],
)
def test_the_notes_say_what_was_flipped(origin, words):
    outcomes = [outcome(method, actors=4) for method in "ab"]
    outcomes = [replace(each, predictions=tuple(map(origin, each.predictions))) for each in outcomes]
    assert words in format_text(Study("studio", "real", 72, tuple(outcomes)))


@pytest.mark.parametrize(
    ("features", "ending"),
    [
        (("trajectories",), "1 without motion; features: trajectories"),
        (("skeleton", "network"), "1 without features; features: skeleton + network"),
    ],
)
def test_every_table_names_the_features(features, ending):
    (table,) = study_tables(Analysis(Study("d", "real", 9, (outcome(),), motionless=("a",), features=features)))
    assert table.provenance.endswith(ending)
