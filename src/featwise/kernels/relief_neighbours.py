"""From a block's distances to its neighbours, and from neighbours to Relief's sums.

Rows are sorted by class: class ``c`` is ``bounds[c]:bounds[c + 1]``, and none is empty. A ``choose`` kernel sets bit
``b`` of ``chosen[j]`` if row ``j`` is a neighbour of the block's row ``b``, and replaces ``table[j, b]``, their
distance, by the pair's weight. ``shares[c, b]`` is the weight that a whole set of neighbours divides.
"""

import numpy as np

from featwise.arrays import Array
from featwise.kernels.compile import kernel
from featwise.kernels.lanes import (
    LANES,
    add,
    add_product,
    apart,
    below,
    if_below,
    larger,
    load,
    lowest_bit,
    repeat,
    smaller,
    store,
    subtract,
)

COLUMN_STEP = 2 * LANES
"""The matrices given to :func:`add_differences` have a multiple of this many columns."""

_TIE = 1e-9
_QUEUE = 256


@kernel(inline="always")
def _within(table: Array, j: int, limits: Array) -> int:
    """Return one bit for each of the block's rows that has row ``j`` closer than its limit."""
    mask = 0
    for b in range(0, table.shape[1], LANES):
        mask |= below(load(table, j, b), load(limits, 0, b)) << b
    return mask


@kernel(inline="always")
def _smallest(table: Array, start: int, stop: int, best: Array) -> None:
    """Fill each column of ``best`` with the smallest of that column of ``table[start:stop]``, in rising order."""
    k = len(best)
    for place in range(k):
        for b in range(0, table.shape[1], LANES):
            store(best, place, b, repeat(np.inf))
    for j in range(start, stop):
        for b in range(0, table.shape[1], LANES):
            new = load(table, j, b)
            if below(new, load(best, k - 1, b)):
                for place in range(k):
                    old = load(best, place, b)
                    store(best, place, b, smaller(old, new))
                    new = larger(old, new)


@kernel()
def choose_nearest(table: Array, block: Array, bounds: Array, shares: Array, k: int, chosen: Array) -> None:
    """Choose the ``k`` nearest rows of each class. Rows tied at the last distance share the remaining places."""
    size = len(block)
    best, limits, counts = np.empty((k, size)), np.empty((1, size)), np.empty((2, size))
    for b in range(size):
        table[block[b], b] = np.inf
    for c in range(len(bounds) - 1):
        start, stop = bounds[c], bounds[c + 1]
        _smallest(table, start, stop if stop - start > k else start, best)
        for b in range(size):
            limits[0, b] = (np.rint(best[k - 1, b] / _TIE) + 0.5) * _TIE
            counts[0, b] = counts[1, b] = 0
        for j in range(start, stop):
            chosen[j] = mask = _within(table, j, limits)
            if mask:
                _count_closer_and_tied(table, j, limits, counts)
        for b in range(size):
            closer, tied = counts[0, b], counts[1, b] - counts[0, b]
            counts[0, b] = shares[c, b] / min(k, closer + tied)
            counts[1, b] = counts[0, b] * min(1.0, (k - closer) / tied)
        for j in range(start, stop):
            if chosen[j]:
                for b in range(0, size, LANES):
                    inner = subtract(load(limits, 0, b), repeat(_TIE))
                    store(table, j, b, if_below(load(table, j, b), inner, load(counts, 0, b), load(counts, 1, b)))


@kernel(inline="always")
def _count_closer_and_tied(table: Array, j: int, limits: Array, counts: Array) -> None:
    """Count row ``j`` in ``counts[1]`` where it is within the limit, and in ``counts[0]`` too unless it is tied."""
    for b in range(0, table.shape[1], LANES):
        for line in range(2):
            limit = subtract(load(limits, 0, b), repeat((1 - line) * _TIE))
            store(
                counts,
                line,
                b,
                add(load(counts, line, b), if_below(load(table, j, b), limit, repeat(1.0), repeat(0.0))),
            )


@kernel()
def choose_near(table: Array, block: Array, bounds: Array, shares: Array, chosen: Array) -> None:
    """Choose the rows closer than the mean distance less half its deviation. All misses form one set."""
    size, n = len(block), bounds[-1]
    limits, counts, weights = np.empty((1, size)), np.zeros((len(bounds) - 1, size)), np.empty((1, size))
    _near_limits(table, block, n, limits)
    for c in range(len(counts)):
        for j in range(bounds[c], bounds[c + 1]):
            chosen[j] = _within(table, j, limits)
            for b in range(0, size, LANES):
                near = if_below(load(table, j, b), load(limits, 0, b), repeat(1.0), repeat(0.0))
                store(counts, c, b, add(load(counts, c, b), near))
    misses = np.zeros(size)
    for c in range(len(counts)):
        for b in range(size):
            misses[b] += 0 if bounds[c] <= block[b] < bounds[c + 1] else counts[c, b]
    for c in range(len(counts)):
        for b in range(size):
            weights[0, b] = shares[c, b] / (counts[c, b] if bounds[c] <= block[b] < bounds[c + 1] else misses[b])
        for j in range(bounds[c], bounds[c + 1]):
            for b in range(0, size, LANES):
                store(table, j, b, load(weights, 0, b))


@kernel(inline="always")
def _near_limits(table: Array, block: Array, n: int, limits: Array) -> None:
    """Write each row's limit, and put the row itself out of reach."""
    size = len(block)
    moments = np.zeros((2, size))
    for b in range(size):
        table[block[b], b] = 0
    for j in range(n):
        for b in range(0, size, LANES):
            store(moments, 0, b, add(load(moments, 0, b), load(table, j, b)))
    for b in range(size):
        table[block[b], b] = moments[0, b] = moments[0, b] / (n - 1)
    for j in range(n):
        for b in range(0, size, LANES):
            deviation = subtract(load(table, j, b), load(moments, 0, b))
            store(moments, 1, b, add_product(load(moments, 1, b), deviation, deviation))
    for b in range(size):
        # A distance that equals the limit but for rounding is not closer.
        limits[0, b] = moments[0, b] - np.sqrt(moments[1, b] / (n - 1)) / 2 - _TIE / 2
        table[block[b], b] = np.inf


@kernel()
def add_differences(
    numbers: Array, codes: Array, gaps: Array, block: Array, table: Array, chosen: Array, sums: Array, uses: Array
) -> None:
    """Add the chosen pairs' weighted differences to ``sums[0]``: the numeric columns, then the nominal ones.

    ``gaps[0]`` is each nominal column's difference where a code is missing. A pair's weight is also added to both
    its rows in ``uses``, unless that is empty. Pairs are queued, so that their rows stay cached across the columns.
    """
    pairs, weights = np.empty((_QUEUE + len(block), 2), np.int64), np.empty(_QUEUE + len(block))
    count = 0
    for j in range(len(chosen)):
        mask = chosen[j]
        while mask:
            b = lowest_bit(mask)
            mask &= mask - 1
            pairs[count, 0], pairs[count, 1], weights[count] = block[b], j, table[j, b]
            count += 1
        if count >= _QUEUE or j == len(chosen) - 1:
            _add_numeric(numbers, pairs, weights, count, sums)
            _add_nominal(codes, gaps, pairs, weights, count, sums, numbers.shape[1])
            for pair in range(count if len(uses) else 0):
                uses[pairs[pair, 0]] += weights[pair]
                uses[pairs[pair, 1]] += weights[pair]
            count = 0


@kernel(inline="always")
def _add_numeric(numbers: Array, pairs: Array, weights: Array, count: int, sums: Array) -> None:
    for f in range(0, numbers.shape[1], COLUMN_STEP):
        left = right = repeat(0.0)
        for pair in range(count):
            i, j, weight = pairs[pair, 0], pairs[pair, 1], repeat(weights[pair])
            left = add_product(left, weight, apart(load(numbers, i, f), load(numbers, j, f)))
            right = add_product(right, weight, apart(load(numbers, i, f + LANES), load(numbers, j, f + LANES)))
        store(sums, 0, f, add(load(sums, 0, f), left))
        store(sums, 0, f + LANES, add(load(sums, 0, f + LANES), right))


@kernel(inline="always")
def _add_nominal(codes: Array, gaps: Array, pairs: Array, weights: Array, count: int, sums: Array, at: int) -> None:
    for f in range(0, codes.shape[1], LANES):
        total, gap = repeat(0.0), load(gaps, 0, f)
        for pair in range(count):
            a, b = load(codes, pairs[pair, 0], f), load(codes, pairs[pair, 1], f)
            difference = if_below(smaller(a, b), repeat(0.0), gap, smaller(apart(a, b), repeat(1.0)))
            total = add_product(total, repeat(weights[pair]), difference)
        store(sums, 0, at + f, add(load(sums, 0, at + f), total))
