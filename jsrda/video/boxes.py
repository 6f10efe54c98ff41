"""Person boxes, which keep people out of the estimate of camera motion."""

from pathlib import Path

import numpy as np

from jsrda.errors import InputError
from jsrda.video.source import naming_errors


def read_boxes(path: Path | str) -> dict[int, np.ndarray]:
    """Each frame's boxes (k, 4) as left, top, right, bottom, from lines `frame [left top right bottom score]...`."""
    path = Path(path)
    with naming_errors(path):
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    found: dict[int, list[np.ndarray]] = {}
    for number, line in enumerate(text.splitlines(), 1):
        fields = line.partition("#")[0].replace(",", " ").replace(";", " ").split()
        if fields:
            frame, boxes = _parse(fields, f"{path}, line {number}")
            found.setdefault(frame, []).append(boxes)
    return {frame: np.concatenate(boxes) for frame, boxes in found.items()}


def _parse(fields: list[str], place: str) -> tuple[int, np.ndarray]:
    try:
        values = np.array(fields, dtype=float)
        boxes = values[1:].reshape(-1, 5)[:, :4]
    except ValueError:
        raise InputError(f"{place}: expected a frame number, then `left top right bottom score` for each box") from None
    if not np.isfinite(values).all():
        raise InputError(f"{place}: a number is NaN or infinite")
    if values[0] < 0 or values[0] % 1:
        raise InputError(f"{place}: frames are whole numbers from 0, not {fields[0]}")
    if (boxes[:, 2:] < boxes[:, :2]).any():
        raise InputError(f"{place}: a box ends before it starts; give right and bottom, not width and height")
    return int(values[0]), boxes.astype(np.float32)
