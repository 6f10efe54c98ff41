"""Tables as GitHub-flavoured Markdown."""

import re

from jsrda.report.comparisons import Analysis
from jsrda.report.notes import LEGEND, clip_lists
from jsrda.report.study_tables import study_tables
from jsrda.report.table_layout import Cell, Table, printable

WIDTH = 120
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;"} | {char: "\\" + char for char in "\\`*_[]|$~#"})


def _escape(text: str) -> str:
    return printable(text).translate(_ESCAPES)


def _paragraph(text: str) -> str:
    """Escaped also against opening a list or a quotation."""
    return re.sub(r"^(\d+(?=[.)](?: |$))|(?=[-+>]))", r"\1\\", _escape(text).strip())


def _cell(cell: Cell) -> str:
    return f"**{_escape(cell.text)}**" if cell.best else _escape(cell.text)


def _table(table: Table) -> list[str]:
    blocks = [f"## {_escape(table.title)}", _paragraph(table.provenance)]
    for columns in table.bands(WIDTH):
        lines = [
            [_escape(" → ".join(filter(None, table.heads[column]))) for column in columns],
            ["---:" if column and table.numeric else "---" for column in columns],
            *([_cell(row.cells[column]) for column in columns] for row in table.rows),
        ]
        blocks.append("\n".join(f"| {' | '.join(line)} |" for line in lines))
    return blocks + _bullets(table.notes)


def _bullets(items: list[str]) -> list[str]:
    return ["\n".join(f"- {_paragraph(item)}" for item in items)] if items else []


def format_markdown(analysis: Analysis) -> str:
    blocks = [f"# {_escape(analysis.title)}", LEGEND, *_bullets(list(analysis.study.notes))]
    for table in study_tables(analysis):
        blocks += _table(table)
    for what, clips in clip_lists(analysis.study).items():
        blocks += [f"## {what}", *_bullets(clips)]
    return "\n\n".join(blocks) + "\n"
