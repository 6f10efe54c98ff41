"""Every figure of a study as a PDF, by the name of its file. Importing this loads matplotlib."""

from collections.abc import Iterator

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from jsrda.records import Picture
from jsrda.report.bar_charts import differences_chart, means_chart, recall_chart
from jsrda.report.comparisons import Analysis, Comparison
from jsrda.report.drawing import GREEN, RED
from jsrda.report.figures import MOST_NAMED_CLASSES, Confusion, heat_maps
from jsrda.report.matrix_charts import confusion_chart, heat_map_chart
from jsrda.report.names import distinct_slugs
from jsrda.report.notes import caveat, provenance
from jsrda.report.plot_style import pdf_bytes, styled
from jsrda.report.plots import sweep_figures
from jsrda.report.sheet import Sheet
from jsrda.report.timeline import Timeline

_PICTURE_INCHES = 3.4  # its longer side: one column of a two-column page


def _sheets(comparison: Comparison) -> Iterator[tuple[str, Sheet | None]]:
    """The noise control appears among the means only."""
    yield "means", means_chart(comparison)
    yield "differences", differences_chart(comparison)
    slugs = distinct_slugs(series.method for series in comparison.real_series)
    matrices = [m for series in comparison.real_series if (m := Confusion(series, comparison.rules.unseen)).labels]
    if matrices and len(matrices[0].labels) <= MOST_NAMED_CLASSES:
        yield "recall", recall_chart(matrices)
    for matrix in matrices:
        yield f"{slugs[matrix.series.method]}_confusion", confusion_chart(matrix)
    for heat_map in heat_maps(comparison):
        if not heat_map.series.noise:
            yield f"{slugs[heat_map.series.method]}_views", heat_map_chart(heat_map)


def _timeline_sheet(timeline: Timeline) -> Sheet:
    sheet = Sheet()
    for box in timeline.boxes:
        sheet.box(box.left, box.top, box.width, box.height, box.colour)
    for line in timeline.lines:
        sheet.line(*line)
    for text in timeline.texts:
        sheet.text(text.x, text.y, text.text, text.align, color=text.colour)
    return sheet


def _picture(picture: Picture) -> Figure:
    """The frame's own pixels, under tracks that stay sharp at any size."""
    frame, tracks = picture
    height, width = (_PICTURE_INCHES * side / max(frame.shape) for side in frame.shape)
    figure = Figure(figsize=(width, height))
    axes = figure.add_axes((0, 0, 1, 1))
    axes.imshow(frame, cmap="gray", vmin=0, vmax=255, interpolation="none")
    axes.set_autoscale_on(False)
    axes.set_axis_off()
    if len(tracks):
        axes.add_collection(LineCollection([*tracks], colors=[np.divide(GREEN, 255)], linewidths=0.4))
        axes.plot(*tracks[:, -1].T, ".", color=np.divide(RED, 255), markersize=1.2)
    return figure


def paper_figures(analysis: Analysis) -> dict[str, bytes]:
    study, pdfs = analysis.study, {}

    def titled(name: str) -> str:
        return f"{name.replace('_', ', ')}. {provenance(study)}"

    with styled(for_paper=True):
        for comparison in analysis.comparisons:
            for what, sheet in _sheets(comparison):
                if sheet:
                    name = f"{comparison.name}_{what}"
                    pdfs[name] = sheet.pdf(name, titled(name), caveat(study, comparison))
        for panel in analysis.events:
            if panel.judged:
                name, timeline = f"{panel.name}_timeline", Timeline(panel)
                remark = f"{caveat(study)} {timeline.left_out}".strip()
                pdfs[name] = _timeline_sheet(timeline).pdf(name, titled(name), remark)
        for panels in analysis.sweeps:
            for name, figure in sweep_figures(study, panels):
                pdfs[name] = pdf_bytes(figure, name, titled(name), crop=True)
        for number, (caption, picture) in enumerate(study.pictures.items(), 1):
            name = f"picture-{number}_frame"
            pdfs[name] = pdf_bytes(_picture(picture), name, caption, crop=False)
    return pdfs
