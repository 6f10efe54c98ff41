"""The PDF figures, and the tables for \\input."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure

from jsrda.errors import InputError
from jsrda.report import NO_MOTION, Study, check_report, write_report
from jsrda.report.comparisons import Analysis
from jsrda.report.latex import format_input
from jsrda.report.names import distinct_slugs
from jsrda.report.paper_figures import paper_figures
from jsrda.report.study_tables import study_tables
from tests.report.studies import AWKWARD, awkward_study, outcome, study, sweep, tasks

needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
PART = "leave-one-actor-out_cross-view"
TINY = Study("d", "real", 1, (outcome(classes="ab"),))
FULL = replace(
    awkward_study(),
    footage="synthetic",
    config="",
    versions={},
    outcomes=(
        *(outcome(name, task=task, classes=AWKWARD) for name in ("../A b", "a_B") for task in tasks(2)),
        *(outcome("走", "unseen-action", task, classes="ab") for task in tasks(2)),
        outcome("$\\nope$", "leave-one-class-out", (("a", "b"), "c"), classes="ab"),
    ),
    sweeps=(*awkward_study().sweeps, sweep(("k", "beta"), {("1", "x"): 0.5, ("1", "y"): 0.6})),
    pictures={"$^$": (np.zeros((8, 12), np.uint8), np.ones((2, 16, 2)))},
)


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    return write_report(FULL, tmp_path_factory.mktemp("full"))[0].parent


@pytest.fixture
def out(full, tmp_path):
    return shutil.copytree(full, tmp_path / "out")


def names(folder):
    return {path.relative_to(folder).as_posix() for path in folder.glob("*/*")}


def text_of(pdf):
    return subprocess.check_output(["pdftotext", "-raw", "-", "-"], input=pdf).decode()


def test_every_figure_and_table_has_a_file_with_a_plain_name(full):
    unseen, leaky = "unseen-action_cross-view", "leave-one-class-out_multi-view"
    figures = [f"{part}_{what}" for part in (PART, unseen, leaky) for what in ("means", "recall")]
    methods = f"{PART}_a-b", f"{PART}_a-b-2", f"{unseen}_unnamed"
    figures += [f"{method}_{what}" for method in methods for what in ("confusion", "views")]
    figures += [f"{PART}_differences", f"{leaky}_nope_confusion", "picture-1_frame"]
    figures += [f"sweep-1_{PART}_curves", f"sweep-2_{PART}_jsrda_curves"]
    tables = [f"{part}_accuracy" for part in (PART, leaky, f"sweep-1_{PART}", f"sweep-2_{PART}")]
    tables += [f"{unseen}_{metric}" for metric in ("harmonic-mean", "unseen-recall", "seen-accuracy")]
    tables += [f"{PART}_differences", "quoted_figures"]
    assert names(full) == {f"figures/{name}.pdf" for name in figures} | {f"tables/{name}.tex" for name in tables}
    assert distinct_slugs(["a", "a 2", "A", "é" * 300]) == {"a": "a", "a 2": "a-2", "A": "a-3", "é" * 300: "e" * 48}


def test_figures_are_vectors_with_embedded_truetype(full):
    for path in full.glob("figures/*"):
        pdf, is_picture = path.read_bytes(), path.name.startswith("picture")
        assert b"/Type3" not in pdf
        assert (b"/Subtype /Image" in pdf, b"/FontFile2" in pdf) == (is_picture, not is_picture)


def test_figures_are_the_same_in_another_process_with_other_settings(tmp_path):
    (tmp_path / "matplotlibrc").write_text("pdf.fonttype: 3\ntext.usetex: True\nsavefig.facecolor: red\n")
    script = f"from {__name__} import *; sys.stdout.buffer.write(b''.join(paper_figures(Analysis(TINY)).values()))"
    changed = {"PYTHONHASHSEED": "1", "SOURCE_DATE_EPOCH": "1", "MATPLOTLIBRC": str(tmp_path)}
    changed["PYTHONPATH"] = os.pathsep.join(sys.path)
    result = subprocess.run([sys.executable, "-c", script], env=os.environ | changed, capture_output=True)
    assert (result.stdout, result.stderr) == (b"".join(paper_figures(Analysis(TINY)).values()), b"")


@needs_poppler
def test_figures_keep_names_as_text_and_carry_their_caveats(full):
    text = text_of((full / f"figures/{PART}_a-b_confusion.pdf").read_bytes())
    assert all(name in text for name in (*AWKWARD[:4], "[U+8D70][U+308B]"))
    assert "$\\nope$" in text_of((full / f"figures/sweep-1_{PART}_curves.pdf").read_bytes())
    for path in set(full.glob("figures/*")) - set(full.glob("figures/picture*")):
        text = text_of(path.read_bytes())
        assert ("Synthetic footage" in text, "leaks" in text) == (True, "class-out" in path.name)


@needs_poppler
def test_a_confusion_matrix_has_true_classes_in_rows():
    (base,) = TINY.outcomes
    wrong = [replace(p, predicted=NO_MOTION if p.label == "a" and p.clip[-1] == "0" else "a") for p in base.predictions]
    shown = replace(TINY, outcomes=(replace(base, predictions=tuple(wrong)),))
    pdf = paper_figures(Analysis(shown))[f"{PART}_svm_confusion"]
    boxes = subprocess.check_output(["pdftotext", "-bbox", "-", "-"], input=pdf).decode()
    words = re.findall(r'xMin="(.*?)" yMin="(.*?)".*>(.*)</word>', boxes)
    x, y = ({word[2]: float(word[axis]) for word in words} for axis in (0, 1))
    assert y["66.7"] == y["33.3"] < y["(12)"] == y["(6)"] < y["100.0"] < y["(18)"]
    assert x["100.0"] < x["33.3"] - 40 and abs(x["100.0"] - x["66.7"]) < 5


def test_a_later_report_removes_every_figure_and_table_that_it_does_not_write(out):
    written = write_report(TINY, out)
    assert set(out.glob("*/*")) == {path for path in written if path.parent != out}


def test_a_users_copies_links_and_edits_are_kept(out):
    figure, table = out / f"figures/{PART}_differences.pdf", out / f"tables/{PART}_differences.tex"
    copies = [shutil.copy(path, path.with_stem(f"{path.stem}-crop")) for path in (figure, table)]
    figure.write_bytes(figure.read_bytes() + b"1 0 obj\n<< /Annots [] >>\nendobj\nstartxref\n9\n%%EOF\n")
    table.write_text(table.read_text("utf-8").partition("\n")[2], "utf-8")
    link = out / "figures/unpaired_cross-view_means.pdf"
    link.symlink_to(copies[0])
    write_report(TINY, out)
    assert all(path.exists() for path in (figure, table, link, *copies))


@pytest.mark.parametrize(
    "name", [f"figures/{PART}_svm_confusion.pdf", f"tables/{PART}_accuracy.tex", "differences.csv", "figures", "tables"]
)
def test_a_users_file_in_the_way_stops_the_report_before_the_work(tmp_path, name):
    path = tmp_path / name
    path.parent.mkdir(exist_ok=True)
    Figure().savefig(path, format="pdf")
    before = {each: each.is_file() and each.read_bytes() for each in tmp_path.rglob("*")}
    for attempt in (lambda: check_report(tmp_path, 0), lambda: write_report(TINY, tmp_path)):
        with pytest.raises(InputError, match=re.escape(name)):
            attempt()
    assert {each: each.is_file() and each.read_bytes() for each in tmp_path.rglob("*")} == before


def test_a_report_is_not_in_its_own_way(out):
    (out / "figures/confusion.pdf").write_text("mine")
    check_report(out, 2)
    assert write_report(FULL, out)


@needs_poppler
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_tables_and_figures_go_into_a_paper_with_the_packages_that_they_name(out):
    wide = replace(study(views=5, actors=2), dataset="two\nlines\\undefined")
    (out / "tables/wide.tex").write_text(format_input(study_tables(Analysis(wide))[-2]), "utf-8")
    packages = re.findall(r"\\usepackage\S*\}", (out / "tables/wide.tex").read_text("utf-8"))
    lines = [r"\documentclass[twocolumn]{article}", *packages, r"\begin{document}"]
    for name in sorted(names(out)):
        command = r"\input" if name.startswith("tables") else r"\includegraphics[width=3cm]"
        lines.append(rf"\begin{{table}}\centering{command}{{{name}}}\caption{{x}}\end{{table}}\clearpage")
    (out / "paper.tex").write_text("\n".join([*lines, r"\end{document}"]))
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    result = subprocess.run(command, cwd=out, capture_output=True, encoding="latin-1")
    assert result.returncode == 0, result.stdout[-1000:]
    assert "Overfull" not in result.stdout
    assert "against ../A b" in text_of((out / "paper.pdf").read_bytes())
