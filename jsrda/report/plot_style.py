"""What all of matplotlib's figures share: their style, their lettering, and how they become a PDF."""

import io
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from jsrda.report.table_layout import character_code, printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PDF_MARK = "jsrda figure"
GREY, FAINT = "#5b6675", "#e6e9ee"
OTHER_CLASSES, _PALE_GREY = "#7f7f7f", "#c7c7c7"  # the greys among the distinct colours
_STYLE = {
    "text.parse_math": False,  # a $ in a name is a dollar sign
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": FAINT,
}
_PAPER = {
    "pdf.fonttype": 42,  # TrueType: publishers refuse the default, Type 3
    # Both come with matplotlib. STIX matches a paper's Times, and is embedded in a third of the time.
    "font.family": ["STIXGeneral", "DejaVu Sans"],
}


@contextmanager
def styled(*, for_paper: bool) -> Iterator[None]:
    """Also sets the user's own matplotlibrc aside."""
    from matplotlib import style

    with style.context(["default", _STYLE, _PAPER if for_paper else {}]):
        yield


@cache
def _drawable() -> frozenset[int]:
    """Matplotlib before 3.11 sets characters beyond 16 bits in Type 3."""
    from matplotlib import get_data_path
    from matplotlib.font_manager import get_font

    font = get_font(str(Path(get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")))
    return frozenset(code for code in font.get_charmap() if code <= 0xFFFF)


def distinct_colours() -> list[str]:
    """Twenty, the strong ones first."""
    from matplotlib import colormaps
    from matplotlib.colors import to_hex

    return [to_hex(colormaps["tab20"](index)) for index in (*range(0, 20, 2), *range(1, 20, 2))]


def class_colours() -> list[str]:
    return [colour for colour in distinct_colours() if colour not in (OTHER_CLASSES, _PALE_GREY)]


def shortened(text: str, length: int) -> str:
    """One line of at most the last `length` characters."""
    text = unicodedata.normalize("NFC", printable(text))
    return text if len(text) <= length else "…" + text[1 - length :]


def lettering(text: str, length: int = 40) -> str:
    """Shortened. A character that the fonts lack appears as its code."""
    return "".join(char if ord(char) in _drawable() else character_code(char) for char in shortened(text, length))


def pdf_bytes(figure: "Figure", name: str, title: str, *, crop: bool) -> bytes:
    """Without a date, so that the same figure gives the same bytes. It holds its name, unlike a renamed copy."""
    pdf = io.BytesIO()
    metadata = {"Title": printable(title)[:1000], "Creator": PDF_MARK, "Producer": None, "CreationDate": None}
    metadata["Keywords"] = name
    figure.savefig(pdf, format="pdf", metadata=metadata, bbox_inches="tight" if crop else None, pad_inches=0.03)
    return pdf.getvalue()
