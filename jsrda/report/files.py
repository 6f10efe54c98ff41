"""The output folder of a study."""

import re
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from jsrda.outputs import OutputKind
from jsrda.records import Study
from jsrda.report.comparisons import Analysis
from jsrda.report.kinds import ALWAYS_WRITTEN, SWEEP_MARK, SWEEP_PLOT, SWEEP_TABLE
from jsrda.report.latex import format_latex
from jsrda.report.markdown import format_markdown
from jsrda.report.page import format_html
from jsrda.report.plots import sweep_plot
from jsrda.report.png import marked
from jsrda.report.spreadsheet import prediction_chunks, results_csv, sweeps_csv

_SWEEP_FILES = re.compile(r"sweeps\.csv|sweep-[1-9][0-9]*\.png")


def _kind(name: str) -> OutputKind:
    return ALWAYS_WRITTEN.get(name) or (SWEEP_TABLE if name == "sweeps.csv" else SWEEP_PLOT)


def check_predictions(out: Path) -> None:
    """Raise InputError now, if `write_predictions` would later."""
    _kind("predictions.csv").check(out / "predictions.csv")


def check_report(out: Path, sweeps: int) -> None:
    """Raise InputError now, if `write_report` would later for a study with that many sweeps."""
    plots = [f"sweep-{number}.png" for number in range(1, sweeps + 1)]
    for name in (*ALWAYS_WRITTEN, *(["sweeps.csv", *plots] if sweeps else [])):
        _kind(name).check(out / name)


def _write(out: Path, contents: Mapping[str, Iterable[str | bytes]]) -> None:
    """No file is replaced until all are written, so a full disk leaves the earlier report whole."""
    with ExitStack() as stack:
        for name, chunks in contents.items():
            with stack.enter_context(_kind(name).replacing(out / name)).open("wb") as file:
                for chunk in chunks:
                    # File names that are not valid Unicode reach us as surrogates.
                    file.write(chunk if isinstance(chunk, bytes) else chunk.encode(errors="backslashreplace"))


def write_predictions(study: Study, out: Path) -> Path:
    """Write OUT/predictions.csv: a row per test clip and fold, in the study's order."""
    _write(out, {"predictions.csv": prediction_chunks(study)})
    return out / "predictions.csv"


def write_report(study: Study, out: Path) -> list[Path]:
    """Write every file of the report, and remove the sweep files of an earlier one. A user's files are kept."""
    analysis = Analysis(study)
    plots = [sweep_plot(study, panels) for panels in analysis.sweeps]
    contents: dict[str, Iterable[str | bytes]] = {
        "report.html": [format_html(analysis, plots)],
        "results.csv": [results_csv(analysis)],
        "results.md": [format_markdown(analysis)],
        "tables.tex": [format_latex(analysis)],
        "predictions.csv": prediction_chunks(study),
        "resolved-config.yaml": [study.config],
        "versions.txt": [f"{name} {version}\n" for name, version in study.versions.items()],
    }
    if study.sweeps:
        contents["sweeps.csv"] = [sweeps_csv(analysis)]
    contents |= {f"sweep-{number}.png": [marked(plot, SWEEP_MARK)] for number, plot in enumerate(plots, 1) if plot}
    _write(out, contents)
    for path in list(out.iterdir()):
        if _SWEEP_FILES.fullmatch(path.name) and path.name not in contents:
            _remove_if_own(path)
    return [out / name for name in contents]


def _remove_if_own(path: Path) -> None:
    with suppress(OSError):  # another run removed it, or we may not read it
        if path.is_file() and not path.is_symlink() and _kind(path.name).recognises(path):
            path.unlink()
