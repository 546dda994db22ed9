"""From a block's distances to its neighbours.

Rows are sorted by class: class ``c`` is ``bounds[c]:bounds[c + 1]``, and none is empty. A ``choose`` kernel sets bit
``b`` of ``chosen[j]`` if row ``j`` is a neighbour of the block's row ``b``, and replaces ``table[j, b]``, their
distance, by the pair's weight. ``votes[b]`` is how much the block's row counts.

Each distance may be off by ``error``. The kernel returns one bit for each of the block's rows whose neighbours that
leaves in doubt.
"""

import numpy as np

from featwise.arrays import Array
from featwise.kernels import simd
from featwise.kernels.compile import kernel

_TIE = 1e-9


@kernel(inline="always")
def _smallest(table: Array, start: int, stop: int, best: Array) -> None:
    """Sink each row of ``table[start:stop]`` into ``best``, which holds each column's smallest in rising order."""
    k = len(best)
    for j in range(start, stop):
        for b in range(0, table.shape[1], simd.WIDTH):
            new = simd.load(table, j, b)
            if simd.less_mask(new, simd.load(best, k - 1, b)):
                for place in range(k):
                    old = simd.load(best, place, b)
                    simd.store(best, place, b, simd.minimum(old, new))
                    new = simd.maximum(old, new)


@kernel()
def choose_nearest(
    table: Array, block: Array, bounds: Array, votes: Array, priors: Array, k: int, error: float, chosen: Array
) -> int:
    """Choose the ``k`` nearest rows of each class. Rows tied at the last distance share the remaining places."""
    size, doubtful = len(block), 0
    best, limits, counts = np.empty((k, size)), np.empty((1, size)), np.empty((2, size))
    others = np.zeros(size)
    for b in range(size):
        table[block[b], b] = np.inf
        for c in range(len(priors)):
            others[b] += 0.0 if bounds[c] <= block[b] < bounds[c + 1] else priors[c]
    for c in range(len(priors)):
        start, stop = bounds[c], bounds[c + 1]
        best.fill(np.inf)
        _smallest(table, start, stop if stop - start > k else start, best)
        for b in range(size):
            limits[0, b] = (np.rint(best[k - 1, b] / _TIE) + 0.5) * _TIE + 2 * error
            counts[0, b] = counts[1, b] = 0
        for j in range(start, stop):
            mask = 0
            for b in range(0, size, simd.WIDTH):
                mask |= simd.less_mask(simd.load(table, j, b), simd.load(limits, 0, b)) << b
            chosen[j] = mask
            while mask:
                b, mask = simd.trailing_zeros(mask), mask & (mask - 1)
                counts[np.intp(table[j, b] >= limits[0, b] - _TIE), b] += 1
        for b in range(size):  # The counts of closer and of tied rows become the weight of each.
            closer, tied = counts[0, b], counts[1, b]
            doubtful |= (error > 0 and closer + tied > k) << b
            share = -1.0 if start <= block[b] < stop else priors[c] / others[b]
            counts[0, b] = votes[b] * share / min(k, closer + tied)
            counts[1, b] = counts[0, b] * min(1.0, (k - closer) / tied)
        for j in range(start, stop):
            mask = chosen[j]
            while mask:
                b, mask = simd.trailing_zeros(mask), mask & (mask - 1)
                table[j, b] = counts[np.intp(table[j, b] >= limits[0, b] - _TIE), b]
    return doubtful


@kernel(inline="always")
def _near_limits(table: Array, block: Array, n: int, limits: Array) -> None:
    """Write each row's mean distance less half the deviation, and put the row itself out of reach."""
    size = len(block)
    means, squares = np.zeros((1, size)), np.zeros((1, size))
    for b in range(size):
        table[block[b], b] = 0
    for j in range(n):
        for b in range(0, size, simd.WIDTH):
            simd.add_to(means, 0, b, 1.0, simd.load(table, j, b))
    for b in range(size):
        table[block[b], b] = means[0, b] = means[0, b] / (n - 1)
    for j in range(n):
        for b in range(0, size, simd.WIDTH):
            deviation = simd.subtract(simd.load(table, j, b), simd.load(means, 0, b))
            simd.store(squares, 0, b, simd.add_product(simd.load(squares, 0, b), deviation, deviation))
    for b in range(size):
        # A distance that equals the limit but for rounding is not closer.
        limits[0, b] = means[0, b] - np.sqrt(squares[0, b] / (n - 1)) / 2 - _TIE / 2
        table[block[b], b] = np.inf


@kernel()
def choose_near(table: Array, block: Array, bounds: Array, votes: Array, error: float, chosen: Array) -> int:
    """Choose the rows closer than the mean distance less half its deviation. All misses form one set."""
    size, doubtful = len(block), 0
    limits, weights = np.zeros((1, size)), np.zeros((len(bounds) - 1, size))
    _near_limits(table, block, bounds[-1], limits)
    margin = simd.broadcast(
        2.5 * error
    )  # A distance and the mean are each off by the error at most, and so is the deviation.
    for c in range(len(weights)):
        for j in range(bounds[c], bounds[c + 1]):
            mask = 0
            for b in range(0, size, simd.WIDTH):
                distance, limit = simd.load(table, j, b), simd.load(limits, 0, b)
                mask |= simd.less_mask(distance, limit) << b
                simd.add_to(
                    weights, c, b, 1.0, simd.where_less(distance, limit, simd.broadcast(1.0), simd.broadcast(0.0))
                )
                doubtful |= (
                    simd.less_mask(distance, simd.add(limit, margin))
                    ^ simd.less_mask(distance, simd.subtract(limit, margin))
                ) << b
            chosen[j] = mask
    for b in range(size):  # The count of each class's neighbours becomes the weight of each.
        own, misses = 0, 0.0
        for c in range(len(weights)):
            if bounds[c] <= block[b] < bounds[c + 1]:
                own = c
            else:
                misses += weights[c, b]
        for c in range(len(weights)):
            weights[c, b] = -votes[b] / max(1.0, weights[c, b]) if c == own else votes[b] / max(1.0, misses)
    for c in range(len(weights)):
        for j in range(bounds[c], bounds[c + 1]):
            for b in range(0, size, simd.WIDTH):
                simd.store(table, j, b, simd.load(weights, c, b))
    return doubtful
