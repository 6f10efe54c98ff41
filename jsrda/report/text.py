"""Tables for the terminal."""

import textwrap

from jsrda.records import Study
from jsrda.report.comparisons import Analysis
from jsrda.report.notes import LEGEND
from jsrda.report.study_tables import study_tables
from jsrda.report.table_layout import GAP, Table, display_width, printable

WIDTH = 120


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(printable(text), WIDTH, subsequent_indent="  ", break_on_hyphens=False)


def _band(table: Table, columns: list[int]) -> list[str]:
    widths = table.widths()

    def line(texts: list[str]) -> str:
        padded = []
        for column in columns:
            text, space = printable(texts[column]), " " * (widths[column] - display_width(texts[column]))
            padded.append(space + text if column and table.numeric else text + space)
        return (" " * GAP).join(padded).rstrip()

    heads = [line(list(texts)) for texts in zip(*table.heads, strict=True)]
    rule = line(["-" * width for width in widths])
    return [*heads, rule, *(line([cell.text for cell in row.cells]) for row in table.rows)]


def _table(table: Table) -> str:
    lines = _wrapped(table.title) + _wrapped(table.provenance)
    for columns in table.bands(WIDTH):
        lines += ["", *_band(table, columns)]
    if table.rows and table.notes:
        lines.append("")
    return "\n".join(lines + [line for note in table.notes for line in _wrapped(note)])


def format_text(study: Study) -> str:
    """The study's tables, wrapped to 120 columns."""
    analysis = Analysis(study)
    opening = "\n".join(line for text in (analysis.title, LEGEND, *study.notes) for line in _wrapped(text))
    return "\n\n\n".join([opening, *map(_table, study_tables(analysis, brief=True))])
