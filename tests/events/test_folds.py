"""Nothing of a tested person is trained on."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jsrda.protocols import Skipped
from jsrda.protocols.recordings import by_fixed_splits, people_out, reels_of
from jsrda.records import Clip, Task

SINGLE, ACROSS = Task(("all",), "all"), Task(("a",), "b")


def clip(file, actor, number=0, view="a", label="sit", **more):
    take = f"{actor}{file.removesuffix(view)}{number}"
    return Clip(f"{file}[{number}]", Path(file), label, view, take, actor, 10 * number, 10 * number + 5, **more)


@given(st.lists(st.tuples(st.integers(0, 25), st.integers(0, 25)), min_size=2, max_size=25), st.integers(0, 5))
def test_no_training_file_shows_a_tested_person(listed, unselected):
    clips = [clip(f"file{file}", f"p{actor}", number) for number, (file, actor) in enumerate(listed)]
    events, other_actions = clips[unselected:] or clips, clips[:unselected] if clips[unselected:] else []
    try:
        folds = list(people_out(reels_of(events, other_actions, [], {}), SINGLE))
    except Skipped:
        return
    people = {each.path: {other.actor for other in clips if other.path == each.path} for each in clips}
    assert sorted(reel.path for fold in folds for reel in fold.tested) == sorted(people)
    for fold in folds:
        training, tested = (set().union(*(people[reel.path] for reel in side)) for side in (fold.training, fold.tested))
        assert training and not training & tested


def test_people_who_share_recordings_are_left_out_together():
    clips = [clip("mon", "ann"), clip("mon", "bob", 1), clip("tue", "bob"), clip("wed", "cy")]
    assert [fold.name for fold in people_out(reels_of(clips, [], [], {}), SINGLE)] == ["ann+bob", "cy"]
    with pytest.raises(Skipped, match="no labelled recording is left"):
        list(people_out(reels_of(clips, [], [], {"mon[0]": "same", "wed[0]": "same"}), SINGLE))


def test_a_target_label_reaches_training_only_from_its_twin():
    clips = [clip("1a", "ann"), clip("1b", "ann", 0, "b", "secret"), clip("1b", "ann", 1, "b", "secret")]
    clips += [clip("2a", "bob"), clip("2b", "bob", 0, "b")]
    fold = list(people_out(reels_of(clips, [], [], {}), ACROSS))[1]
    assert [[each.label for each in reel.events] for reel in fold.training] == [["sit"], ["sit", None]]
    assert [reel.path.name for reel in fold.tested] == ["2b"]


def test_an_unselected_persons_action_is_no_background():
    (reel,) = reels_of([clip("mon", "ann")], [clip("mon", "ann", 1, label="walk")], [clip("mon", "bob", 2)], {})
    assert [(each.start, each.label) for each in reel.events] == [(0, "sit"), (20, None)]


def test_fixed_splits_keep_out_files_that_share_a_tested_person():
    sides = {"mon": ("ann", "train"), "tue": ("bob", "train"), "wed": ("bob", "test")}
    clips = [clip(file, actor, splits=(("split", side),)) for file, (actor, side) in sides.items()]
    (fold,) = by_fixed_splits(reels_of(clips, [], [], {}), SINGLE, ())
    assert [[reel.path.name for reel in side] for side in (fold.training, fold.tested)] == [["mon"], ["wed"]]
