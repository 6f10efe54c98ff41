import pytest

from jsrda.report import Study
from jsrda.report.comparisons import Analysis
from jsrda.report.study_tables import study_tables
from tests.report.studies import outcome


@pytest.mark.parametrize(
    ("actors", "notes"), [(4, ["With only 4 actors tested, the intervals are too narrow."]), (5, [])]
)
def test_intervals_over_few_actors_are_flagged(actors, notes):
    (table,) = study_tables(Analysis(Study("studio", "features", 10, (outcome(actors=actors),))))
    assert table.notes == notes
