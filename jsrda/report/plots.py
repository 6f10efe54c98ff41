"""Sweep curves: a PNG of each whole sweep, and a figure of each chart for a paper."""

import io
import math
import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING

from jsrda.records import Study
from jsrda.report.comparisons import Curve, SweepPanel
from jsrda.report.names import distinct_slugs
from jsrda.report.notes import caveat, provenance
from jsrda.report.plot_style import GREY, lettering, styled
from jsrda.report.scores import metric_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_LEGEND_ENTRIES = 24
MOST_TICKS = 16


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
            labels.append(lettering(name))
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
    names = [lettering(values[tick], 24) for tick in ticks]
    slanted = len(names) * max(map(len, names)) > 44
    axes.set_xticks(ticks, names, rotation=35 * slanted, ha="right" if slanted else "center")
    axes.set_xlabel(lettering(panel.keys[-1]))
    axes.set_ylabel(f"{metric_name(curves[0].metric)} (%)")


def _charts(panels: list[SweepPanel]) -> list[tuple[SweepPanel, list[Curve]]]:
    """A chart per panel, or per panel and method if several keys vary."""
    charts = []
    for panel in panels:
        groups: dict[str, list[Curve]] = {}
        for (method, _), curve in panel.curves.items():
            groups.setdefault(method if len(panel.keys) > 1 else "", []).append(curve)
        charts += [(panel, curves) for curves in groups.values()]
    return charts


def sweep_plot(study: Study, panels: list[SweepPanel]) -> bytes | None:
    """None if every task was skipped."""
    charts = _charts(panels)
    if not charts:
        return None

    from matplotlib.figure import Figure

    columns = min(len(charts), 2)
    rows = math.ceil(len(charts) / columns)
    with styled(for_paper=False):
        figure = Figure(figsize=(6.4 * columns, 3.6 * rows + 0.3), layout="constrained")
        for number, (panel, curves) in enumerate(charts, 1):
            axes, whole = figure.add_subplot(rows, columns, number), panel.whole
            _draw(axes, panel, curves)
            whose = f"{lettering(curves[0].first.name)}: " * (len(panel.keys) > 1)
            title = f"{whose}{whole.protocol}{' (leaks)' * whole.rules.leaks}, {whole.kind}"
            axes.set_title(title, loc="left", fontsize=10)
        caption = textwrap.fill(f"{lettering(provenance(study), 400)}. Bands are 95% intervals.", 100 * columns)
        figure.supxlabel(caption, fontsize=8, color=GREY)
        png = io.BytesIO()
        figure.savefig(png, format="png", dpi=120, metadata={"Software": None})
    return png.getvalue()


def sweep_figures(study: Study, panels: list[SweepPanel]) -> Iterator[tuple[str, "Figure"]]:
    """Each chart alone, with the name of its file. The caller sets the style, and crops the page."""
    from matplotlib.figure import Figure

    slugs = distinct_slugs(method for panel in panels for method, _ in panel.curves)
    for panel, curves in _charts(panels):
        figure = Figure(figsize=(2.7, 1.8))
        axes = figure.add_axes((0, 0, 1, 1))
        _draw(axes, panel, curves)
        axes.set_title(caveat(study, panel.whole), loc="left", fontsize=7, color=GREY)
        whose = f"_{slugs[curves[0].first.method]}" * (len(panel.keys) > 1)
        yield f"{panel.name}{whose}_curves", figure
