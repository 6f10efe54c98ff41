"""Each protocol against its definition, on tables with missing clips and unlabelled takes."""

from collections import Counter
from dataclasses import replace
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jsrda.datasets import Clip
from jsrda.errors import InputError
from jsrda.protocols import PROTOCOLS, SINGLE, ProtocolSettings, Task, expand_tasks, split, train_on_everything
from jsrda.report import Outcome, Prediction, Study, format_text

AB, MULTI = Task(("a",), "b"), Task(("a", "b"), "c")
SETTINGS = ProtocolSettings(random_split={"train": 3, "test": 2, "repeats": 2})
LEAK_FREE = [name for name, protocol in PROTOCOLS.items() if not protocol.leaks]


def by_actor(number):
    return (("1", "train" if number else "test"),)


def table(classes=3, actors=4, repeats=1):
    return [
        Clip(f"c{c}p{p}r{r}{view}", Path(), f"c{c}", view, f"c{c}p{p}r{r}", f"p{p}", splits=by_actor(p))
        for c, p, r, view in product(range(classes), range(actors), range(repeats), "abc")
    ]


@st.composite
def tables(draw):
    """The first two classes stay whole, so that no task is skipped."""
    clips = table(draw(st.integers(3, 5)), draw(st.integers(3, 6)), draw(st.integers(1, 2)))
    spare = [clip for clip in clips if clip.label not in ("c0", "c1")]
    missing = draw(st.sets(st.sampled_from(spare), max_size=5))
    unlabelled = {clip.take for clip in draw(st.sets(st.sampled_from(spare), max_size=2))}
    return [replace(c, label=None) if c.take in unlabelled else c for c in clips if c not in missing]


def complete(clips, task):
    if task.is_single:
        return set(clips)
    views = Counter(clip.take for clip in clips if clip.view in task.views)
    return {clip for clip in clips if clip.view in task.views and views[clip.take] == len(task.views)}


def roles(clips, task):
    """Those of the clips that can be labelled, and those that can be queried."""
    known = {clip for clip in clips if clip.label}
    if task.is_single:
        return known, known
    return {c for c in known if c.view in task.sources}, {c for c in known if c.view == task.target}


def paired(fold):
    return {clip for take in fold.pairs for clip in take.clips}


def folds(clips, task, name, copies=None, settings=SETTINGS):
    result = split(clips, task, name, settings, copies)
    assert result.skipped is None
    return result.folds


@given(tables(), st.sampled_from([AB, MULTI, SINGLE]))
def test_leave_one_actor_out(clips, task):
    usable, found = complete(clips, task), folds(clips, task, "leave-one-actor-out")
    sources, targets = roles(usable, task)
    assert Counter(clip for fold in found for clip in fold.queries) == Counter(targets)
    for fold in found:
        (actor,) = {clip.actor for clip in fold.queries}
        assert set(fold.labelled) == {clip for clip in sources if clip.actor != actor}
        assert paired(fold) == {clip for clip in usable if clip.actor != actor and not task.is_single}


@given(tables(), st.sampled_from([AB, MULTI]))
def test_leave_one_class_out(clips, task):
    usable, found = complete(clips, task), folds(clips, task, "leave-one-class-out")
    sources, targets = roles(usable, task)
    assert Counter(clip for fold in found for clip in fold.queries) == Counter(targets)
    for fold in found:
        assert {clip.label for clip in fold.queries} == {fold.held_out}
        assert set(fold.labelled) == sources
        assert paired(fold) == {clip for clip in usable if clip.label != fold.held_out}


@given(tables())
def test_the_removed_actor_is_neither_trained_on_nor_tested(clips):
    usable, found = complete(clips, AB), folds(clips, AB, "leave-one-class-out-without-actor")
    assert {fold.repeat for fold in found} == {clip.actor for clip in usable}
    for fold in found:
        rest = {clip for clip in usable if clip.actor != fold.repeat}
        sources, targets = roles(rest, AB)
        assert set(fold.labelled) == sources
        assert set(fold.queries) == {clip for clip in targets if clip.label == fold.held_out}
        assert paired(fold) == {clip for clip in rest if clip.label != fold.held_out}


@given(tables(), st.sampled_from([AB, MULTI]))
def test_unseen_action(clips, task):
    usable, found = complete(clips, task), folds(clips, task, "unseen-action")
    sources, targets = roles(usable, task)
    actors = sorted({clip.actor for clip in usable})
    thirds = [frozenset(actors[start::3]) for start in range(3)]
    seen = [(fold.held_out, frozenset(clip.actor for clip in fold.queries)) for fold in found]
    assert Counter(seen) == Counter(product({clip.label for clip in targets}, thirds))
    for fold, (label, asked) in zip(found, seen, strict=True):
        assert set(fold.queries) == {clip for clip in targets if clip.actor in asked}
        assert set(fold.labelled) == {clip for clip in sources if clip.actor not in asked}
        assert paired(fold) == {clip for clip in usable if clip.actor not in asked and clip.label != label}


@given(tables(), st.sampled_from([AB, MULTI, SINGLE]))
def test_random_split_keeps_a_take_on_one_side(clips, task):
    for fold in folds(clips, task, "random-split"):
        assert {c.take for c in fold.queries}.isdisjoint(c.take for c in (*fold.labelled, *paired(fold)))
        assert max(Counter(clip.label for clip in fold.queries).values()) <= 2


@pytest.mark.parametrize("task", [AB, SINGLE], ids=str)
def test_random_split_draws_30_and_20_of_each_class_five_times(task):
    found = folds(table(2, 10, 6), task, "random-split", settings=ProtocolSettings())
    assert len({fold.queries for fold in found}) == 5
    for fold in found:
        assert Counter(clip.label for clip in fold.labelled) == {"c0": 30, "c1": 30}
        assert Counter(clip.label for clip in fold.queries) == {"c0": 20, "c1": 20}
    assert found != folds(table(2, 10, 6), task, "random-split", settings=ProtocolSettings(seed=1))


@given(tables())
def test_unpaired_uses_all_clips_and_no_pair(clips):
    (fold,) = folds(clips, AB, "unpaired")
    assert (set(fold.labelled), set(fold.queries), fold.pairs) == (*roles(clips, AB), ())


@given(tables(), st.sampled_from(list(PROTOCOLS)), st.randoms())
def test_folds_do_not_depend_on_the_names_or_order_of_the_files(clips, name, random):
    def takes(clips):
        return [[(c.take, c.view) for c in (*fold.labelled, *fold.queries)] for fold in folds(clips, MULTI, name)]

    renamed = [replace(c, name=str(i), path=Path(str(i))) for i, c in enumerate(random.sample(clips, len(clips)))]
    assert takes(renamed) == takes(clips)


@given(st.sampled_from(LEAK_FREE), st.lists(st.sampled_from(table(3, 6)), min_size=2, max_size=3, unique=True))
def test_no_copy_of_a_query_is_trained_on(name, alike):
    clips, copies = table(3, 6), {clip.name: "same" for clip in alike}
    for fold, plain in zip(folds(clips, MULTI, name, copies), folds(clips, MULTI, name), strict=True):
        assert fold.queries == plain.queries
        if name == "unpaired":
            barred = set(alike) if set(alike) & set(fold.queries) else set()
        else:
            takes = {clip.take for clip in alike}
            barred = {c for c in clips if c.take in takes and takes & {query.take for query in fold.queries}}
        assert set(fold.labelled) == set(plain.labelled) - barred
        assert paired(fold) == paired(plain) - barred


@given(tables())
def test_a_model_trains_on_every_clip_and_every_label(clips):
    fold, usable = train_on_everything(clips, AB), complete(clips, AB)
    assert (set(fold.labelled), paired(fold)) == ({c for c in clips if c.label and c.view in "ab"}, usable)
    assert set(fold.unpaired) == {clip for clip in clips if clip.view == "b"} - usable


def test_takes_that_lack_a_view_are_counted():
    assert split(table()[1:], AB, "leave-one-actor-out", SETTINGS).takes_left_out == 1


@pytest.mark.parametrize(
    ("clips", "task", "name", "reason"),
    [
        (table(actors=2), AB, "leave-one-actor-out", "too few takes"),
        (table(classes=1), AB, "unpaired", "too few takes"),
        (table(actors=1, repeats=3), AB, "unseen-action", "only one actor"),
        ([replace(clip, actor=None) for clip in table()], AB, "leave-one-actor-out", "actors are unknown"),
        ([replace(c, actor=None) if c.actor == "p0" else c for c in table()], AB, "unseen-action", "have no actor"),
        ([replace(clip, take=clip.name) for clip in table()], AB, "random-split", "no take has all"),
        ([replace(c, label=None) if c.view == "b" else c for c in table()], AB, "unpaired", "no target clip"),
        (table(), SINGLE, "leave-one-class-out", "needs a source view"),
    ],
)
def test_a_task_that_cannot_run_is_skipped_with_its_reason(clips, task, name, reason):
    assert reason in split(clips, task, name, SETTINGS).skipped


def test_task_names():
    def expanded(*names):
        return [str(task) for task in expand_tasks(names, ["a", "b", "c"])]

    assert expanded("cross-view", "a->b") == ["a->b", "a->c", "b->a", "b->c", "c->a", "c->b"]
    assert expanded("Multi-View") == ["b+c->a", "a+c->b", "a+b->c"]
    assert expanded(" B + a → C", "*->a", "single") == ["a+b->c", "b+c->a", "single"]
    for name, cause in [("a->a", "other views"), ("a->z", "no view 'z'"), ("crossview", "did you mean 'cross-view'")]:
        with pytest.raises(InputError, match=cause):
            expanded(name)


def test_a_new_leaky_protocol_is_reported_as_leaky(monkeypatch):
    monkeypatch.setitem(PROTOCOLS, "new", replace(PROTOCOLS["leave-one-actor-out"], leaks=True))
    outcome = Outcome("a method", "new", ("a",), "b", "real", (Prediction("fold", "clip", None, "x", "x"),))
    assert "This protocol leaks" in format_text(Study("d", "real", 1, (outcome,)))
