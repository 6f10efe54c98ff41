"""Exact nearest words, from an 8-bit product of sketches that rules out all but a few of them.

Rounding moves a row's sketch by e and a word's by f. A word whose sketch is farther from the row's than the k-th best
true distance, by more than e + f, cannot be among the k nearest. Short sketches rule out most words in this way, and
whole ones nearly all the rest.
"""

import math
from typing import NamedTuple

import numpy as np

from jsrda.encoding.clips import CHUNK_ROWS
from jsrda.encoding.distances import AT_ONCE, measure
from jsrda.encoding.scores import (
    MASK_BITS,
    PER_LANE,
    TILE_ROWS,
    TILE_WORDS,
    WORD_OFFSET,
    WORD_TYPE,
    count_bits,
    kth_least,
    mask_at_most,
    multiply_some,
    score_tile,
)
from jsrda.encoding.sketches import SLACK, Sketches, Space, sketched
from jsrda.kernels import cached_kernel, njit
from jsrda.lanes import aligned, round_up

MAX_NEIGHBOURS = MASK_BITS
BLOCK_ROWS = 4 * TILE_ROWS
FAR = np.float32(1e38)
_NO_WORD = int(FAR.view(np.int32)) << 32


class WordIndex(NamedTuple):
    words: np.ndarray  # (words, padded d)
    space: Space
    panels: np.ndarray  # the words' sketches, in the order that `score_tile` reads them
    terms: np.ndarray  # (2, padded words): −2 times each sketch's step, and its squared length
    error: float  # how far rounding moved any of them, at most
    whole: Sketches  # with WORD_OFFSET added to their levels


def index_words(words: np.ndarray, space: Space) -> WordIndex:
    """Prepare `padded` words for searching."""
    count, slots, (short, whole) = len(words), round_up(len(words), MASK_BITS), sketched(space, words)
    terms = aligned(np.empty, (2, slots))
    terms[0], terms[1] = 0, FAR
    terms[:, :count] = -2 * short.steps[:count], short.norms[:count]
    steps = round_up(space.width, PER_LANE) // PER_LANE
    levels = _shifted(short.levels[:count, : steps * PER_LANE], slots)
    panels = aligned(np.empty, (slots // TILE_WORDS, steps, TILE_WORDS * PER_LANE), WORD_TYPE)
    panels.view(np.int32)[:] = levels.view(np.int32).reshape(-1, TILE_WORDS, steps).transpose(0, 2, 1)
    whole = whole._replace(levels=_shifted(whole.levels[:count], count))
    return WordIndex(words, space, panels, terms, float(short.errors.max()), whole)


def _shifted(levels: np.ndarray, slots: int) -> np.ndarray:
    shifted = aligned(np.zeros, (slots, levels.shape[1]), WORD_TYPE)
    shifted[: len(levels)] = levels
    shifted += WORD_OFFSET  # which also undoes the wrapping of negative levels
    return shifted


def nearest_words(
    index: WordIndex,
    rows: np.ndarray,
    count: int,
    exact: bool = True,
    sketches: tuple[Sketches, Sketches] | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The numbers and squared distances, each (n, count), of the words nearest to `padded` rows, nearest first.

    Of equally near words the first wins. Without `exact`, the sketches alone choose the words. Indexes in one space
    can share the rows' `sketches`.
    """
    if rows.shape[1] != index.words.shape[1] or not 0 < count <= min(MAX_NEIGHBOURS, len(index.words)):
        raise ValueError(f"cannot find {count} of {index.words.shape} words for {rows.shape} rows")
    if sketches is None and len(rows) > CHUNK_ROWS:  # so that their sketches take little memory
        found = (
            nearest_words(index, rows[at : at + CHUNK_ROWS], count, exact) for at in range(0, len(rows), CHUNK_ROWS)
        )
        nearest, distances = map(np.concatenate, zip(*found, strict=True))
        return nearest, distances
    sketches = sketches or sketched(index.space, rows)
    nearest = np.empty((len(rows), count), np.int32)
    distances = np.empty((len(rows), count), np.float32)
    scores = aligned(np.empty, (BLOCK_ROWS, index.terms.shape[1] + 16))  # + 16: rows fall in different cache sets
    minima = aligned(np.empty, (BLOCK_ROWS, MASK_BITS))
    # Short sketches rank less well, so more of their best are measured before the rest is ruled out.
    measured = count if index.space.axes is None else min(count + count // 2, MASK_BITS)
    _search(rows, *sketches, index.words, *index[2:], exact, measured, scores, minima, nearest, distances)
    return nearest, distances


@cached_kernel(fastmath=True, error_model="numpy")
def _search(
    rows: np.ndarray,
    short: Sketches,
    whole: Sketches,
    words: np.ndarray,
    panels: np.ndarray,
    terms: np.ndarray,
    word_error: float,
    whole_words: Sketches,
    exact: bool,
    measured: int,
    scores: np.ndarray,
    minima: np.ndarray,
    nearest: np.ndarray,
    distances: np.ndarray,
) -> None:
    count = nearest.shape[1]
    candidates = np.empty(terms.shape[1] + 2, np.uint32)
    lengths = np.empty(terms.shape[1] + AT_ONCE, np.float32)
    best = np.empty(count, np.int64)

    for first in range(0, len(rows), len(scores)):
        size = min(len(scores), len(rows) - first)
        minima[:] = FAR
        levels, steps, offsets = short.levels[first:], short.steps[first:], short.offsets[first:]
        for panel in range(len(panels)):
            for i in range(0, size, TILE_ROWS):
                score_tile(levels, steps, offsets, panels, terms, scores, minima, i, panel)

        # A score is the sketches' squared distance, less the squared length of the row's.
        for i in range(size):
            row = first + i
            kth_least(minima, i, measured, lengths)
            found = _collect(scores, i, len(words), lengths[0], candidates)  # seldom many more than `measured`
            for place in range(count):
                best[place] = _NO_WORD
            _offer(rows, row, words, candidates, found, lengths, best)
            if exact:
                for position in range(found):
                    scores[i, candidates[position]] = FAR
                reach = math.sqrt(_distance_of(best[count - 1]))
                limit = _highest_score(reach + short.errors[row] + word_error, short.norms[row])
                found = _collect(scores, i, len(words), limit, candidates)
                found = _sift(whole, row, whole_words, reach, candidates, found, lengths)
                _offer(rows, row, words, candidates, found, lengths, best)
            for place in range(count):
                nearest[row, place], distances[row, place] = best[place] & 0xFFFFFFFF, _distance_of(best[place])


@njit(inline="always")
def _highest_score(distance: float, norm: float) -> float:
    """That of a word whose sketch is so far from a row's, which has this squared length."""
    return (1 + SLACK) * distance * distance - (1 - SLACK) * norm


@njit(inline="always")
def _sift(
    rows: Sketches, row: int, words: Sketches, reach: float, candidates: np.ndarray, count: int, spare: np.ndarray
) -> int:
    """Keep those of the first `count` candidates that may lie within reach, and count them."""
    for first in range(0, count, AT_ONCE):
        multiply_some(rows.levels, row, words.levels, candidates, first, count - 1, spare)
    scale, offset, norm, kept = -2 * rows.steps[row], rows.offsets[row], rows.norms[row], 0
    reach += rows.errors[row]
    for position in range(count):
        candidates[np.uint64(kept)] = word = candidates[position]
        score = (spare[position] - offset) * scale * words.steps[word] + words.norms[word]
        kept += score <= _highest_score(reach + words.errors[word], norm)
    return kept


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
def _offer(
    rows: np.ndarray, row: int, words: np.ndarray, offered: np.ndarray, count: int, spare: np.ndarray, best: np.ndarray
) -> None:
    """Sort the first `count` offered words into a row's best. An entry has a distance's bits above a word's number."""
    measure(rows, row, words, offered, 0, count, spare)
    for position in range(count):
        entry = np.int64(np.float32(spare[position]).view(np.int32)) << 32 | np.int64(offered[position])
        if entry < best[len(best) - 1]:
            for place in range(len(best)):
                best[place], entry = min(best[place], entry), max(best[place], entry)


@njit(inline="always")
def _distance_of(entry: int) -> np.float32:
    return np.int32(entry >> 32).view(np.float32)
