"""How each file of a report is told from a user's file of the same name.

The patterns are spelled out, and not built from the writers' constants, because they must also match what earlier
releases wrote. If a file's form changes, add the new form beside the old.
"""

import struct
from pathlib import Path

from jsrda.outputs import OutputKind, text_kind
from jsrda.report.png import has_mark, leading_chunks

SWEEP_MARK = "sweep"

_TASK = "dataset,method,protocol,source,target,input"
_RESULT = f"{_TASK},metric,value,low,high,n"
_LEGEND = r"Figures are percentages, with 95\\?% intervals in parentheses\."
_PAGE_START = (
    r'<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n<meta name="viewport".*\n'
    r"""<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; .*\n<title>"""
)
_PAGE_END = r'</pre>\n<p class="soft">.*</p>\n</section>\n</main>\n</body>\n</html>\n?'
_LATEX_START = rf"\\documentclass\[a4paper\]\{{article\}}\n(.*\n){{0,20}}\\section\*\{{.*\}}\n{_LEGEND}\\par\n"
# Whoever writes a config by hand leaves out what they don't need, or explains it in comments.
_CONFIG_KEYS = (
    "title",
    "dataset",
    "trajectories",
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
ALWAYS_WRITTEN = {
    "report.html": text_kind("a report", _PAGE_START, _PAGE_END),
    "results.csv": text_kind("a table of results", rf"{_RESULT}\n"),
    "results.md": text_kind("a page of tables", rf"# .*\n\n{_LEGEND}\n"),
    "tables.tex": text_kind("a page of tables", _LATEX_START, r"\\end\{document\}\n"),
    "predictions.csv": text_kind("a table of predictions", rf"{_TASK},fold,clip,actor,label,predicted(,score)?\n"),
    "resolved-config.yaml": text_kind("a resolved config", _CONFIG),
    "versions.txt": text_kind("a list of versions", _VERSIONS),
}
