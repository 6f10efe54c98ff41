"""Shaded grids for a paper: confusion matrices, and scores by source and target."""

from collections.abc import Mapping, Sequence

from matplotlib import colormaps
from matplotlib.colors import to_hex

from jsrda.report.figures import MOST_NAMED_CLASSES, Confusion, HeatMap
from jsrda.report.plot_style import GREY, lettering
from jsrda.report.sheet import FONT_SIZE, Sheet

MOST_CLASSES_WITH_COUNTS = 12
_SHADES = [to_hex(colormaps["Blues"](0.06 + 0.94 * step / 20)) for step in range(21)]
_DARK = 55  # from this percentage on, white text reads better


def _grid(rows: int, columns: int, shares: Mapping[tuple[int, int], float], side: float) -> Sheet:
    """`shares` holds percentages by (row, column); other cells stay white."""
    sheet = Sheet()
    for (row, column), share in shares.items():
        sheet.box(column * side, row * side, side, side, _SHADES[round(share / 5)])
    width, height = columns * side, rows * side
    sheet.line([(0, 0), (width, 0), (width, height), (0, height), (0, 0)])
    return sheet


def _name_axes(sheet: Sheet, rows: Sequence[str], columns: Sequence[str], side: float, titles: Sequence[str]) -> None:
    width, height, left, below = len(columns) * side, len(rows) * side, 0.0, 0.0
    if len(columns) <= MOST_NAMED_CLASSES:
        rows, columns = [*map(lettering, rows)], [*map(lettering, columns)]
        left, below = sheet.names_width(rows), sheet.names_width(columns)
        upright = below > side - 2
        for row, name in enumerate(rows):
            sheet.text(-3, (row + 0.5) * side, name, "right")
        for column, name in enumerate(columns):
            if upright:
                sheet.text((column + 0.5) * side, height + 3, name, "right", rotation=90)
            else:
                sheet.text((column + 0.5) * side, height + 7, name)
        below = below if upright else FONT_SIZE
    sheet.text(-left - 11, height / 2, titles[0], rotation=90)
    sheet.text(width / 2, height + below + 11, titles[1])


def _colour_scale(sheet: Sheet, left: float) -> None:
    for step, colour in enumerate(reversed(_SHADES)):
        sheet.box(left, 6 * step, 8, 6, colour)
        if step % 5 == 0:
            sheet.text(left + 11, 6 * step + 3, f"{100 - 5 * step}%", "left")


def confusion_chart(matrix: Confusion) -> Sheet:
    """Percentages of the true class. A small matrix has the counts too, and a large one only its shades."""
    with_counts = len(matrix.answers) <= MOST_CLASSES_WITH_COUNTS
    side = 24 if with_counts else 15 if matrix.fits else 9 if len(matrix.answers) <= MOST_NAMED_CLASSES else 2
    row_of, column_of = ({name: at for at, name in enumerate(names)} for names in (matrix.labels, matrix.answers))
    cells = {(row_of[label], column_of[answer]): count for (label, answer), count in matrix.counts.items()}
    shares = {at: 100 * count / matrix.totals[matrix.labels[at[0]]] for at, count in sorted(cells.items())}
    sheet = _grid(len(matrix.labels), len(matrix.answers), shares, side)
    if not matrix.fits:
        _colour_scale(sheet, len(matrix.answers) * side + 8)
    for (row, column), share in shares.items() if matrix.fits else ():
        x, y, dark = (column + 0.5) * side, (row + 0.5) * side, share >= _DARK
        colour = "white" if dark else "black"
        if with_counts:
            sheet.text(x, y - 3.5, f"{share:.1f}", color=colour)
            sheet.text(x, y + 5, f"({cells[row, column]})", color=colour if dark else GREY, fontsize=6)
        else:
            sheet.text(x, y, f"{share:.0f}" if share > 0.5 else "<1", color=colour, fontsize=7)
    titles = "true class" + ", when unseen" * matrix.unseen_only, "predicted class (% of the true class)"
    _name_axes(sheet, matrix.labels, matrix.answers, side, titles)
    return sheet


def heat_map_chart(heat_map: HeatMap) -> Sheet:
    side, sources = 24, [*heat_map.rows]
    shares = {
        (row, column): score.value
        for row, scores in enumerate(heat_map.rows.values())
        for column, score in enumerate(scores)
        if score
    }
    sheet = _grid(len(sources), len(heat_map.targets), shares, side)
    for (row, column), share in shares.items():
        colour = "white" if share >= _DARK else "black"
        sheet.text((column + 0.5) * side, (row + 0.5) * side, f"{share:.1f}", color=colour)
    _name_axes(sheet, sources, heat_map.targets, side, ("source", "target"))
    return sheet
