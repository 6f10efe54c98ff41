"""A span's blobs → its rows: relative to the span's usual peak, and with the blob's motion."""

import numpy as np

from jsrda.features.columns import Columns
from jsrda.features.heat.blob import MEASURES, TINY


def rows_of(measures: np.ndarray, times: np.ndarray) -> np.ndarray:
    return np.hstack([*_parts(measures, times).values(), _shares(times)], dtype=np.float32)


def _parts(measures: np.ndarray, times: np.ndarray) -> dict[str, np.ndarray]:
    of = {name: measures[:, part] for name, part in MEASURES.items()}
    peak = max(np.median(of["ranked"][:, 0]), TINY)
    centre, axis = (of[name][:, 0] + 1j * of[name][:, 1] for name in ("centre", "axis"))
    # The mean rate serves better than each frame's stamp, which jitters with the logger.
    velocity = np.gradient(centre) * (len(times) - 1) / np.ptp(times) if np.ptp(times) else np.zeros_like(centre)
    outward, lengthwise = velocity * np.exp(-1j * np.angle(centre)), velocity * axis.conj()
    ranked, size = of["ranked"] / peak, np.column_stack([of["size"], np.log(of["mass"] / peak + 0.01)])
    level = np.hstack([ranked, size])
    return {
        "ranked": ranked,
        "degrees": of["ranked"][:, [0, 3, 6]],
        "size": size,
        "relative": level - level.mean(axis=0),
        "travel": np.abs(np.column_stack([centre, velocity, centre - centre[0]])),
        "change": of["change"] / peak,
        "detail": of["detail"],
        "lean": np.column_stack([of["lean"], outward.real, *np.abs([outward.imag, lengthwise.real, lengthwise.imag])]),
        # For a sensor on a wall, where up is up.
        "upright": np.column_stack(
            [of["upright"], centre.imag, (centre - centre.mean()).imag, velocity.imag, np.abs(velocity.real)]
        ),
        "radial": of["radial"] / peak,
        "axial": of["axial"] / peak,
    }


def _shares(times: np.ndarray) -> np.ndarray:
    return (times[:, None] - times[0]) / (np.ptp(times) or 1)


def _columns() -> Columns:
    parts = _parts(np.zeros((1, max(part.stop for part in MEASURES.values()))), np.zeros(1))
    ends = np.cumsum([0, *(part.shape[1] for part in parts.values())]).tolist()
    slices = {name: slice(start, stop) for name, start, stop in zip(parts, ends, ends[1:], strict=False)}
    return Columns("heat", ends[-1] + 1, slices, {"time": ends[-1]})


COLUMNS = _columns()
