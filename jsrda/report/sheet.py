"""A page to draw boxes, lines and text on. It costs a fraction of matplotlib's axes, and a report has dozens."""

from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

from jsrda.report.plot_style import GREY, lettering, pdf_bytes

FONT_SIZE = 8
Point = tuple[float, float]


class Sheet:
    """Positions are in points, with y downwards. The page is cropped to what is drawn."""

    def __init__(self) -> None:
        self._figure = Figure(figsize=(1, 1), dpi=72)
        self._points = Affine2D().scale(1 / 72, -1 / 72) + self._figure.transFigure
        self._boxes: dict[str, list[Path]] = {}
        self._lines: dict[str, list[Path]] = {}

    def box(self, left: float, top: float, width: float, height: float, colour: str) -> None:
        right, bottom = left + width, top + height
        corners = [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]
        self._boxes.setdefault(colour, []).append(Path(corners, closed=True))

    def line(self, points: Sequence[Point], colour: str = "black") -> None:
        self._lines.setdefault(colour, []).append(Path(points))

    def text(self, x: float, y: float, text: str, align: str = "center", **style: Any) -> None:
        """Centred vertically on y. `align` holds along the text, also if a `rotation` turns it."""
        style = {"fontsize": FONT_SIZE, "va": "center_baseline", "rotation_mode": "anchor", **style}
        self._figure.text(x, y, lettering(text, 100), ha=align, transform=self._points, **style)

    def names_width(self, names: Sequence[str]) -> float:
        """Of the widest, as `text` would set it."""
        font = FontProperties(size=FONT_SIZE)
        return max(text_to_path.get_text_width_height_descent(lettering(name, 100), font, False)[0] for name in names)

    def pdf(self, name: str, title: str, caveat: str) -> bytes:
        """The title goes into the file's properties, since a paper has its own caption. The caveat is printed."""
        for colour, paths in self._boxes.items():
            self._add(paths, facecolor=colour, linewidth=0, zorder=1)
        for colour, paths in self._lines.items():
            self._add(paths, edgecolor=colour, fill=False, linewidth=0.6, zorder=2 if colour == "black" else 0)
        if caveat:
            drawn = self._figure.get_tightbbox()  # in inches, which the whole figure has one of
            self.text(72 * drawn.x0, FONT_SIZE - 72 * drawn.y0, caveat, "left", color=GREY, fontsize=FONT_SIZE - 1)
        return pdf_bytes(self._figure, name, title, crop=True)

    def _add(self, paths: list[Path], **style: Any) -> None:
        self._figure.add_artist(PathPatch(Path.make_compound_path(*paths), transform=self._points, **style))
