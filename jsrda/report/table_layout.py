"""The table that the text, Markdown, LaTeX and HTML renderers all draw. Every string in it is plain text."""

import unicodedata
from dataclasses import dataclass, field

GAP = 2


@dataclass(frozen=True)
class Cell:
    text: str
    best: bool = False
    detail: str = ""  # shown where there is room, such as in a tooltip


@dataclass(frozen=True)
class Row:
    cells: list[Cell]  # the first one names the row
    noise: bool = False


@dataclass(frozen=True)
class Table:
    title: str
    provenance: str  # the footage, and how many clips are missing
    heads: list[tuple[str, ...]]  # per column, its lines from the top; empty lines are padding
    rows: list[Row]
    notes: list[str] = field(default_factory=list)
    numeric: bool = True
    name: str = ""  # of its own file
    caveat: str = ""  # must stay with the table where its title and notes do not

    def widths(self) -> list[int]:
        return [
            max(map(display_width, [*head, *(row.cells[column].text for row in self.rows)]))
            for column, head in enumerate(self.heads)
        ]

    def bands(self, limit: int) -> list[list[int]]:
        """Column numbers for the fewest stacked parts within `limit` characters. Each repeats the row names."""
        if not self.rows:
            return []
        widths = self.widths()

        def fill(room: int) -> list[list[int]]:
            parts, used = [[0]], widths[0]
            for column, width in enumerate(widths[1:], 1):
                if used + GAP + width > room and len(parts[-1]) > 1:
                    parts.append([0])
                    used = widths[0]
                parts[-1].append(column)
                used += GAP + width
            return parts

        # The narrowest room that needs no more parts evens them out.
        fewest = len(fill(limit))
        return next(parts for room in range(limit + 1) if len(parts := fill(room)) <= fewest)


def printable(text: str) -> str:
    """One line, with control characters spelled out."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else " " if char.isspace() else ascii(char)[1:-1] for char in text)


def character_code(char: str) -> str:
    """For a character that a font lacks. Unlike an empty box, it keeps names apart."""
    return f"[U+{ord(char):04X}]"


def display_width(text: str) -> int:
    """Terminal columns: two for a CJK character, none for a combining accent."""
    text = printable(text)
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(char) else 1 + (unicodedata.east_asian_width(char) in "WF") for char in text)
