import csv
import io
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from html.parser import HTMLParser

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from jsrda.atomic import replacing
from jsrda.errors import InputError
from jsrda.report import (
    NO_MOTION,
    Study,
    Sweep,
    check_report,
    csv_text,
    format_text,
    score,
    write_predictions,
    write_report,
)
from jsrda.report.comparisons import Analysis
from jsrda.report.figures import Confusion, heat_maps
from jsrda.report.latex import escape, format_latex
from jsrda.report.notes import LEAK
from tests.report.studies import AWKWARD, awkward_study, outcome, skip, study, sweep, tasks

SMALL = replace(study(views=2, actors=3), sweeps=(sweep(("k",), {("1",): 0.3, ("2",): 0.9}),))


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return write_report(SMALL, tmp_path_factory.mktemp("small") / "new")[0].parent


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    return write_report(awkward_study(), tmp_path_factory.mktemp("awkward"))[0].parent


def rows(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8"))))


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.texts, self.addresses = [], []
        self.feed(path.read_text("utf-8"))

    def handle_data(self, data):
        self.texts.append(data)

    def handle_starttag(self, tag, attrs):
        self.addresses += [value for name, value in attrs if name in ("src", "href")]


def test_results_have_a_row_per_task_and_metric(small):
    written = rows(small / "results.csv")
    assert ",".join(written[0]) == "dataset,method,protocol,source,target,input,metric,value,low,high,n"
    found = {tuple(row.values())[1:7]: [float(v) for v in tuple(row.values())[7:]] for row in written}
    assert len(found) == len(written)
    assert found == {
        (o.method, o.protocol, *o.sources, o.target, o.input, s.metric): pytest.approx(
            [s.value, s.low, s.high, s.n], abs=1e-4
        )
        for o in SMALL.outcomes
        for s in score(o, all_metrics=True)
    }


def test_differences_have_a_row_per_task_and_mean_but_none_for_leaks_or_noise(small):
    results = {tuple(row.values())[1:7]: float(row["value"]) for row in rows(small / "results.csv")}
    written = rows(small / "differences.csv")
    assert Counter((row["protocol"], row["scope"]) for row in written) == {
        ("leave-one-actor-out", "task"): 2 * 2 * 2,  # methods, tasks, metrics
        ("leave-one-actor-out", "cross-view mean"): 2 * 2,
        ("unseen-action", "task"): 2 * 2 * 3,
        ("unseen-action", "cross-view mean"): 2 * 3,
    }
    for row in written:
        where = [(row["source"], row["target"])] if row["scope"] == "task" else [("cam0", "cam1"), ("cam1", "cam0")]
        own, first = (
            sum(results[method, row["protocol"], *task, "real", row["metric"]] for task in where) / len(where)
            for method in (row["method"], "bridge")
        )
        assert float(row["value"]) == pytest.approx(own - first, abs=2e-4)
        assert (row["baseline"], row["test"], row["unit"], row["units"]) == ("bridge", "exact", "actor", "3")


def test_predictions_have_a_row_per_clip_and_fold(tmp_path):
    multi = outcome(task=(("cam0", "cam1"), "cam2"))
    multi = replace(multi, predictions=tuple(replace(p, actor=None) for p in multi.predictions))
    written = rows(write_predictions(Study("d", "real", 1, (multi,)), tmp_path))
    assert ",".join(written[0]) == "dataset,method,protocol,source,target,input,fold,clip,actor,label,predicted,score"
    assert [tuple(row.values()) for row in written] == [
        ("d", "svm", multi.protocol, "cam0+cam1", "cam2", "real", p.fold, p.clip, "", p.label, p.predicted, "")
        for p in multi.predictions
    ]


def test_sweep_rows_mark_the_oracle(small):
    marks = [(row["k"], row["input"], row["best"]) for row in rows(small / "sweeps.csv")]
    assert marks == [("1", "real", ""), ("2", "real", "oracle"), ("1", "noise", ""), ("2", "noise", "")]


@pytest.mark.parametrize("name", ["text", "results.md", "tables.tex", "report.html"])
def test_every_format_carries_the_caveats(small, name):
    text = format_text(SMALL) if name == "text" else (small / name).read_text("utf-8")
    for phrase in (LEAK, "jsrda on noise", "rews (q)", "oracle for jsrda", "not measured here", "1 stretched"):
        assert phrase in text
    assert text.count("mean difference from bridge") == text.count("sign-flip test over 3 actors") == 2
    assert text.count("540 clips of synthetic footage, 1 missing") >= text.count(": accuracy (") + 1 >= 4


def test_reports_are_reproducible_and_leave_no_stale_file(small, tmp_path):
    assert {path.relative_to(tmp_path).as_posix() for path in write_report(SMALL, tmp_path)} == contents(small).keys()
    assert contents(tmp_path) == contents(small)
    (tmp_path / "sweep-mine.png").write_text("kept")
    write_report(replace(SMALL, sweeps=()), tmp_path)
    assert contents(tmp_path).keys() == {name for name in contents(small) if "sweep" not in name} | {"sweep-mine.png"}


def test_a_resolved_config_without_trajectories_is_known_as_our_own(tmp_path):
    config = yaml.safe_load(SMALL.config)
    del config["trajectories"]
    (tmp_path / "resolved-config.yaml").write_text(yaml.safe_dump(config))
    check_report(tmp_path, 0)
    del config["quoted"]
    (tmp_path / "resolved-config.yaml").write_text(yaml.safe_dump(config))
    with pytest.raises(InputError, match="resolved-config"):
        check_report(tmp_path, 0)


def test_a_failed_write_leaves_the_earlier_report(small, tmp_path, monkeypatch):
    def full_disk(_):
        yield "dataset"
        raise OSError("No space left on device")

    shutil.copytree(small, tmp_path, dirs_exist_ok=True)
    monkeypatch.setattr("jsrda.report.files.prediction_chunks", full_disk)
    with pytest.raises(OSError, match="No space"):
        write_report(Study("other", "real", 1, (outcome(),)), tmp_path)
    assert contents(tmp_path) == contents(small)


def test_replaced_files_keep_their_suffix_and_get_the_usual_permissions(tmp_path):
    (tmp_path / "plain").touch()
    with replacing(tmp_path / "new" / "model.h5") as partial:
        assert partial.match("new/.model.*.partial.h5")
        partial.touch()
    assert (tmp_path / "new" / "model.h5").stat().st_mode == (tmp_path / "plain").stat().st_mode


def test_a_study_in_which_nothing_ran_says_why(tmp_path):
    skipped = skip(outcome(), "too few takes")
    empty = Study("caf\udce9", "real", 2, (skipped,), (Sweep(("k",), ((("1",), (skipped,)),)),))
    write_report(empty, tmp_path)
    assert rows(tmp_path / "results.csv") == []
    for name in ("results.md", "tables.tex", "report.html"):
        assert (tmp_path / name).read_text("utf-8").count("too few takes") == 2


def test_the_page_keeps_names_as_text_and_loads_nothing(awkward):
    page = Page(awkward / "report.html")
    assert set(AWKWARD) <= set(page.texts)
    assert "<b>a_b" not in (awkward / "report.html").read_text("utf-8")
    assert {address.partition("/")[0] for address in page.addresses if address[0] != "#"} == {"data:image"}


def test_markdown_keeps_names_as_text(awkward):
    text = (awkward / "results.md").read_text("utf-8")
    assert r"| &lt;b>a\_b&amp;c% |" in text
    assert r"| \$x^{\$\|y\\ |" in text


def test_no_csv_cell_is_a_formula(awkward):
    for name in ("results.csv", "predictions.csv", "sweeps.csv", "differences.csv"):
        cells = {cell for row in rows(awkward / name) for cell in row.values()}
        assert "'=1+1" in cells
        assert "=1+1" not in cells


def test_only_formulas_are_changed():
    kept, guarded = ["walk", "a-b", -1, "-0.5", "+1", "-1e-3"], ["=A1", "-1+1", "+a", "@x", " =1"]
    assert csv_text(["h"], [kept]) == "h\nwalk,a-b,-1,-0.5,+1,-1e-3\n"
    assert csv_text(guarded, []) == ",".join("'" + cell for cell in guarded) + "\n"


@given(st.lists(st.text(',;"\r\n\t a走'), min_size=2, max_size=4))
def test_csv_cells_read_back(cells):
    assert list(csv.reader(io.StringIO(csv_text(cells, [cells]), newline=""))) == [cells, cells]


def test_heat_maps_and_confusion_matrices_hold_the_right_cells():
    forward, backward = outcome(skill=0.9), outcome(task=(("cam1",), "cam0"), skill=0.3)
    still = replace(forward.predictions[0], predicted=NO_MOTION)
    forward = replace(forward, predictions=(still, *forward.predictions[1:]))
    (comparison,) = Analysis(Study("d", "real", 1, (forward, backward))).comparisons
    assert heat_maps(comparison)[0].rows == {"cam0": [None, *score(forward)], "cam1": [*score(backward), None]}
    matrix = Confusion(comparison.series[0], unseen_only=False)
    answers = Counter(p.predicted for p in forward.predictions + backward.predictions if p.label == still.label)
    assert matrix.answers[-1] == NO_MOTION
    assert matrix.row(still.label) == [(answers[a], 100 * answers[a] / 36) for a in matrix.answers]


def test_many_classes_do_not_make_the_page_grow_with_their_square(tmp_path):
    write_report(Study("d", "real", 1, (outcome(classes=[f"c{n}" for n in range(300)], actors=2),)), tmp_path)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "Commonest errors" in page
    assert len(page) < 200_000


def test_latex_escapes():
    assert escape("<b>a_b&c%") == r"\textless{}b\textgreater{}a\_b\&c\%"
    assert escape("e\u0301走") == "é{[U+8D70]}"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles_and_fits_the_page(tmp_path):
    base = awkward_study()
    wide = [outcome("long name " * 20, "unpaired", task, actors=2, classes="ab") for task in tasks(8)]
    tall = [outcome(f"method {number}", "random-split", actors=2, classes="ab") for number in range(100)]
    characters = " ".join(map(chr, range(0x400))) + " – — ‘ ’ “ ” … → ↔ − 😀"
    shown = replace(base, outcomes=(*base.outcomes, *wide, *tall), notes=(*base.notes, characters))
    (tmp_path / "tables.tex").write_text(format_latex(Analysis(shown)), "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "tables.tex"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="latin-1")
    assert result.returncode == 0, result.stdout[-1000:]
    assert "Overfull" not in result.stdout


def test_importing_the_package_loads_no_heavy_module():
    check = "import sys, jsrda.report; print({'matplotlib', 'jinja2', 'cv2', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "set()"


def test_a_whole_synthetic_set_is_described_once():
    whole = replace(SMALL, dataset="synthetic", failed={}, motionless=(), stretched=())
    assert "540 clips of synthetic footage, none missing" in format_text(whole).splitlines()
