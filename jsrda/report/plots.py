"""Sweep curves as PNG."""

import io
import math
import textwrap
import warnings
from typing import TYPE_CHECKING

from jsrda.records import Study
from jsrda.report.comparisons import Curve, SweepPanel
from jsrda.report.notes import provenance
from jsrda.report.scores import metric_name
from jsrda.report.table_layout import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_LEGEND_ENTRIES = 24
MOST_TICKS = 16
_STYLE = {
    "text.parse_math": False,  # a $ in a name is a dollar sign
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "#e6e9ee",
}


def _short(text: str, length: int = 40) -> str:
    text = printable(text)
    return text if len(text) <= length else "…" + text[1 - length :]


def _draw(axes: "Axes", panel: SweepPanel, curves: list[Curve]) -> None:
    """Values are spaced evenly, in the order typed: they may be words, or steps of any kind."""
    values = list(dict.fromkeys(setting[-1] for setting in panel.settings))
    leadings = list(dict.fromkeys(setting[:-1] for setting in panel.settings))
    methods = list(dict.fromkeys(curve.first.method for curve in curves))
    leaky = panel.whole.rules.leaks
    handles, labels, stars = [], [], []
    for curve in curves:
        for number, leading in enumerate(leadings):
            points = [curve.points.get((*leading, value)) for value in values]
            scores = [series.mean[curve.metric] if series else None for series in points]
            value, low, high = ([getattr(s, end, math.nan) for s in scores] for end in ("value", "low", "high"))
            colour = f"C{number if leading else methods.index(curve.first.method)}"
            handles += axes.plot(value, "x--" if curve.first.noise else "o-", color=colour, markersize=4)
            name = panel.describe(leading) + " on noise" * curve.first.noise if leading else curve.first.name
            labels.append(_short(name))
            if not curve.first.noise:
                axes.fill_between(range(len(values)), low, high, color=colour, alpha=0.1, linewidth=0)
        if curve.oracle is not None:
            best = curve.points[curve.oracle].mean[curve.metric].value
            stars = axes.plot(values.index(curve.oracle[-1]), best, "k*", markersize=12, fillstyle="none", zorder=3)
    if len(handles) > MOST_LEGEND_ENTRIES:
        handles, labels = [], []
    if stars:
        handles, labels = handles + stars, [*labels, "oracle (meaningless)" if leaky else "oracle"]
    axes.legend(handles, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=7.5)
    ticks = range(0, len(values), math.ceil(len(values) / MOST_TICKS))
    names = [_short(values[tick], 24) for tick in ticks]
    slanted = len(names) * max(map(len, names)) > 44
    axes.set_xticks(ticks, names, rotation=35 * slanted, ha="right" if slanted else "center")
    axes.set_xlabel(_short(panel.keys[-1]))
    axes.set_ylabel(f"{metric_name(curves[0].metric)} (%)")
    whose = f"{_short(curves[0].first.name)}: " * (len(panel.keys) > 1)
    axes.set_title(f"{whose}{panel.whole.protocol}{' (leaks)' * leaky}, {panel.whole.kind}", loc="left", fontsize=10)


def sweep_plot(study: Study, panels: list[SweepPanel]) -> bytes | None:
    """A chart per panel, or per panel and method if several keys vary. None if every task was skipped."""
    charts = []
    for panel in panels:
        groups: dict[str, list[Curve]] = {}
        for (method, _), curve in panel.curves.items():
            groups.setdefault(method if len(panel.keys) > 1 else "", []).append(curve)
        charts += [(panel, curves) for curves in groups.values()]
    if not charts:
        return None

    from matplotlib import style
    from matplotlib.figure import Figure

    columns = min(len(charts), 2)
    rows = math.ceil(len(charts) / columns)
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the table beside the plot has the name in full
        figure = Figure(figsize=(6.4 * columns, 3.6 * rows + 0.3), layout="constrained")
        for number, (panel, curves) in enumerate(charts, 1):
            _draw(figure.add_subplot(rows, columns, number), panel, curves)
        caption = textwrap.fill(f"{printable(provenance(study))}. Bands are 95% intervals.", 100 * columns)
        figure.supxlabel(caption, fontsize=8, color="#5b6675")
        png = io.BytesIO()
        figure.savefig(png, format="png", dpi=120, metadata={"Software": None})
    return png.getvalue()
