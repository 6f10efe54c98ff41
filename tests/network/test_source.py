"""The source as users meet it, with a small random model."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

import jsrda
from jsrda.errors import InputError
from jsrda.features.network import cached, source
from jsrda.parallel.scheduler import Scheduler
from jsrda.video import write_video
from tests.network.clips import (
    command_line,
    extracted,
    frame_folder,
    manifest,
    moving_square,
    python,
    rows_of,
    two_colours,
)


def test_a_range_a_cut_and_a_window_give_the_same_rows(tiny):
    frames = moving_square(count=50)
    frame_folder("long", frames)
    frame_folder("cut", frames[10:30])
    lines = ["cut,a,,,,", "long,a,10,29,,", "long,b,,,0.4,1.2", "long,b,,,,"]
    corpus = extracted(manifest(tiny, "path,label,start,end,start_seconds,end_seconds", lines))
    by_range = {
        (c.path.name, c.start, c.start_seconds): r for c, r in zip(corpus.readable, rows_of(corpus), strict=True)
    }
    cut, whole = by_range["cut", None, None], by_range["long", None, None]
    np.testing.assert_array_equal(by_range["long", 10, None], cut)
    np.testing.assert_array_equal(by_range["long", None, 0.4], cut)
    assert not np.allclose(whole, cut, atol=0.01)
    (open_long,) = corpus.sources[0].inputs([Path("long")], None, None)
    np.testing.assert_array_equal(open_long().whole()[0], whole)
    recording = open_long()
    assert list(recording.progress())[-1] == 50
    np.testing.assert_array_equal(recording.span(10, 29)[0], cut)


def test_an_excerpt_is_the_clips_first_part(tiny):
    frame_folder("long", moving_square(count=40))
    frame_folder("half", moving_square(count=20))
    (half,) = rows_of(extracted(manifest(tiny, "path,label", ["half,a"])))
    extracted(manifest(tiny, "path,label", ["long,a"]))
    np.testing.assert_array_equal(rows_of(extracted(manifest(tiny, "path,label", ["long,a"], excerpt=0.5)))[0], half)


def test_bad_clips_are_named_and_the_others_go_on(tiny):
    write_video("good.avi", moving_square(count=60))
    Path("cut.avi").write_bytes(Path("good.avi").read_bytes()[: Path("good.avi").stat().st_size * 3 // 4])
    Path("text.avi").write_text("no video")
    frame_folder("short", moving_square(count=3))
    lines = ["good.avi,a,,", "short,b,,", "cut.avi,a,,", "text.avi,a,,", "good.avi,b,50,70"]
    corpus = extracted(manifest(tiny, "path,label,start,end", lines))
    assert [rows.shape for rows in rows_of(corpus)] == [(8, 81)] * 2
    causes = sorted(corpus.failed.values())
    assert ["damage starts" in causes[0], "past the end" in causes[1], "text.avi" in causes[2]] == [True] * 3
    assert sorted(corpus.sources[0].faults(corpus.dataset, corpus.cache, corpus.scheduler, decode=True)) == causes
    with pytest.raises(InputError, match="damage starts") as error:
        jsrda.fit(two_colours(tiny), jobs=1).predict("cut.avi")
    assert [label.label for label in error.value.labels] == ["red"]


def test_a_damaged_cache_entry_is_made_again(tiny):
    corpus = extracted(two_colours(tiny))
    before = rows_of(corpus)
    for entry in corpus.cache.entries("network"):
        entry.write_bytes(b"damaged")
    np.testing.assert_array_equal(rows_of(corpus), before)


@pytest.mark.parametrize("features", [["network"], ["trajectories", "network"]])
def test_a_saved_model_labels_windows_by_their_colour(tiny, features):
    jsrda.fit(two_colours(tiny, features=features), jobs=1).save("model.h5")
    write_video("long.avi", [*moving_square("green", seed=1), *moving_square("red", seed=2)])
    labels = jsrda.Model.load("model.h5").predict("long.avi", window="0.8s", step=20)
    assert [(each.label, each.start, each.end) for each in labels] == [("green", 0, 19), ("red", 20, 39)]
    assert labels[-1].end_seconds == pytest.approx(1.6)


def test_workers_only_decode_for_a_gpu(tiny, monkeypatch):
    config = two_colours(tiny)
    expected, store, storers = rows_of(extracted(config)), cached._store, []
    monkeypatch.setattr(cached, "device", lambda: "cuda")
    monkeypatch.setattr(source, "device", lambda: "cuda")
    monkeypatch.setattr(cached, "_store", lambda *given: storers.append(os.getpid()) or store(*given))
    corpus = extracted(config, "other", jobs=2)
    assert storers == [os.getpid()] * 8
    np.testing.assert_array_equal(rows_of(corpus), expected)
    assert corpus.sources[0].scheduler_for_inputs(Scheduler(4)).jobs == 1


def test_workers_give_the_same_rows_after_their_parent_has_used_torchs_threads(tiny):
    config = two_colours(tiny)
    code = (
        "import json, sys, torch, jsrda; torch.set_num_threads(2); torch.ones(999, 999).exp() @ torch.ones(999, 999);"
        "jsrda.fit(json.loads(sys.argv[1]), cache='forked', jobs=2)"
    )
    done = python(code, json.dumps(config))
    assert (done.returncode, done.stderr) == (0, "")
    assert len(list(Path("forked/network").iterdir())) == 8
    np.testing.assert_array_equal(rows_of(extracted(config, "forked")), rows_of(extracted(config)))


def test_the_command_line_is_quiet_and_a_cached_run_needs_no_torch(tiny):
    Path("jsrda.yaml").write_text(json.dumps(two_colours(tiny)))
    assert command_line("fit", "--out", "model.h5", "--jobs", 2).returncode == 0
    done = command_line("predict", "model.h5", "clips", "--jobs", 2)
    assert (done.returncode, done.stderr) == (0, "")
    assert [line.split(",")[1] for line in done.stdout.splitlines()[1:]] == ["green"] * 4 + ["red"] * 4
    code = (
        "import sys, jsrda; jsrda.Model.load('model.h5'); jsrda.fit('jsrda.yaml', jobs=1);"
        "print({'torch', 'transformers'} & sys.modules.keys())"
    )
    assert python(code).stdout == "set()\n"
