"""Tables as a whole LaTeX document, and each alone for \\input. Both need only pdflatex's recommended packages."""

import re
import unicodedata

from jsrda.report.comparisons import Analysis
from jsrda.report.notes import LEGEND
from jsrda.report.study_tables import study_tables
from jsrda.report.table_layout import Row, Table, character_code, printable

WIDTH = 118  # characters that fill a line at about the natural size
INPUT_WIDTH = 90  # the same for a paper, whose text is narrower
ROWS_PER_BOX = 44  # a box cannot break across pages

_PREAMBLE = r"""\documentclass[a4paper]{article}
\usepackage[T1]{fontenc}
\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\usepackage[margin=18mm]{geometry}
\usepackage{booktabs,graphicx}
\setlength{\parindent}{0pt}
\setlength{\tabcolsep}{5pt}
\newsavebox{\tablebox}
% Shrinks a table that is wider than the line.
\newcommand{\fitted}[1]{\sbox{\tablebox}{\small #1}\par\smallskip
  \ifdim\wd\tablebox>\linewidth\resizebox{\linewidth}{!}{\usebox{\tablebox}}\else\usebox{\tablebox}\fi\par\smallskip}
\begin{document}
\raggedright"""

_INPUT_HEADER = r"""% A table by jsrda. The next run replaces this file, so edit a copy.
% Needs \usepackage{booktabs,graphicx} and \usepackage[T1]{fontenc}."""

_ESCAPES = (
    {char: "\\" + char for char in "&%$#_{}"}
    | {char: "{" + char + "}" for char in "[]*"}  # after \\ or a rule these would be read as its options
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "`": r"\textasciigrave{}", "'": r"\textquotesingle{}"}
    | {"→": r"$\rightarrow$", "↔": r"$\leftrightarrow$", "−": "$-$", "β": r"$\beta$", "λ": r"$\lambda$"}
)
_PUNCTUATION = "–—‘’“”…"
_NOT_IN_T1 = "ĦħĸĿŀŉŦŧſ"


def _character(char: str) -> str:
    if char in _ESCAPES:
        return _ESCAPES[char]
    if (char <= "ž" and char not in _NOT_IN_T1) or char in _PUNCTUATION:
        return char
    return "{" + character_code(char) + "}"


def escape(text: str) -> str:
    escaped = "".join(map(_character, unicodedata.normalize("NFC", printable(text))))
    return re.sub(r"([-,])(?=\1)", r"\1\\kern0pt{}", escaped)  # -- and ,, are ligatures


def _with_dashes(figures: str) -> str:
    """An en dash for a range, and a minus for a sign."""
    return re.sub(r"(?<=\d)-", "–", figures).replace("-", "−")


def _row(row: Row, columns: list[int], numeric: bool) -> str:
    texts = []
    for column in columns:
        cell = row.cells[column]
        text = escape(_with_dashes(cell.text) if column and numeric else cell.text)
        texts.append(rf"\textbf{{{text}}}" if cell.best else rf"\textit{{{text}}}" if row.noise else text)
    return " & ".join(texts) + r" \\"


def _tabular(table: Table, columns: list[int], rows: list[Row]) -> str:
    alignment = "l" + ("r" if table.numeric else "l") * (len(columns) - 1)
    heads = zip(*(table.heads[column] for column in columns), strict=True)
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule"]
    lines += [" & ".join(map(escape, texts)) + r" \\" for texts in heads]
    lines += [r"\midrule", *(_row(row, columns, table.numeric) for row in rows), r"\bottomrule", r"\end{tabular}"]
    return "\n".join(lines)


def _table(table: Table) -> list[str]:
    lines = ["", r"\filbreak", rf"\subsection*{{\normalsize {escape(table.title)}}}"]
    lines.append(rf"{{\small {escape(table.provenance)}\par}}\nopagebreak")
    for columns in table.bands(WIDTH):
        for start in range(0, len(table.rows), ROWS_PER_BOX):
            lines.append(rf"\fitted{{{_tabular(table, columns, table.rows[start : start + ROWS_PER_BOX])}}}")
    return lines + [rf"{{\footnotesize {escape(note)}\par}}" for note in table.notes]


def format_input(table: Table) -> str:
    """One box, shrunk if it is wider than the line. The paper gives it a float and a caption, from the comments."""
    comments = [
        f"% {printable(text)}" for text in (f"{table.title} ({table.name})", table.provenance, LEGEND, *table.notes)
    ]
    parts = [_tabular(table, columns, table.rows) for columns in table.bands(INPUT_WIDTH)]
    if table.caveat:
        parts.append(rf"\footnotesize {escape(table.caveat)}")
    stacked = "\n\\\\ \\addlinespace\n".join(parts)
    body = stacked if len(parts) == 1 else f"\\begin{{tabular}}{{@{{}}l@{{}}}}\n{stacked}\n\\end{{tabular}}"
    shrink = r"\noindent\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
    return "\n".join([_INPUT_HEADER, *comments, shrink, body + "}%", ""])


def format_latex(analysis: Analysis) -> str:
    lines = [_PREAMBLE, rf"\section*{{{escape(analysis.title)}}}"]
    lines += [rf"{escape(note)}\par" for note in (LEGEND, *analysis.study.notes)]
    for table in study_tables(analysis):
        lines += _table(table)
    return "\n".join([*lines, r"\end{document}", ""])
