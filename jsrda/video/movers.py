"""The band of a sensor's values in which people move.

The units are unknown, so people cannot be found by their temperature. They are found as the coolest narrow band in
which many edges move: a stove stands still, and the edges of a flame or a carried kettle span far more values.
"""

import numpy as np

from jsrda.video.edges import Band, Edges

FEWEST_EDGES = 20  # in all the glimpses of a clip
_GRID = 48
_NARROWNESS = 1.3  # above 1, so that a person outscores a wide band with a whole fire's edges
_GROWTH = 0.25  # a band grows while its surroundings add this share of edges
_REACH = 2  # band widths. A face lies within that of the clothes; boiling water does not.
# From 0 to 40 °C, in the units that cameras and their software give: °C, kelvin, and its tenths and hundredths.
_FREEZING_TO_FEVER = ((0, 40), (273.15, 313.15), (2731.5, 3131.5), (27315, 31315))
_CLOTHED = 0.375  # of that range: 15 °C. A band that ends lower is more likely in other units.


def moving_band(edges: Edges) -> Band | None:
    """The values of people and of what they move in front of. None if nothing moves."""
    if len(edges.weights) < FEWEST_EDGES:
        return None
    everything = float(np.percentile(edges.lows, 0.5)), float(np.percentile(edges.highs, 99.5))
    if _reads_as_people(everything):  # else a person might pass for something hot beside their own reflection
        return everything
    low, high = _grown(edges, _busiest(edges))
    width = high - low
    reach = _REACH * float(np.clip(edges.quiet_width, width, 1.5 * width))
    return low - _overhang(low - edges.lows, reach), high + _overhang(edges.highs - high, reach)


def _reads_as_people(band: Band) -> bool:
    return any(
        cold <= band[0] and cold + _CLOTHED * (warm - cold) <= band[1] <= warm for cold, warm in _FREEZING_TO_FEVER
    )


def _busiest(edges: Edges) -> Band:
    """The band with the most edges for its width, among those that leave nothing moving below them."""
    shares = np.linspace(0, 1, _GRID) ** 3  # finest at the cool end: a fire can have most of the edges
    lows, highs = (np.unique(np.quantile(ends, shares, method="nearest")) for ends in (edges.lows, edges.highs))
    places = np.searchsorted(lows, edges.lows, "right") - 1, np.searchsorted(highs, edges.highs)

    def totals(weights: np.ndarray | int) -> np.ndarray:
        """(lows, highs): the sum over the edges inside each band."""
        cells = np.zeros((len(lows), len(highs)))
        np.add.at(cells, places, weights)
        return cells[::-1].cumsum(axis=0)[::-1].cumsum(axis=1)

    counts = totals(1)
    colder = np.array([[(edges.highs < low).sum()] for low in lows])
    # If many edges end in a band but start below it, it is the inside of a person without their outline.
    whole_people = counts[0] < 1.5 * counts
    allowed = (counts >= FEWEST_EDGES) & (colder < FEWEST_EDGES) & whole_people
    widths = np.maximum(highs - lows[:, None], 0) + edges.quiet_width / 2
    scores = np.where(allowed, totals(edges.weights) / widths**_NARROWNESS, 0)
    row, column = np.unravel_index(scores.argmax(), scores.shape)
    return float(lows[row]), float(highs[column])


def _grown(edges: Edges, band: Band) -> Band:
    """From the busiest part of a person's edges to all of them."""
    while True:
        low, high = band
        near = edges.inside(2 * low - high, 2 * high - low)
        if edges.weights[near].sum() <= (1 + _GROWTH) * edges.weights[edges.inside(low, high)].sum():
            return band
        band = float(edges.lows[near].min()), float(edges.highs[near].max())


def _overhang(distances: np.ndarray, reach: float) -> float:
    """How far to extend a band, for the edges that end at these distances beyond it."""
    near = distances[(distances > 0) & (distances <= reach)]
    # A flame's values run on past the reach as densely as before it, and a face's do not.
    if ((distances > reach) & (distances <= 2 * reach)).sum() > 0.1 * len(near):
        near = near[near <= reach / 10]
    return float(np.percentile(near, 98)) if len(near) else 0
