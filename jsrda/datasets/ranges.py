"""The part of its video that a manifest's row names, in frames or in seconds."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from decimal import Decimal
from difflib import get_close_matches
from typing import NamedTuple, TypeVar

from jsrda.errors import InputError

STANDARD = ("start", "end", "start_seconds", "end_seconds")
ADVICE = "use start,end for frames or start_seconds,end_seconds for seconds"

# Matched against a name without its spaces and punctuation, since a header's letter case is lost.
_EDGES = {"start": "start|begin|beginning|first|from", "end": "end|stop|finish|last|to|until"}
_UNITS = {
    "": "(?:frame|image|img)(?:index|idx|number|num|no|nr|id)?|(?:in)?frames",
    "_seconds": "(?:time|t)?(?:in)?(?:seconds?|secs?|s)|(?:time|timestamp)?h*mmss|time|t",
}
# Any other column of these kinds is refused: ignoring it would put a whole recording in the place of its excerpt.
_POSITION_NAME = re.compile(
    r"start|begin|onset|offset|time(?:stamp|code)|(?:frame|time|clip|segment|action|event)(?:end|stop|in|out|from|to)"
    r"|\b(?:end|stop|first|last|from|to|in|out)(?:frame|time|point|pos|idx|index|sec|milli|ms)"
    r"|\b(?:beg|end(?:s|ed|ing)?|stop|finish|first|last|from|to|until|till|in|out|time|frame|tc|pts|[tf] ?(?:min|max)"
    r"|anfang|ende|von|bis|d[eé]but|fin|in[ií]cio|fim|inizio|fine|desde|hasta)\b|^(?:[tf] ?[012]?|t?[se]|st|ed|et)$"
    r"|^(?:[sbe]|st|ed|min|max|init|final)(?:frame|frm|time|sec|f|t)$|^(?:frame|time)(?: [sbe]|min|max)$|^ss$"
    r"|开始|结束|開始|終了"
)
_ABOUT_THE_FILE = re.compile(
    r"\bframe (?:count|total|rate|width|height|size|format|type|step|skip)"
    r"|\b(?:n|num|total) frame\b|\btime (?:of|zone|per)\b"
)
_LENGTH_NAME = re.compile(
    r"dur(?:ation|\b)|len(?:gth|\b)|frames|frame count|\b(?:ms|msec|s|secs?|(?:milli)?seconds|minutes)\b"
)
_SPAN_NAME = re.compile(r"range|segment|interval|span|window|period|excerpt|trim|times|temporal|frames|seconds")
_NUMBER = r"[+-]?(?!\d{10})[.,]?\d[\d:;.,' ]*(?:[a-z]{1,12}[+-]?[\d. ]*){0,3}"  # ten digits count seconds since 1970
_POSITION = re.compile(_NUMBER, re.IGNORECASE)
_SPAN = re.compile(
    r"[\[( ]*[\d:.]+ ?[a-z]{0,3} ?(?:[-\u2013\u2014~,;: ]|to) ?[\d:.]+ ?[a-z]{0,3}[\]) ]*(?:[,;|][-\d:.,;|\[\]() ]+)?"
)
_CLOCK = re.compile(r"(?:(\d{1,4}):(?=[0-5]?\d:))?(\d{1,4}):([0-5]\d(?:[.,]\d+)?)")
_SECONDS = re.compile(r"\+?((?:\d{1,9}(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d\d?)?)(?:s|secs?|seconds?)?")
_THOUSANDS = re.compile(r"\d{1,3}([.,])\d{3}(?!\1)[.,]\d+")  # 1,200.75 or 1.200,75
_SCIENTIFIC = re.compile(r"\d(?:\.\d{1,30})?e\+?0?\d", re.IGNORECASE)

Number = TypeVar("Number", int, float)


class Range(NamedTuple):
    """In frames or in seconds, never both; see `Clip`."""

    start: int | None = None
    end: int | None = None
    start_seconds: float | None = None
    end_seconds: float | None = None

    def suffix(self) -> str:
        """What tells this excerpt's name from the whole video's, such as `[10-40]` or `[1s-2.5s]`."""
        if self.start or self.end is not None:
            return f"[{self.start or 0}-{'' if self.end is None else self.end}]"
        if self.start_seconds or self.end_seconds is not None:
            end = "" if self.end_seconds is None else f"{self.end_seconds:.15g}s"
            return f"[{self.start_seconds or 0:.15g}s-{end}]"
        return ""


class RangeColumns:
    """Reads ranges from the columns that have no other meaning. With `decimal_comma`, 1,500 is one and a half."""

    def __init__(self, columns: Sequence[str], decimal_comma: bool) -> None:
        self._columns, self._decimal_comma = columns, decimal_comma
        self._meanings = {column: meaning for column in columns if (meaning := _meaning(column))}
        self.ignored = [column for column in columns if column not in self._meanings]
        for column in self._meanings:
            if columns.count(column) > 1:
                raise InputError(f"two columns are called '{column}'")
        names = {column: " ".join(re.findall(r"[^\W\d_]+|\d+", column)) for column in self.ignored}
        self._lengths = [column for column, name in names.items() if _LENGTH_NAME.search(name)]
        self._spans = [column for column, name in names.items() if _SPAN_NAME.search(name)]
        self._positions = [
            column
            for column, name in names.items()
            if _POSITION_NAME.search(_ABOUT_THE_FILE.sub("", name)) or get_close_matches(column, STANDARD, cutoff=0.75)
        ]

    def read(self, cells: Mapping[str, str]) -> Range:
        """The range in a row's cells that are not empty. Frames win, where a row has seconds too."""
        cells = {column: unicodedata.normalize("NFKC", cells[column]) for column in self._columns if column in cells}
        given: dict[str, list[str]] = {}
        for column, meaning in self._meanings.items():
            if column in cells:
                is_clock = column in _EDGES and _CLOCK.fullmatch(cells[column])
                given.setdefault(f"{column}_seconds" if is_clock else meaning, []).append(column)
        if given.keys() & _EDGES.keys():
            found = Range(*(_agreed({c: _frame(c, cells[c]) for c in given.get(edge, ())}) for edge in _EDGES))
            for edge in _EDGES:
                if edge not in given and (timed := given.get(f"{edge}_seconds")):
                    raise InputError(f"'{timed[0]}' is a time, and the range's other end is a frame; {ADVICE}")
            if found.start is not None and found.end is not None and found.end < found.start:
                raise InputError(f"end {found.end} is before start {found.start}")
        else:
            start, end = (
                _agreed({c: self._seconds(c, cells[c]) for c in given.get(f"{edge}_seconds", ())}) for edge in _EDGES
            )
            if end is not None and end <= (start or 0):
                raise InputError(f"the end, {end:g} s, is not after the start, {start or 0:g} s")
            found = Range(start_seconds=start, end_seconds=end)
        self._refuse_unread(cells, edges_read=sum(edge is not None for edge in found))
        return found

    def _refuse_unread(self, cells: Mapping[str, str], edges_read: int) -> None:
        if edges_read == 2:
            return
        # A length with nothing to count from describes the file. Nor is a name or a date a place in a video.
        suspects = {*self._positions, *(self._lengths if edges_read else ())}
        clocks = [c for c in self.ignored if c not in self._lengths and _CLOCK.fullmatch(cells.get(c, ""))]
        suspects.update(clocks if len(clocks) > 1 else ())  # two of them are a range in any language
        unread = [
            f"'{column}'"
            for column, cell in cells.items()
            if (column in suspects and _POSITION.fullmatch(cell))
            or ((column in suspects or column in self._spans) and _SPAN.fullmatch(cell))
        ]
        if unread:
            raise InputError(f"cannot read a range from {' and '.join(unread)}; {ADVICE}, or rename what is no range")

    def _seconds(self, column: str, cell: str) -> float:
        text = "".join(cell.lower().split())
        if clock := _CLOCK.fullmatch(text):
            hours, minutes, seconds = (float(part.replace(",", ".")) for part in clock.groups("0"))
            return round(3600 * hours + 60 * minutes + seconds, 9)
        if grouped := _THOUSANDS.fullmatch(text):
            text = text.replace(grouped[1], "")
        if not (number := _SECONDS.fullmatch(text)):
            raise InputError(
                f"{column} is {cell[:40]!r}; write seconds from the video's start, such as 62.5 or 00:01:02.5, "
                "or rename the column if it is no range"
            )
        if not self._decimal_comma and re.fullmatch(r"[1-9]\d{0,2},\d{3}", number[1]):
            raise InputError(f"{column} is {cell!r}; write {cell.replace(',', '.')} or {cell.replace(',', '')}")
        return float(number[1].replace(",", "."))


def _meaning(column: str) -> str | None:
    """The standard column that a name spells, if it says both which end and in what unit."""
    if column in STANDARD:
        return column
    letters = re.sub(r"[\W_]", "", column)
    for edge, words in _EDGES.items():
        for suffix, unit in _UNITS.items():
            spelled = rf"(?:clip|segment|action|event)?(?:(?:{words})(?:{unit})|(?:{unit})(?:{words})(?:{unit})?)"
            is_word = re.fullmatch(rf"(?:{words})[st]|s(?:{words})", column)  # `starts` and `send` name no unit
            if re.fullmatch(spelled, letters) and not is_word:
                return edge + suffix
    return None


def _frame(column: str, cell: str) -> int:
    if _SCIENTIFIC.fullmatch(cell):  # as numpy writes it; a spreadsheet's 1.2E+03 has lost digits
        exact = Decimal(cell)
        if exact == int(exact) and len(exact.as_tuple().digits) >= len(str(int(exact))):
            return int(exact)
    # Three zeros are refused: 1.000 is a thousand in much of the world.
    if not (number := re.fullmatch(r"\+?(\d{1,12})(?:[.,]0{1,2})?", "".join(cell.split()))):
        raise InputError(
            f"{column} is {cell[:40]!r}; write a frame number, counted from 0, in plain digits "
            "(seconds go in start_seconds,end_seconds)"
        )
    return int(number[1])


def _agreed(values: Mapping[str, Number]) -> Number | None:
    """The one value of the columns that mean the same."""
    if len(set(values.values())) > 1:
        raise InputError(f"{' and '.join(map(repr, values))} differ; keep one, and {ADVICE}")
    return next(iter(values.values()), None)
