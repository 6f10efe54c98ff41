"""The tables, timelines and files of a study with events."""

import shutil
import subprocess
from dataclasses import replace

import pytest

from jsrda.errors import InputError
from jsrda.records import EventOutcome, SearchedRecording
from jsrda.report import check_report, event_scores, format_text, write_report
from jsrda.report.comparisons import event_panels
from jsrda.report.stretches import MOST_EVENTS, select_stretches
from jsrda.report.timeline import Timeline
from tests.report.event_studies import PROTOCOL, event, event_study, of_recordings, search
from tests.report.studies import AWKWARD, outcome, study, tasks
from tests.report.test_files import Page, contents, rows
from tests.report.test_paper_files import needs_poppler, text_of

TRUE = event("fall", 20, 59), event("sit", 100, 139)
FOUND = event("fall", 24, 59, 0.9), event("wave", 100, 139, 0.6), event("fall", 300, 319, 0.55)
ONE = replace(of_recordings(SearchedRecording("hall.mp4", "ann", 20, TRUE, FOUND)), thresholds={"ann": 0.4})
PART = f"{PROTOCOL}_cross-view"
PAIRS = tasks(4)[:12]
CROSS = event_study(
    *(search(task=task, classes=AWKWARD) for task in PAIRS[:2]),
    *(EventOutcome(PROTOCOL, *task, skipped="no uncut recording") for task in PAIRS[2:]),
)


@pytest.fixture(scope="module")
def cross(tmp_path_factory):
    return write_report(CROSS, tmp_path_factory.mktemp("cross"))[0].parent


def selection(searched):
    return select_stretches(*event_panels([searched]))


def test_the_tables_count_by_task_and_by_class():
    text = format_text(event_study(ONE))
    lines = [line.split() for line in text.splitlines()]
    assert ["single", "40.0", "33.3", "50.0", "360.00"] in [line[:1] + line[1::2] for line in lines]
    for row in ("fall 1 1 1 66.7", "sit 1 0 0 0.0", "wave 0 0 1 0.0"):
        assert row.split() in lines
    assert "training data: 0.40.\nWith only 1 fold tested, the intervals are too narrow." in text
    assert "mean" not in text


@pytest.mark.parametrize("name", ["text", "results.md", "tables.tex", "report.html", f"tables/{PART}_events.tex"])
def test_every_format_has_the_mean_and_the_circumstances(cross, name):
    text = format_text(CROSS) if name == "text" else (cross / name).read_text("utf-8")
    mean = sum(event_scores(each)[0].value for each in CROSS.events[:2]) / 2
    for phrase in (f"{mean:.1f} (", "12 recordings, 0.20 hours in all, in 6 folds", "0.35 to 0.60"):
        assert phrase in text
    assert text.count("no uncut recording") == 1
    assert "too narrow" not in text


def test_results_have_the_metrics_of_the_tasks_that_ran(cross):
    assert [tuple(row.values())[1:] for row in rows(cross / "results.csv")] == [
        ("events", PROTOCOL, *o.sources, o.target, "real", s.metric, *(f"{x:.4f}" for x in (s.value, s.low, s.high)), n)
        for o in CROSS.events
        for s in event_scores(o)
        for n in [str(s.n)]
    ]


def test_every_event_is_listed_in_the_order_of_time(tmp_path):
    write_report(event_study(ONE), tmp_path)
    assert (tmp_path / "event-predictions.csv").read_text().replace(f"d,{PROTOCOL},all,all,ann,", "").splitlines() == [
        "dataset,protocol,source,target,fold,recording,kind,label,score,start,end,start_seconds,end_seconds,matched",
        "hall.mp4,true,fall,1.0000,20,59,1.000,3.000,1",
        "hall.mp4,found,fall,0.9000,24,59,1.200,3.000,1",
        "hall.mp4,true,sit,1.0000,100,139,5.000,7.000,0",
        "hall.mp4,found,wave,0.6000,100,139,5.000,7.000,0",
        "hall.mp4,found,fall,0.5500,300,319,15.000,16.000,0",
    ]


def test_event_files_are_replaced_and_removed_and_a_manifest_is_kept(cross, tmp_path):
    plain = replace(study(), outcomes=(outcome(classes="ab"),))
    out = shutil.copytree(cross, tmp_path / "out", ignore=shutil.ignore_patterns("*.yaml", "*.txt"))
    (out / "events.csv").write_text("path,label\n")
    write_report(replace(plain, events=(ONE,)), out)
    assert len(rows(out / "event-predictions.csv")) == 5
    assert {row["method"] for row in rows(out / "results.csv")} == {"svm", "events"}
    write_report(plain, out)
    write_report(plain, tmp_path / "fresh")
    assert contents(out) == contents(tmp_path / "fresh") | {"events.csv": b"path,label\n"}


@pytest.mark.parametrize(
    "name",
    ["event-predictions.csv", f"figures/{PART}_timeline.pdf", f"tables/{PART}_event-classes.tex"],
)
def test_a_file_of_the_user_is_refused_early_and_never_removed(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    for attempt in (lambda: check_report(tmp_path, 0), lambda: write_report(CROSS, tmp_path)):
        with pytest.raises(InputError, match=name):
            attempt()
    write_report(event_study(), tmp_path)
    assert (tmp_path / name).read_text() == "mine"


def test_a_search_that_never_ran_says_why_and_draws_nothing(tmp_path):
    written = write_report(event_study(replace(of_recordings(), skipped="only one actor")), tmp_path)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "Skipped: only one actor" in page
    assert "<svg" not in page
    assert {path.parent for path in written} == {tmp_path}


def test_the_timeline_puts_events_and_errors_at_their_seconds():
    timeline = Timeline(*event_panels([ONE]))
    ticks = {text.text: text.x for text in timeline.texts if text.align == "center"}
    second = ticks["10"] / 10
    boxes = {box.about: box for box in timeline.boxes}
    true, found = boxes["fall: true, 1.0–3.0 s"], boxes["fall: found, 1.2–3.0 s, score 0.90"]
    missed = boxes["sit: missed, 5.0–7.0 s"]
    assert (true.left, found.left, true.width) == pytest.approx((second, 1.2 * second, 2 * second), abs=0.6)
    assert true.top == missed.top < found.top
    assert true.colour == found.colour == boxes["fall"].colour != missed.colour
    # A miss has a triangle above its lane, and a false alarm the two strokes of a cross below.
    strokes = [line.points for line in timeline.lines if line.points[0][1] > boxes["fall"].top]
    marks = [(round((a[0] + b[0]) / 2 / second, 1), a[1] < true.top) for a, b, *_ in strokes if b[0] - a[0] == 4]
    assert marks == [(6, True), (6, False), (6, False), (15.5, False), (15.5, False)]


def test_many_recordings_are_thinned_evenly():
    chosen = selection(search(400))
    assert chosen.left_out == "Shown: 24 of 400 recordings, evenly spaced."
    assert [chosen.stretches[row].recording for row in (0, 12)] == ["all/take-0.mp4", "all/take-200.mp4"]


def test_long_recordings_are_cut_and_their_idle_stretches_left_out():
    fall = event("fall", 599_990, 600_029)  # across the cut at 30,000 s
    chosen = selection(of_recordings(*(SearchedRecording(name, name, 36_000, (fall,), ()) for name in "abc")))
    assert [(each.recording, each.start) for each in chosen.stretches] == [
        (name, start) for name in "abc" for start in (29_800, 30_000)
    ]
    assert chosen.left_out == "Shown: 6 of 540 stretches. The others have no event."


def test_busy_recordings_and_many_classes_keep_the_timeline_small():
    busy = search(3, 36_000, classes=[f"c{n}" for n in range(50)], pause=2)
    timeline = Timeline(*event_panels([busy]))
    assert MOST_EVENTS / 2 < len(timeline.boxes) < MOST_EVENTS + 100
    assert "other classes" in [text.text for text in timeline.texts]
    assert timeline.left_out.endswith("of 216 stretches, evenly spaced.")


def test_recordings_without_any_event_have_empty_lanes():
    chosen = selection(of_recordings(SearchedRecording("idle", "f", 3600, (), ())))
    assert [(each.start, each.end) for each in chosen.stretches] == [(0, 3600)]


def test_names_stay_text_in_the_page_and_the_csv(cross):
    assert "<b>a_b" not in (cross / "report.html").read_text("utf-8")
    assert any(text.startswith(f"{AWKWARD[0]}: found") for text in Page(cross / "report.html").texts)
    assert {row["label"] for row in rows(cross / "event-predictions.csv")} == {*AWKWARD, "'=1+1"} - {"=1+1"}


@needs_poppler
def test_the_pdf_names_the_classes_and_says_what_it_leaves_out(tmp_path):
    write_report(event_study(search(30, classes=AWKWARD)), tmp_path)
    text = text_of((tmp_path / "figures" / f"{PROTOCOL}_single_timeline.pdf").read_bytes())
    for phrase in (*AWKWARD[:3], "[U+8D70]", "false alarm", "Rendered footage. Shown: 24 of 30 recordings"):
        assert phrase in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_tables_compile(cross, tmp_path):
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", cross / "tables.tex"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="latin-1")
    assert result.returncode == 0, result.stdout[-1000:]
