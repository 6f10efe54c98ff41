"""How each file of a report is told from a user's file of the same name.

The patterns are spelled out, and not built from the writers' constants, because they must also match what earlier
releases wrote. If a file's form changes, add the new form beside the old.
"""

import re
import struct
from pathlib import Path

from jsrda.outputs import OutputKind, text_kind
from jsrda.report.png import has_mark, leading_chunks

SWEEP_MARK = "sweep"
EVENT_FILE = "event-predictions.csv"  # events.csv is a likely name for a user's manifest

_TASK = "dataset,method,protocol,source,target,input"
_RESULT = f"{_TASK},metric,value,low,high,n"
_DIFFERENCE = (
    "dataset,method,baseline,protocol,source,target,scope,metric,value,low,high,p,test,unit,units,better,worse,tasks"
)
_LEGEND = r"Figures are percentages, with 95\\?% intervals in parentheses\."
_PAGE_START = (
    r'<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n<meta name="viewport".*\n'
    r"""<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; .*\n<title>"""
)
_PAGE_END = r'</pre>\n<p class="soft">.*</p>\n</section>\n</main>\n</body>\n</html>\n?'
_LATEX_START = rf"\\documentclass\[a4paper\]\{{article\}}\n(.*\n){{0,20}}\\section\*\{{.*\}}\n{_LEGEND}\\par\n"
# Whoever writes a config by hand leaves out what they don't need, or explains it in comments.
# No source's section is among these: a resolved config has only those of the sources that it used.
_CONFIG_KEYS = (
    "title",
    "dataset",
    "protocols",
    "tasks",
    "noise_control",
    "picture",
    "sweeps",
    "quoted",
)
_CONFIG = "".join(rf"(?=(.*\n)*?{key}:)" for key in _CONFIG_KEYS) + r"(?!(.*\n)*?#)"
_VERSIONS = r"python \S+\njsrda \S+\nnumpy \S+\nscipy \S+\nscikit-learn \S+\n(\S+ \S+\n)*\Z"


def _is_sweep_plot(path: Path) -> bool:
    chunks = leading_chunks(path)
    if list(chunks) != [b"IHDR", b"pHYs"]:
        return has_mark(chunks, SWEEP_MARK)
    # Release 0.1 left no mark, not even matplotlib's own. It drew a grid of 6.4 × 3.6 inch charts at 120 dpi.
    width, height = (int.from_bytes(chunks[b"IHDR"][at : at + 4], "big") for at in (0, 4))
    at_120_dpi = chunks[b"pHYs"] == struct.pack(">IIB", 4724, 4724, 1)
    return at_120_dpi and width in (768, 1536) and height % 432 in (35, 36)


SWEEP_PLOT = OutputKind("a plot", _is_sweep_plot)
SWEEP_TABLE = text_kind("a table of sweeps", rf"sweep,(.*,)?{_RESULT},best\n")
EVENT_TABLE = text_kind(
    "a table of events",
    r"dataset,protocol,source,target,fold,recording,kind,label,score,start,end,start_seconds,end_seconds,matched\n",
)
PAPER_FIGURE = text_kind(  # an editor or a viewer that saves it again changes the first lines, or appends more
    "a figure",
    r"%PDF-1\.\d\n%\xac\xdc \xab\xba\n",
    r"/Creator \(jsrda figure\)(?s:(?!\nstartxref\n).)*\nstartxref\n\d+\n%%EOF\n",
)
PAPER_TABLE = text_kind("a table", r"% A table by jsrda\. ", r"\\end\{tabular\}\}%\n")
_COMPARISON = r"(sweep-\d+_)?[a-z-]+_(single|cross-view|multi-view)"
_CHART = r"means|differences|recall|timeline|([a-z0-9-]+_)?(confusion|views|curves)"
_TABLE = "differences|accuracy|harmonic-mean|unseen-recall|seen-accuracy|events|event-classes"
# Every name ends in a word of ours, so a user's `NAME-crop.pdf` or `NAME_v2.tex` is neither in the way nor removed.
PAPER_FOLDERS = {
    "figures": (PAPER_FIGURE, re.compile(rf"({_COMPARISON}_({_CHART})|picture-\d+_frame)\.pdf")),
    "tables": (PAPER_TABLE, re.compile(rf"({_COMPARISON}_({_TABLE})|quoted_figures)\.tex")),
}
ALWAYS_WRITTEN = {
    "report.html": text_kind("a report", _PAGE_START, _PAGE_END),
    "results.csv": text_kind("a table of results", rf"{_RESULT}\n"),
    "differences.csv": text_kind("a table of differences", rf"{_DIFFERENCE}\n"),
    "results.md": text_kind("a page of tables", rf"# .*\n\n{_LEGEND}\n"),
    "tables.tex": text_kind("a page of tables", _LATEX_START, r"\\end\{document\}\n"),
    "predictions.csv": text_kind("a table of predictions", rf"{_TASK},fold,clip,actor,label,predicted(,score)?\n"),
    "resolved-config.yaml": text_kind("a resolved config", _CONFIG),
    "versions.txt": text_kind("a list of versions", _VERSIONS),
}
