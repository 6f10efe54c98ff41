"""The lines of a sensor's log, in one form: commas between cells, decimal points and no quotes."""

import codecs
import csv
import io
from collections.abc import Iterator
from pathlib import Path

from jsrda.video.source import BLOCK_BYTES, naming_errors

DELIMITERS = "\t;|, "  # a comma may be a decimal mark and a space may be padding, so they are tried last
_LONGEST_LINE = 1 << 16  # characters; 1,024 pixels at full precision take under half of that


def text_blocks(path: Path, size: int = BLOCK_BYTES // 4) -> Iterator[str]:
    """Whole lines, about `size` characters at a time, without the NULs that a power failure leaves on a card."""
    with naming_errors(path):
        with path.open("rb") as stored:
            encoding = _encoding(stored.read(2))
        with path.open(encoding=encoding, errors="replace") as file:
            while text := file.read(size):
                text += "" if text.endswith("\n") else file.readline(_LONGEST_LINE)
                yield _cleaned(text)


def arriving_lines(pipe: io.RawIOBase, head: bytes) -> Iterator[str]:
    """The same from a pipe, which starts with `head`: each line as soon as it is whole."""
    file = io.TextIOWrapper(io.BufferedReader(pipe), _encoding(head), errors="replace")
    while line := file.readline(_LONGEST_LINE):
        yield _cleaned(line)


def _encoding(head: bytes) -> str:
    return "utf-16" if head[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig"


def _cleaned(text: str) -> str:
    return text.replace("\0", "").replace("\x1a", "").replace("\ufeff", "")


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
