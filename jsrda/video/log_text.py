"""The lines of a sensor's log, in one form: commas between cells, decimal points and no quotes."""

import codecs
import csv
from collections.abc import Iterator
from pathlib import Path

from jsrda.video.source import BLOCK_BYTES, naming_errors

DELIMITERS = "\t;|, "  # a comma may be a decimal mark and a space may be padding, so they are tried last
_LONGEST_LINE = 1 << 16  # characters; 1,024 pixels at full precision take under half of that


def text_blocks(path: Path, size: int = BLOCK_BYTES // 4) -> Iterator[str]:
    """Whole lines, about `size` characters at a time, without the NULs that a power failure leaves on a card."""
    with naming_errors(path):
        with path.open("rb") as stored:
            is_utf16 = stored.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        with path.open(encoding="utf-16" if is_utf16 else "utf-8-sig", errors="replace") as file:
            while text := file.read(size):
                text += "" if text.endswith("\n") else file.readline(_LONGEST_LINE)
                yield text.replace("\0", "").replace("\x1a", "").replace("\ufeff", "")


def plain_lines(text: str, delimiter: str) -> list[str]:
    text = text.removesuffix("\n")
    if '"' in text or delimiter == " ":
        return [",".join(cell.replace(",", ".") for cell in cells_of(line, delimiter)) for line in text.split("\n")]
    return (text if delimiter == "," else text.replace(",", ".").replace(delimiter, ",")).split("\n")


def cells_of(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[:_LONGEST_LINE].strip(" ")], delimiter=delimiter, skipinitialspace=True))


def is_number(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return True
