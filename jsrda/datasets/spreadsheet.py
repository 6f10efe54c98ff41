"""Read a CSV file as spreadsheets and people write it."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from itertools import islice
from pathlib import Path

from jsrda.errors import InputError

MAX_BYTES = 32 << 20  # about 300,000 clips
MAX_TITLE_LINES = 50
DELIMITERS = ",;\t|"


def read_text(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_BYTES >> 20} MB")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        form = "UTF-8" if path.suffix.lower() == ".txt" else "CSV UTF-8"
        raise InputError(f"{path}: not UTF-8 text; save it as '{form}'") from None


class Spreadsheet:
    """A table whose header is the first line that names the `required` columns, in any letter case.

    With `first_cell` it needs no header: the columns are `required`, from the first line whose first cell holds that.
    """

    def __init__(
        self, path: Path, required: Sequence[str], optional: Sequence[str], first_cell: re.Pattern[str] | None = None
    ) -> None:
        self.path = path
        self._text = io.StringIO(read_text(path))
        self._header_line, self.delimiter, self.columns = self._find_header(required, first_cell)
        known = [*required, *optional]
        self.ignored = [column for column in self.columns if column and column not in known]
        for column in known:
            if self.columns.count(column) > 1:
                raise InputError(f"{path}: two columns are called '{column}'")
            if column not in self.columns and (close := get_close_matches(column, self.ignored, 1, cutoff=0.75)):
                raise InputError(f"{path}: unknown column '{close[0]}'; did you mean '{column}'? If not, rename it")

    def _find_header(self, required: Sequence[str], first_cell: re.Pattern[str] | None) -> tuple[int, str, list[str]]:
        nearest: list[str] = []
        for number, line in enumerate(islice(self._text, MAX_TITLE_LINES), start=1):
            for delimiter in DELIMITERS:
                cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True))
                columns = _as_header(cells)
                if set(required) <= set(columns):
                    return number, delimiter, columns
                if first_cell and len(cells) > 1 and first_cell.search(cells[0]):
                    self._text.seek(self._text.tell() - len(line))
                    return number - 1, delimiter, list(required)
                nearest = max(nearest, [column for column in columns if column], key=len) if number < 3 else nearest
        found = f"; its first lines have {', '.join(nearest)[:80]!r}" if nearest else ""
        wanted = (
            f"rows of {','.join(required)}" if first_cell else f"header line with the columns {' and '.join(required)}"
        )
        raise InputError(f"{self.path}: no {wanted}{found}")

    def rows(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row's line number and its cells by column. Empty rows, comments and repeated headers are skipped."""
        reader = csv.reader(self._text, delimiter=self.delimiter, skipinitialspace=True)
        line = self._header_line + 1
        try:
            for raw in reader:
                cells = [cell.strip() for cell in raw]
                # An unclosed quote would otherwise swallow the rows below it without a word.
                if self._is_unclosed(raw):
                    raise InputError(f"{self.path}, line {line}: a quotation mark is not closed")
                is_comment = bool(cells) and cells[0].startswith("#") and not any(cells[1:])
                if any(cells) and not is_comment and _as_header(cells) != self.columns:
                    if any(cells[len(self.columns) :]):
                        raise InputError(
                            f"{self.path}, line {line}: {len(cells)} cells under {len(self.columns)} columns; "
                            f"put quotes around a value that contains {self.delimiter!r}"
                        )
                    yield line, dict(zip(self.columns, cells, strict=False))
                line = self._header_line + reader.line_num + 1
        except csv.Error as error:
            raise InputError(f"{self.path}, line {line}: {error}") from None

    def _is_unclosed(self, cells: Sequence[str]) -> bool:
        """Whether a cell holds a whole row of this table, which a remark of several lines would not."""
        later_lines = (line for cell in cells for line in cell.split("\n")[1:])
        return any(line.count(self.delimiter) >= len(self.columns) - 1 for line in later_lines)


def _as_header(cells: Sequence[str]) -> list[str]:
    return [cell.strip().lstrip("#\ufeff ").lower() for cell in cells]
