"""From chosen pairs of rows and their weights to Relief's sums."""

import numpy as np

from featwise.arrays import Array
from featwise.kernels import simd
from featwise.kernels.compile import kernel

_BITS = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(float)
"""Each byte's bits as a vector."""
WIDE = 4 * simd.WIDTH
"""Columns whose sums are held in registers together."""
_QUEUE = 512
"""Pairs added in one go, so that the sums stay in registers while the pairs' rows stay in the cache."""


@kernel()
def list_pairs(
    block: Array, table: Array, chosen: Array, first: int, twins: bool, pairs: Array, weights: Array, uses: Array
) -> tuple[int, int]:
    """List the chosen pairs and their weights from row ``first`` on, and add each weight to both rows in ``uses``.

    With ``twins``, each two pairs share their second row; one of weight 0 fills up where needed.
    Return how many were listed, and the row at which to go on, if ``pairs`` filled up before the end.
    """
    count, j = 0, first
    while j < len(chosen) and count + len(block) <= len(weights):
        mask = chosen[j]
        while mask:
            b, mask = simd.trailing_zeros(mask), mask & (mask - 1)
            pairs[count, 0], pairs[count, 1], weights[count] = block[b], j, table[j, b]
            uses[block[b]] += table[j, b]
            uses[j] += table[j, b]
            count += 1
        if twins and count & 1:
            pairs[count, 0], pairs[count, 1], weights[count] = j, j, 0.0
            count += 1
        j += 1
    return count, j


@kernel(inline="always")
def _add_wide(numbers: Array, pairs: Array, weights: Array, group: int, f: int, sums: Array) -> None:
    """Add the ``WIDE`` columns from ``f`` on. Each ``group`` pairs share a row, loaded once: loads limit the speed."""
    s0 = s1 = s2 = s3 = simd.broadcast(0.0)
    for index in range(len(weights) // group):
        j = pairs[np.uint64(index * group), 1]  # Unsigned, so that Numba adds no test for a negative index.
        t0, t1 = simd.load(numbers, j, f), simd.load(numbers, j, f + 8)
        t2, t3 = simd.load(numbers, j, f + 16), simd.load(numbers, j, f + 24)
        for step in range(group):
            pair = np.uint64(index * group + step)
            i, weight = pairs[pair, 0], simd.broadcast(weights[pair])
            s0 = simd.add_product(s0, weight, simd.maximum(simd.load(numbers, i, f), t0))
            s1 = simd.add_product(s1, weight, simd.maximum(simd.load(numbers, i, f + 8), t1))
            s2 = simd.add_product(s2, weight, simd.maximum(simd.load(numbers, i, f + 16), t2))
            s3 = simd.add_product(s3, weight, simd.maximum(simd.load(numbers, i, f + 24), t3))
    simd.add_to(sums, 0, f, 1.0, s0)
    simd.add_to(sums, 0, f + 8, 1.0, s1)
    simd.add_to(sums, 0, f + 16, 1.0, s2)
    simd.add_to(sums, 0, f + 24, 1.0, s3)


@kernel()
def add_maxima(numbers: Array, pairs: Array, weights: Array, twins: bool, sums: Array) -> None:
    """Add each pair's weighted ``max(a, b)`` to ``sums[0]``. The number of columns is a multiple of eight."""
    wide = numbers.shape[1] // WIDE * WIDE
    for start in range(0, len(weights), _QUEUE):
        queue, shares = pairs[start : start + _QUEUE], weights[start : start + _QUEUE]
        for f in range(0, wide, WIDE):
            if twins:  # Two calls, so that each is compiled for its own constant.
                _add_wide(numbers, queue, shares, 2, f, sums)
            else:
                _add_wide(numbers, queue, shares, 1, f, sums)
        for f in range(wide, numbers.shape[1], simd.WIDTH):
            total = simd.broadcast(0.0)
            for pair in range(len(shares)):
                highest = simd.maximum(simd.load(numbers, queue[pair, 0], f), simd.load(numbers, queue[pair, 1], f))
                total = simd.add_product(total, simd.broadcast(shares[pair]), highest)
            simd.add_to(sums, 0, f, 1.0, total)


@kernel()
def add_mismatches(
    planes: Array, columns: Array, bounds: Array, gaps: Array, pairs: Array, weights: Array, sums: Array
) -> None:
    """Add each pair's weighted nominal differences to ``sums[word, bit]``. The layout is that of ``pack_planes``."""
    masks = np.empty((2, _QUEUE), np.int64)
    for start in range(0, len(weights), _QUEUE):
        queue, shares = pairs[start : start + _QUEUE], weights[start : start + _QUEUE]
        for word in range(len(gaps)):
            first, sign = np.uint64(bounds[word]), np.uint64(bounds[word + 1] - 1)
            for pair in range(len(queue)):
                i, j, unequal = np.uint64(queue[pair, 0]), np.uint64(queue[pair, 1]), 0
                for plane in range(first, sign):
                    unequal |= planes[i, plane] ^ planes[j, plane]
                masks[1, pair] = missing = planes[i, sign] | planes[j, sign]
                masks[0, pair] = unequal & ~missing
            for kind in range(2 if gaps[word] else 1):
                for f in range(0, columns[word + 1] - columns[word], 4 * simd.WIDTH):
                    s0 = s1 = s2 = s3 = simd.broadcast(0.0)
                    for pair in range(len(queue)):
                        bits, weight = masks[kind, pair] >> f, simd.broadcast(shares[pair])
                        s0 = simd.add_product(s0, weight, simd.load(_BITS, bits & 255, 0))
                        s1 = simd.add_product(s1, weight, simd.load(_BITS, bits >> 8 & 255, 0))
                        s2 = simd.add_product(s2, weight, simd.load(_BITS, bits >> 16 & 255, 0))
                        s3 = simd.add_product(s3, weight, simd.load(_BITS, bits >> 24 & 255, 0))
                    difference = gaps[word] if kind else 1.0
                    simd.add_to(sums, word, f, difference, s0)
                    simd.add_to(sums, word, f + 8, difference, s1)
                    simd.add_to(sums, word, f + 16, difference, s2)
                    simd.add_to(sums, word, f + 24, difference, s3)


@kernel()
def merge_pairs(masks: Array, weights: Array, y: Array, index: int, table: Array, chosen: Array) -> None:
    """Choose the pairs of block ``index`` with later rows, each weighted for both its directions.

    ``masks[a]`` holds what block ``a`` chose. Row ``i`` gives a neighbour of class ``c`` the weight ``weights[c, i]``.
    """
    size = table.shape[1]
    start = index * size
    for j in range(start):
        chosen[j] = 0
    for j in range(start, len(chosen)):
        mine, theirs = masks[index, j], 0
        if j >= start + size:
            their_masks, lane = masks[j // size, start : start + size], j % size
            for b in range(size):
                theirs |= (their_masks[b] >> lane & 1) << b
        chosen[j] = mine | theirs
        for b in range(min(size, len(chosen) - start)):
            row = np.uint64(start + b)
            forth = (mine >> b & 1) * weights[np.uint64(y[j]), row]
            table[j, b] = forth + (theirs >> b & 1) * weights[np.uint64(y[row]), j]
