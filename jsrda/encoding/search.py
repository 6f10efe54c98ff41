"""Exact nearest words, from an 8-bit product that rules out all but a few of them.

Rounding moves a row by e and a word by f, so it changes their distance by at most e + f. A word whose rounded
distance exceeds the k-th best true distance by more than that cannot be among the k nearest.
"""

import math
from typing import NamedTuple

import numpy as np

from jsrda.encoding.scores import (
    MASK_BITS,
    PER_LANE,
    ROW_TYPE,
    TILE_ROWS,
    TILE_WORDS,
    WORD_OFFSET,
    WORD_TYPE,
    count_bits,
    mask_at_most,
    score_tile,
)
from jsrda.kernels import cached_kernel, njit
from jsrda.lanes import aligned, round_up

MAX_NEIGHBOURS = MASK_BITS
# Rows are padded to a multiple of this many values, which leaves vectorised loops no remainder.
ROW_MULTIPLE = 64
BLOCK_ROWS = 8 * TILE_ROWS
FAR = np.float32(1e38)
# Covers the float32 rounding of a score, relative to the squared lengths that it is computed from.
SLACK = 1e-5


class WordIndex(NamedTuple):
    words: np.ndarray  # (words, padded d)
    centre: np.ndarray  # (padded d,), subtracted before rounding
    panels: np.ndarray  # the rounded words, in the order that `score_tile` reads them
    terms: np.ndarray  # (2, padded words): each rounded word's step and squared length
    errors: np.ndarray  # (words,): how far rounding moved each


def padded(*parts: np.ndarray) -> np.ndarray:
    """The parts side by side as float32, then zeros: the form in which the kernels take rows."""
    width = sum(part.shape[1] for part in parts)
    rows = aligned(np.empty, (len(parts[0]), round_up(width, ROW_MULTIPLE)))
    np.concatenate(parts, axis=1, out=rows[:, :width])
    rows[:, width:] = 0
    return rows


def index_words(words: np.ndarray) -> WordIndex:
    """Prepare (words, d) for searching."""
    count, steps = len(words), round_up(words.shape[1], PER_LANE) // PER_LANE
    words = padded(words)
    centre = words.mean(axis=0)
    slots = round_up(count, MASK_BITS)
    rounded = np.zeros((slots, words.shape[1]), ROW_TYPE)
    terms = aligned(np.empty, (2, slots))
    terms[0], terms[1] = 0, FAR
    errors = np.empty(count, np.float32)
    _round_rows(words, centre, rounded, terms[0], terms[1], errors)
    shifted = (rounded[:, : steps * PER_LANE].astype(np.int16) + WORD_OFFSET).astype(WORD_TYPE)
    panels = aligned(np.empty, (slots // TILE_WORDS, steps, TILE_WORDS * PER_LANE), WORD_TYPE)
    panels.view(np.int32)[:] = shifted.view(np.int32).reshape(-1, TILE_WORDS, steps).transpose(0, 2, 1)
    return WordIndex(words, centre, panels, terms, errors)


def nearest_words(index: WordIndex, rows: np.ndarray, count: int, exact: bool = True) -> tuple[np.ndarray, np.ndarray]:
    """The numbers and squared distances, each (n, count), of the words nearest to `padded` rows, nearest first.

    Of equally near words the first wins. Without `exact`, the rounded distances alone choose the words.
    """
    if rows.shape[1] != index.words.shape[1] or not 0 < count <= min(MAX_NEIGHBOURS, len(index.words)):
        raise ValueError(f"cannot find {count} of {index.words.shape} words for {rows.shape} rows")
    nearest = np.zeros((len(rows), count), np.int32)
    distances = np.full((len(rows), count), FAR)
    scores = aligned(np.empty, (BLOCK_ROWS, index.terms.shape[1] + 16))  # + 16: rows fall in different cache sets
    _search(rows, *index, exact, scores, aligned(np.empty, (BLOCK_ROWS, MASK_BITS)), nearest, distances)
    return nearest, distances


@cached_kernel(fastmath=True, inline="always")
def squared_distance(these: np.ndarray, this: int, those: np.ndarray, that: int) -> np.float32:
    total = np.float32(0)
    for column in range(these.shape[1]):
        difference = these[this, column] - those[that, column]
        total += difference * difference
    return total


@cached_kernel(fastmath=True, error_model="numpy")
def _round_rows(
    rows: np.ndarray, centre: np.ndarray, rounded: np.ndarray, steps: np.ndarray, norms: np.ndarray, errors: np.ndarray
) -> None:
    """row − centre ≈ step·rounded, in integers up to ±127; with that vector's squared length and its error's length."""
    for row in range(len(rows)):
        largest = np.float32(1e-18)
        for column in range(len(centre)):
            size = abs(rows[row, column] - centre[column])
            largest = size if size > largest else largest
        step, inverse = largest / np.float32(127), np.float32(127) / largest
        norm = error = np.float32(0)
        for column in range(len(centre)):
            value = rows[row, column] - centre[column]
            level = np.rint(value * inverse)
            rounded[row, column] = np.int32(level)
            norm += level * level
            error += (value - level * step) * (value - level * step)
        steps[row], norms[row], errors[row] = step, norm * step * step, math.sqrt(error)


@cached_kernel(fastmath=True, error_model="numpy")
def _search(
    rows: np.ndarray,
    words: np.ndarray,
    centre: np.ndarray,
    panels: np.ndarray,
    terms: np.ndarray,
    word_errors: np.ndarray,
    exact: bool,
    scores: np.ndarray,
    minima: np.ndarray,
    nearest: np.ndarray,
    distances: np.ndarray,
) -> None:
    count = nearest.shape[1]
    rounded = np.zeros((BLOCK_ROWS, rows.shape[1]), ROW_TYPE)
    row_terms = np.zeros((BLOCK_ROWS, 2), np.float32)
    measures = np.zeros((3, BLOCK_ROWS), np.float32)
    steps, norms, errors = measures[0], measures[1], measures[2]  # unpacking would lose their contiguous type
    candidates = np.empty(terms.shape[1] + 2, np.uint32)
    worst_error = np.float32(0)
    for error in word_errors:
        worst_error = max(worst_error, error)

    for first in range(0, len(rows), BLOCK_ROWS):
        size = min(BLOCK_ROWS, len(rows) - first)
        _round_rows(rows[first : first + size], centre, rounded, steps, norms, errors)
        for i in range(size):
            levels = np.int32(0)
            for column in range(rounded.shape[1]):
                levels = np.int32(levels + np.int32(rounded[i, column]))
            row_terms[i, 0], row_terms[i, 1] = -2 * steps[i], WORD_OFFSET * levels
            for lane in range(MASK_BITS):
                minima[i, lane] = FAR
        for panel in range(len(panels)):
            for i in range(0, size, TILE_ROWS):
                score_tile(rounded, row_terms, panels, terms, scores, minima, i, panel)

        # A score is the squared rounded distance, less the row's own squared length.
        for i in range(size):
            row = first + i
            likely = FAR  # at least `count` words score this or less, and seldom more
            for lane in range(MASK_BITS):
                enough = count_bits(mask_at_most(minima, i, 0, minima[i, lane])) >= count
                likely = min(likely, minima[i, lane] if enough else FAR)
            for position in range(_collect(scores, i, len(words), likely, candidates)):
                word = candidates[position]
                _insert(nearest, distances, row, word, squared_distance(rows, row, words, word))
            if not exact:
                continue
            reach = math.sqrt(distances[row, count - 1]) + errors[i]
            shift = SLACK * (norms[i] + (reach + worst_error) ** 2) - norms[i]
            for position in range(_collect(scores, i, len(words), (reach + worst_error) ** 2 + shift, candidates)):
                word = candidates[position]
                if likely < scores[i, word] <= (reach + word_errors[word]) ** 2 + shift:
                    _insert(nearest, distances, row, word, squared_distance(rows, row, words, word))


@njit(inline="always")
def _collect(scores: np.ndarray, row: int, words: int, limit: float, found: np.ndarray) -> int:
    """List the words that score at most `limit`, and count them. `found` needs two spare places."""
    count = 0
    limit = min(limit, float(FAR) / 2)  # padding scores FAR
    for start in range(0, words, MASK_BITS):
        mask = mask_at_most(scores, row, start, np.float32(limit))
        end = count + count_bits(mask)
        # Few masks have over two bits. Writing two entries regardless spares a branch that cannot be predicted.
        while True:
            for _ in range(2):
                found[np.uint64(count)] = start + count_bits(~mask & (mask - 1))
                count += 1
                mask &= mask - 1
            if not mask:
                break
        count = end
    return count


@njit(inline="always")
def _insert(nearest: np.ndarray, distances: np.ndarray, row: int, word: int, distance: float) -> None:
    """Put a word into a row's sorted list, if it belongs there."""
    for place in range(nearest.shape[1] - 1, -1, -1):
        if distances[row, place] < distance or (distances[row, place] == distance and nearest[row, place] < word):
            return
        if place + 1 < nearest.shape[1]:
            nearest[row, place + 1], distances[row, place + 1] = nearest[row, place], distances[row, place]
        nearest[row, place], distances[row, place] = word, distance
