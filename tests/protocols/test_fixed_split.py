"""`fixed-split` against its definition."""

from dataclasses import replace

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from jsrda.protocols import SINGLE, ProtocolSettings, Task, split
from jsrda.records import Overlap
from jsrda.report import Outcome, Prediction, Study, format_text
from tests.protocols.test_protocols import AB, MULTI, paired, roles, table, tables


def sided(clips, **tests):
    """Each keyword names a split, and says which clips it tests."""
    return [replace(c, splits=tuple((n, "test" if t(c) else "train") for n, t in tests.items())) for c in clips]


def run(clips, task=SINGLE, copies=None, **settings):
    return split(clips, task, "fixed-split", ProtocolSettings(fixed_split=settings), copies)


BOTH = sided(table(), subject=lambda clip: clip.actor == "p0", camera=lambda clip: clip.view == "c")


@given(tables(), st.sampled_from([AB, MULTI, SINGLE]), st.randoms(use_true_random=True))
def test_roles_follow_each_clips_side(clips, task, random):
    choices = [["train"]] * 4 + [["test"], ["train", "test"], []]
    clips = [replace(c, splits=tuple((n, s) for n in ("10", "2") for s in random.choice(choices))) for c in clips]
    result = run(clips, task)
    assume("no labelled clip" not in str(result.skipped))
    assert [(fold.name, fold.repeat) for fold in result.folds] == [("2", "2"), ("10", "10")]
    assert result.takes_left_out == 0
    for fold in result.folds:
        test = {clip for clip in clips if (fold.name, "test") in clip.splits}
        train = {clip for clip in clips if (fold.name, "train") in clip.splits} - test
        assert set(fold.labelled) == roles(train, task)[0]
        assert set(fold.queries) == roles(test, task)[1]
        seen = {(clip.take, clip.view) for clip in train}
        whole = {c for c in train if c.view in task.views and all((c.take, view) in seen for view in task.views)}
        assert paired(fold) == whole


@pytest.mark.parametrize("only", ["camera", ["camera", "camera"]])
def test_only_chooses_among_the_splits(only):
    assert [fold.name for fold in run(BOTH, only=only).folds] == ["camera"]


@pytest.mark.parametrize(
    ("clips", "task", "only", "reason"),
    [
        (sided(table()), SINGLE, [], "no clip is in a fixed split"),
        (BOTH, SINGLE, ["camra"], "fixed_split.only: unknown split 'camra'; did you mean 'camera'?"),
        (sided(table(), x=lambda _: False), SINGLE, [], "split 'x' has no labelled clip on its test side"),
        (sided(table(), x=lambda _: True), SINGLE, [], "split 'x' has no labelled clip on its training side"),
        (BOTH, AB, [], "split 'camera' has no labelled clip of the target view on its test side"),
        (BOTH, Task(("c",), "a"), [], "split 'camera' has no labelled clip of the source view on its training side"),
    ],
)
def test_skip_reasons(clips, task, only, reason):
    assert reason in run(clips, task, only=only).skipped


def test_a_copy_costs_its_whole_take_unless_the_split_cuts_through_takes():
    def dropped(name, *alike):
        (fold,), (plain,) = (run(BOTH, copies=c, only=name).folds for c in (dict.fromkeys(alike, "same"), None))
        return {clip.name for clip in set(plain.labelled) - set(fold.labelled)}

    assert dropped("subject", "c0p0r0a", "c0p1r0b") == {"c0p1r0a", "c0p1r0b", "c0p1r0c"}
    assert dropped("camera", "c0p1r0c", "c0p1r0b") == {"c0p1r0b"}
    assert dropped("camera", "c0p1r0a", "c0p2r0b") == set()


def test_the_report_says_what_is_on_both_sides():
    clips = [replace(c, group="film" if c.label == "c0" else c.take) for c in BOTH]
    overlaps = run(clips).overlaps
    assert overlaps[-1] == Overlap("subject", "group", 1, 3)
    predictions = (Prediction("camera", "clip", None, "x", "x"),)
    outcome = Outcome("svm", "fixed-split", ("all",), "all", "real", predictions, overlaps=overlaps)
    lines = format_text(Study("d", "real", 1, (outcome,))).replace("\n  ", " ").splitlines()
    assert "On the split 'camera'." in lines
    assert [line.partition(" has on its training side too: ")[::2] for line in lines if line.startswith("Split")] == [
        ("Split 'camera'", "4 of 4 tested actors, 9 of 9 tested source videos, 12 of 12 tested takes."),
        ("Split 'subject'", "1 of 3 tested source videos."),
    ]
    assert run(BOTH, only="subject").overlaps == ()
