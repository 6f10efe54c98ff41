"""Tables as a whole LaTeX document, for pdflatex with only its recommended packages."""

import re
import unicodedata

from jsrda.report.comparisons import Analysis
from jsrda.report.notes import LEGEND
from jsrda.report.study_tables import study_tables
from jsrda.report.table_layout import Row, Table, printable

WIDTH = 118  # characters that fill a line at about the natural size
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
    return f"{{[U+{ord(char):04X}]}}"  # pdflatex has no glyph, and the code keeps names apart


def escape(text: str) -> str:
    escaped = "".join(map(_character, unicodedata.normalize("NFC", printable(text))))
    return re.sub(r"([-,])(?=\1)", r"\1\\kern0pt{}", escaped)  # -- and ,, are ligatures


def _row(row: Row, columns: list[int], numeric: bool) -> str:
    texts = []
    for column in columns:
        cell = row.cells[column]
        text = escape(cell.text.replace("-", "–") if column and numeric else cell.text)
        texts.append(rf"\textbf{{{text}}}" if cell.best else rf"\textit{{{text}}}" if row.noise else text)
    return " & ".join(texts) + r" \\"


def _table(table: Table) -> list[str]:
    lines = ["", r"\filbreak", rf"\subsection*{{\normalsize {escape(table.title)}}}"]
    lines.append(rf"{{\small {escape(table.provenance)}\par}}\nopagebreak")
    for columns in table.bands(WIDTH):
        alignment = "l" + ("r" if table.numeric else "l") * (len(columns) - 1)
        heads = zip(*(table.heads[column] for column in columns), strict=True)
        top = [rf"\fitted{{\begin{{tabular}}{{{alignment}}}", r"\toprule"]
        top += [" & ".join(map(escape, texts)) + r" \\" for texts in heads]
        for start in range(0, len(table.rows), ROWS_PER_BOX):
            body = [_row(row, columns, table.numeric) for row in table.rows[start : start + ROWS_PER_BOX]]
            lines += [*top, r"\midrule", *body, r"\bottomrule", r"\end{tabular}}"]
    return lines + [rf"{{\footnotesize {escape(note)}\par}}" for note in table.notes]


def format_latex(analysis: Analysis) -> str:
    lines = [_PREAMBLE, rf"\section*{{{escape(analysis.title)}}}"]
    lines += [rf"{escape(note)}\par" for note in (LEGEND, *analysis.study.notes)]
    for table in study_tables(analysis):
        lines += _table(table)
    return "\n".join([*lines, r"\end{document}", ""])
