"""Growing classification trees on ranks, only to learn what each column contributes.

A node never sorts: its rows are chained by rank, and a two-level bit set leads from one occupied rank to the next.
"""

from typing import Any

import numpy as np

from featwise.arrays import Array
from featwise.kernels.compile import kernel
from featwise.kernels.simd import lowest_bit

MAX_RANKS = 64 * 64


def dense_ranks(matrix: Array) -> Array:
    """Return columns × rows of each value's place among its column's distinct values, with missing ones last.

    A column with more than ``MAX_RANKS`` distinct values has neighbouring ones merged, evenly.
    """
    ranks = np.empty(matrix.shape[::-1], np.uint16)
    for start in range(0, len(ranks), 64):
        columns = np.array(matrix[:, start : start + 64].T, np.float64, order="C")
        columns[np.isnan(columns)] = np.inf  # NumPy's vectorised sort gives up on NaN.
        _number(columns, np.argsort(columns, axis=1), ranks[start : start + 64])
    return ranks


@kernel()
def _number(columns: Array, order: Array, ranks: Array) -> None:
    places = np.zeros(columns.shape[1], np.intp)
    for j in range(len(columns)):
        for i in range(1, len(places)):
            places[i] = places[i - 1] + (columns[j, order[j, i]] != columns[j, order[j, i - 1]])
        shrink = min(1.0, MAX_RANKS / (places[-1] + 1))
        for i in range(len(places)):
            ranks[j, order[j, i]] = int(places[i] * shrink)


@kernel()
def grow(
    ranks: Array, y: Array, weights: Array, n_classes: int, tries: int, max_depth: int, seed: int
) -> tuple[Array, Array, Array]:
    """Grow a tree on the rows that have weight. Return each split's column, its fall in Gini impurity and its parent.

    A node tries ``tries`` random columns that vary in it, or every column in order. Parents precede their children.
    """
    width, n = ranks.shape
    rows, size = np.empty(n, np.uint32), 0
    for i in range(n):
        rows[size] = i
        size += weights[i] > 0
    columns, gains, parents = np.empty(size, np.intp), np.empty(size), np.empty(size, np.intp)
    pending = np.empty((size + 1, 4), np.intp)
    pending[0, 0], pending[0, 1], pending[0, 2], pending[0, 3] = 0, size, 0, -1
    heads, links, words = np.zeros(MAX_RANKS, np.uint32), np.empty(n + 1, np.uint32), np.zeros(64, np.int64)
    totals, left, order = np.empty(n_classes), np.empty(n_classes), np.arange(width)
    state, top, count = np.uint64(seed), 1, 0
    while top:
        top -= 1
        start, stop, depth, parent = pending[top, 0], pending[top, 1], pending[top, 2], pending[top, 3]
        totals[:] = 0
        mixed = False
        for i in rows[start:stop]:
            totals[y[i]] += weights[i]
            mixed |= y[i] != y[rows[start]]
        if not mixed:
            continue
        best, column, cut, tried = -1.0, -1, 0, 0
        for place in range(width):
            if tries < width:
                state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
                other = place + np.intp((state >> np.uint64(32)) * np.uint64(width - place) >> np.uint64(32))
                order[place], order[other] = order[other], order[place]
            gain, at = _best_cut(ranks[order[place]], rows[start:stop], y, weights, totals, left, heads, links, words)
            if at >= 0 and gain > best + 1e-12 * abs(best):
                best, column, cut = gain, order[place], at
            tried += at >= 0
            if tried == tries:
                break
        if column < 0:
            continue
        middle = start
        for i in range(start, stop):
            row = rows[i]
            rows[i], rows[middle] = rows[middle], row
            middle += ranks[column, row] <= cut
        columns[count], gains[count], parents[count] = column, best, parent
        if depth + 1 < max_depth:
            for first, last in ((start, middle), (middle, stop)):
                pending[top, 0], pending[top, 1], pending[top, 2], pending[top, 3] = first, last, depth + 1, count
                top += 1
        count += 1
    return columns[:count], gains[:count], parents[:count]


@kernel(inline="always")
def _best_cut(
    ranks: Array,
    rows: Array,
    y: Array,
    weights: Array,
    totals: Array,
    left: Array,
    heads: Array,
    links: Array,
    words: Array,
) -> tuple[float, int]:
    """Return the largest fall in weighted impurity and the last rank on its left, or -1 if the column is constant."""
    used = 0
    for row in rows:
        rank: Any = np.intp(ranks[row])
        links[row + 1], heads[rank] = heads[rank], row + 1  # Rows count from 1, so that 0 ends a chain.
        words[rank >> 6] |= 1 << (rank & 63)
        used |= 1 << (rank >> 6)
    total = squares = 0.0
    for c in range(len(totals)):
        total += totals[c]
        squares += totals[c] * totals[c]
        left[c] = 0
    weight, left_squares, right_squares, best, cut, previous = 0.0, 0.0, squares, -1.0, -1, -1
    while used:
        word = lowest_bit(used)
        used &= used - 1
        bits, words[word] = words[word], 0
        while bits:
            rank = word * 64 + lowest_bit(bits)
            bits &= bits - 1
            rest = total - weight
            purity = left_squares * rest + right_squares * weight
            if purity > best * weight * rest and previous >= 0 and rest > 1e-9 * total:
                best, cut = purity / (weight * rest), previous
            link, heads[rank], previous = heads[rank], 0, rank
            while link:
                c, w = y[link - 1], weights[link - 1]
                left_squares += w * (2 * left[c] + w)
                right_squares -= w * (2 * (totals[c] - left[c]) - w)
                left[c] += w
                weight += w
                link = links[link]
    return max(best - squares / total, 0.0), cut
