"""True and found events over time, as the boxes, lines and texts that the page's SVG and the PDF both draw."""

from typing import NamedTuple

from jsrda.report.comparisons import EventPanel
from jsrda.report.event_tallies import JudgedEvent
from jsrda.report.plot_style import FAINT, GREY, OTHER_CLASSES, class_colours, shortened
from jsrda.report.stretches import Stretch, round_up, select_stretches

# In points, with y downwards. The names lie left of x = 0.
_NAMES, _LENGTH, _ROW, _LANE, _THINNEST = 170, 420, 29, 7, 1.0
_LEGEND_COLUMNS, _LINE, _NAME_LENGTH, _CLASS_LENGTH = 4, 11, 28, 20
_TRACK = "#f0f2f5"


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float
    colour: str
    about: str = ""


class Line(NamedTuple):
    points: list[tuple[float, float]]
    colour: str = "black"


class Text(NamedTuple):
    x: float
    y: float
    text: str
    align: str = "left"
    colour: str = "black"


def _about(each: JudgedEvent) -> str:
    event = each.event
    verdict = each.kind if each.matched else "missed" if each.is_true else "false alarm"
    score = "" if each.is_true else f", score {event.score:.2f}"
    return f"{event.label}: {verdict}, {event.start_seconds:.1f}–{event.end_seconds:.1f} s{score}"


class Timeline:
    """A row per stretch, with the true events above the found ones."""

    def __init__(self, panel: EventPanel) -> None:
        self.boxes: list[Box] = []
        self.lines: list[Line] = []
        self.texts: list[Text] = []
        selection = select_stretches(panel)
        self.left_out, self._seconds, stretches = selection.left_out, selection.seconds, selection.stretches
        labels = {each.event.label for stretch in stretches for each in stretch.events}
        shown = [label for label in panel.classes if label in labels]
        commonest = sorted(shown, key=lambda label: -panel.classes[label].true)
        palette = class_colours()
        named = [label for label in shown if label in commonest[: len(palette)]]
        self._colours = dict(zip(named, palette, strict=False))
        top = self._legend([*self._colours.items(), *[("other classes", OTHER_CLASSES)] * (len(named) < len(shown))])
        is_cut = any(judged.recording.seconds > self._seconds for judged in panel.recordings)
        for row, stretch in enumerate(stretches):
            details = [str(stretch.task)] * (len(panel.judged) > 1) + [f"from {stretch.start:,.0f} s"] * is_cut
            self._row(stretch, top + (row + 0.5) * _ROW, ", ".join(details))
        bottom = top + len(stretches) * _ROW
        self._axis(top, bottom, "seconds from the row's start" if is_cut else "seconds")
        self.view = -_NAMES, 0, _NAMES + _LENGTH + 20, bottom + 26

    def _x(self, seconds: float) -> float:
        return _LENGTH * min(max(seconds / self._seconds, 0.0), 1.0)

    def _mark(self, x: float, y: float, is_miss: bool) -> None:
        """Errors differ by shape, since colour tells the class."""
        if is_miss:
            self.lines.append(Line([(x - 2, y - 2), (x + 2, y - 2), (x, y + 2), (x - 2, y - 2)]))
        else:
            self.lines += [Line([(x - 2, y - slope), (x + 2, y + slope)]) for slope in (-2, 2)]

    def _legend(self, classes: list[tuple[str, str]]) -> float:
        """Returns its lower edge."""
        step = _LENGTH / _LEGEND_COLUMNS
        for column, name in enumerate(("missed", "false alarm")):
            self._mark(column * step + _LANE / 2, _LINE / 2, is_miss=not column)
            self.texts.append(Text(column * step + _LANE + 3, _LINE / 2, name))
        y = _LINE / 2
        for number, (label, colour) in enumerate(classes):
            row, column = divmod(number, _LEGEND_COLUMNS)
            y = (row + 1.5) * _LINE
            self.boxes.append(Box(column * step, y - _LANE / 2, _LANE, _LANE, colour, label))
            self.texts.append(Text(column * step + _LANE + 3, y, shortened(label, _CLASS_LENGTH)))
        return y + _LINE

    def _row(self, stretch: Stretch, middle: float, details: str) -> None:
        lanes = {"true": middle - _LANE - 0.5, "found": middle + 0.5}
        self.texts.append(Text(-32, middle - 4.5 * bool(details), shortened(stretch.recording, _NAME_LENGTH), "right"))
        if details:
            self.texts.append(Text(-32, middle + 4.5, shortened(details, _NAME_LENGTH), "right", GREY))
        for kind, top in lanes.items():
            # Under all else: a Sheet draws its colours in the order in which it first meets them.
            self.boxes.insert(0, Box(0, top, self._x(stretch.end - stretch.start), _LANE, _TRACK, stretch.recording))
            self.texts.append(Text(-3, top + _LANE / 2, kind, "right", GREY))
        for each in stretch.events:
            left, right = (self._x(at - stretch.start) for at in (each.event.start_seconds, each.event.end_seconds))
            width = max(right - left - 0.5, _THINNEST)  # the gap parts neighbours of one class
            colour = self._colours.get(each.event.label, OTHER_CLASSES)
            self.boxes.append(Box(left, lanes[each.kind], width, _LANE, colour, _about(each)))
            if not each.matched:
                self._mark(left + width / 2, middle + (_LANE + 3.5) * (-1 if each.is_true else 1), each.is_true)

    def _axis(self, top: float, bottom: float, title: str) -> None:
        step = round_up(self._seconds / 10)
        for tick in (number * step for number in range(int(self._seconds / step + 1e-9) + 1)):
            self.lines.append(Line([(self._x(tick), top), (self._x(tick), bottom + 2)], FAINT))
            self.texts.append(Text(self._x(tick), bottom + 8, f"{tick:,.10g}", "center"))
        self.lines.append(Line([(0, bottom), (_LENGTH, bottom)]))
        self.texts.append(Text(_LENGTH / 2, bottom + 19, title, "center"))
