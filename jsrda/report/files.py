"""The output folder of a study."""

import re
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from jsrda.outputs import OutputKind
from jsrda.records import Study
from jsrda.report.comparisons import Analysis
from jsrda.report.kinds import (
    ALWAYS_WRITTEN,
    EVENT_FILE,
    EVENT_TABLE,
    PAPER_FOLDERS,
    SWEEP_MARK,
    SWEEP_PLOT,
    SWEEP_TABLE,
)
from jsrda.report.latex import format_input, format_latex
from jsrda.report.markdown import format_markdown
from jsrda.report.page import format_html
from jsrda.report.plots import sweep_plot
from jsrda.report.png import marked
from jsrda.report.spreadsheet import differences_csv, event_chunks, prediction_chunks, results_csv, sweeps_csv
from jsrda.report.study_tables import study_tables

_SWEEP_FILES = re.compile(r"sweeps\.csv|sweep-[1-9][0-9]*\.png")


def _kind(name: str) -> OutputKind:
    folder, _, inside = name.partition("/")
    if inside:
        return PAPER_FOLDERS[folder][0]
    return ALWAYS_WRITTEN.get(name) or {"sweeps.csv": SWEEP_TABLE, EVENT_FILE: EVENT_TABLE}.get(name, SWEEP_PLOT)


def _names_in(folder: Path, pattern: re.Pattern[str]) -> list[str]:
    try:
        return sorted(path.name for path in folder.iterdir() if pattern.fullmatch(path.name))
    except OSError:  # there is no such folder yet; any other cause shows when it is written to
        return []


def _paper_files(out: Path) -> list[str]:
    """What lies in figures/ and tables/ under a name that a report could use."""
    return [f"{sub}/{name}" for sub, (_, pattern) in PAPER_FOLDERS.items() for name in _names_in(out / sub, pattern)]


def check_predictions(out: Path) -> None:
    """Raise InputError now, if `write_predictions` would later."""
    _kind("predictions.csv").check(out / "predictions.csv")


def check_report(out: Path, sweeps: int) -> None:
    """Raise InputError now, if `write_report` would later for a study with that many sweeps."""
    plots = [f"sweep-{number}.png" for number in range(1, sweeps + 1)]
    for name in (*ALWAYS_WRITTEN, *(["sweeps.csv", *plots] if sweeps else [])):
        _kind(name).check(out / name)
    # Which figures, tables and events there will be is known only after the run.
    for name in (EVENT_FILE, "figures/picture-1_frame.pdf", "tables/quoted_figures.tex", *_paper_files(out)):
        _kind(name).check(out / name)


def _write(out: Path, contents: Mapping[str, Iterable[str | bytes]]) -> None:
    """No file is replaced until all are written, so a full disk leaves the earlier report whole."""
    for name in contents:  # before a folder is made
        _kind(name).check(out / name)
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
    """Write every file of the report, and remove what only an earlier one had. A user's files are kept."""
    from jsrda.report.paper_figures import paper_figures

    analysis = Analysis(study)
    plots = [sweep_plot(study, panels) for panels in analysis.sweeps]
    contents: dict[str, Iterable[str | bytes]] = {
        "report.html": [format_html(analysis, plots)],
        "results.csv": [results_csv(analysis)],
        "differences.csv": [differences_csv(analysis)],
        "results.md": [format_markdown(analysis)],
        "tables.tex": [format_latex(analysis)],
        "predictions.csv": prediction_chunks(study),
        "resolved-config.yaml": [study.config],
        "versions.txt": [f"{name} {version}\n" for name, version in study.versions.items()],
    }
    if study.events:
        contents[EVENT_FILE] = event_chunks(analysis)
    if study.sweeps:
        contents["sweeps.csv"] = [sweeps_csv(analysis)]
    contents |= {f"sweep-{number}.png": [marked(plot, SWEEP_MARK)] for number, plot in enumerate(plots, 1) if plot}
    contents |= {f"figures/{name}.pdf": [pdf] for name, pdf in paper_figures(analysis).items()}
    contents |= {f"tables/{table.name}.tex": [format_input(table)] for table in study_tables(analysis) if table.rows}
    _write(out, contents)
    for name in (EVENT_FILE, *_names_in(out, _SWEEP_FILES), *_paper_files(out)):
        if name not in contents:
            _remove_if_own(out / name, _kind(name), names_itself="/" in name)
    return [out / name for name in contents]


def _remove_if_own(path: Path, kind: OutputKind, *, names_itself: bool) -> None:
    """A table or figure that holds another name than its file's is a user's copy."""
    with suppress(OSError):  # another run removed it, or we may not read it
        is_own = path.is_file() and not path.is_symlink() and kind.recognises(path)
        if is_own and (not names_itself or f"({path.stem})".encode() in path.read_bytes()):
            path.unlink()
