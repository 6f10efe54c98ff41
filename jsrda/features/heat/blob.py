"""Each frame's warm blob, in numbers. Lengths are in sixteenths of the frame's side, so any sensor gives the like."""

import numpy as np

BODY = 0.4  # of the frame's peak: warmer pixels belong to the blob
CORE = 0.75  # and these to its warmest part, mostly the head
RANKS = np.array([0, 1, 3, 6, 10, 15, 22, 32, 45]) / 256  # among the pixels, warmest first
CHANGE_RANKS = np.array([0, 4, 15]) / 256
DETAIL_RANKS = np.array([0, 2, 5, 10]) / 256
PIXEL_VARIANCE = 1 / 12
PATCH_STEP = 1.2
RADIAL_PATCH, AXIAL_PATCH = (5, 5), (7, 5)  # points along and across

_SIZES = {
    "centre": 2,  # x, y from the frame's middle
    "axis": 2,  # the direction in which the blob is longest
    "ranked": len(RANKS),
    "mass": 1,
    "change": len(CHANGE_RANKS),
    "detail": len(DETAIL_RANKS),
    "size": 3,
    "upright": 2,
    "lean": 6,
    "radial": RADIAL_PATCH[0] * RADIAL_PATCH[1],
    "axial": AXIAL_PATCH[0] * AXIAL_PATCH[1],
}
_ENDS = np.cumsum([0, *_SIZES.values()]).tolist()
MEASURES = {name: slice(start, stop) for name, start, stop in zip(_SIZES, _ENDS, _ENDS[1:], strict=False)}
TINY = 1e-6


def measure_blobs(frames: np.ndarray, before: np.ndarray, fps: float) -> np.ndarray:
    """(n, measures) float32 for frames of warmth, (n, H, W). `before` is the frame that precedes them."""
    from scipy import ndimage

    count, height, width = frames.shape
    pixel = 16 / np.sqrt(height * width)
    places = np.mgrid[:height, :width].reshape(2, -1).T - [(height - 1) / 2, (width - 1) / 2]
    places = (places[:, 1] + 1j * places[:, 0]) * pixel  # x + iy, so that turning is multiplying
    flat = frames.reshape(count, -1)
    ranked = _at_ranks(np.sort(flat, axis=1), RANKS)
    peak = np.maximum(ranked[:, :1], TINY)

    excess = np.maximum(flat - BODY * peak, 0)
    centre, plain, squared, cubed, mixed = _moments(excess, places)
    core = _moments(np.maximum(flat - CORE * peak, 0) ** 2, places)[0] - centre

    def deviation(direction: np.ndarray | complex) -> np.ndarray:
        return np.sqrt(np.maximum(plain + (squared * np.conj(direction) ** 2).real, 0) / 2 + PIXEL_VARIANCE)

    def skew(direction: np.ndarray) -> np.ndarray:
        turn = direction.conj()
        return (cubed * turn**3 + 3 * mixed * turn).real / 4 / deviation(direction) ** 3

    # Under a ceiling sensor, whoever stands seems to lean away from the middle of the picture.
    outward, axis = np.exp(1j * np.angle(centre)), np.exp(0.5j * np.angle(squared))
    axis = np.where(skew(axis) < 0, -axis, axis)
    long, short = deviation(axis), deviation(1j * axis)
    changes = np.abs(np.diff(flat, axis=0, prepend=before.reshape(1, -1))) * np.float32(fps)
    detail = frames - ndimage.gaussian_filter(frames, max(1, 1 / pixel), mode="nearest", truncate=2, axes=(1, 2))
    detail = np.sort(detail.reshape(count, -1), axis=1)
    found = {
        "centre": [centre.real, centre.imag],
        "axis": [axis.real, axis.imag],
        "ranked": ranked.T,
        "mass": excess.sum(axis=1) * pixel**2,
        "change": _at_ranks(np.sort(changes, axis=1), CHANGE_RANKS).T,
        "detail": (_at_ranks(detail, DETAIL_RANKS) / peak).T,
        "size": [long, short, short / long],
        "upright": [deviation(1), deviation(1j)],
        "lean": [
            deviation(outward), deviation(1j * outward), skew(outward), skew(axis), (core / outward).real, np.abs(core)
        ],
        "radial": _patches(frames, centre / pixel, outward / pixel, RADIAL_PATCH).T,
        "axial": _patches(frames, centre / pixel, axis / pixel, AXIAL_PATCH).T,
    }  # fmt: skip
    return np.ascontiguousarray(np.vstack([found[name] for name in MEASURES]).T, np.float32)


def _at_ranks(rising: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    return rising[:, -1 - np.round(ranks * rising.shape[1]).astype(int)]


def _moments(weights: np.ndarray, z: np.ndarray) -> tuple[np.ndarray, ...]:
    """The weighted mean of the places z; then, with d their offsets from it, the means of |d|², d², d³ and |d|²d."""
    powers = np.stack([z, z * z.conj(), z**2, z**3, z**2 * z.conj()], axis=1)
    means = (weights @ powers.view(float)).view(complex) / np.maximum(weights.sum(axis=1, dtype=float), TINY**3)[
        :, None
    ]
    centre, plain, squared, cubed, mixed = means.T
    length = np.abs(centre) ** 2
    return (
        centre,
        plain.real - length,
        squared - centre**2,
        cubed - 3 * centre * squared + 2 * centre**3,
        mixed - 2 * centre * plain - centre.conj() * squared + 2 * length * centre,
    )


def _patches(frames: np.ndarray, centres: np.ndarray, steps: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """A grid of points about each centre, turned with `steps`. Left and right give their sum and their difference."""
    from scipy import ndimage

    along, across = (np.arange(side) - (side - 1) / 2 for side in shape)
    points = centres[:, None, None] + steps[:, None, None] * PATCH_STEP * (along[:, None] + 1j * across)
    numbers = np.broadcast_to(np.arange(len(frames))[:, None, None], points.shape)
    places = [numbers, points.imag + (frames.shape[1] - 1) / 2, points.real + (frames.shape[2] - 1) / 2]
    patches, half = ndimage.map_coordinates(frames, places, order=1, mode="nearest"), shape[1] // 2
    sums, differences = patches + patches[..., ::-1], np.abs(patches - patches[..., ::-1])
    return np.concatenate([sums[..., : half + 1], differences[..., :half]], axis=2).reshape(len(frames), -1)
