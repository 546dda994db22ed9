"""From chosen pairs of rows and their weights to Relief's sums."""

import numpy as np

from featwise.arrays import Array
from featwise.kernels.compile import kernel
from featwise.kernels.lanes import (
    LANES,
    add_product,
    add_to,
    differing,
    either,
    floats,
    if_below,
    larger,
    load,
    lowest_bit,
    repeat,
    smaller,
)

_QUEUE = 512


@kernel()
def add_differences(
    numbers: Array, codes: Array, gaps: Array, block: Array, table: Array, chosen: Array, sums: Array, uses: Array
) -> None:
    """Add the chosen pairs, weighted, to ``sums[0]``: ``max(a, b)`` of the numbers, then differences of the codes.

    A pair's weight is also added to both its rows in ``uses``, which is what it takes to turn maxima into differences.
    ``gaps[0]`` is each nominal column's difference where a code is missing. Both matrices have a multiple of eight
    columns. Pairs are queued, so that the sums stay in registers while their rows stay in the cache.
    """
    pairs, weights = np.empty((_QUEUE + len(block), 2), np.int64), np.empty(_QUEUE + len(block))
    count = 0
    for j in range(len(chosen)):
        mask = chosen[j]
        while mask:
            b, mask = lowest_bit(mask), mask & (mask - 1)
            pairs[count, 0], pairs[count, 1], weights[count] = block[b], j, table[j, b]
            count += 1
        if count >= _QUEUE or j == len(chosen) - 1:
            _add_numeric(numbers, pairs, weights, count, sums)
            _add_nominal(codes, gaps, pairs, weights, count, sums, numbers.shape[1])
            for pair in range(count):
                uses[pairs[pair, 0]] += weights[pair]
                uses[pairs[pair, 1]] += weights[pair]
            count = 0


@kernel(inline="always")
def _add_numeric(numbers: Array, pairs: Array, weights: Array, count: int, sums: Array) -> None:
    wide = numbers.shape[1] // (4 * LANES) * (4 * LANES)
    for f in range(0, wide, 4 * LANES):
        s0 = s1 = s2 = s3 = repeat(0.0)
        for pair in range(count):
            i, j, weight = pairs[pair, 0], pairs[pair, 1], repeat(weights[pair])
            s0 = add_product(s0, weight, larger(load(numbers, i, f), load(numbers, j, f)))
            s1 = add_product(s1, weight, larger(load(numbers, i, f + 8), load(numbers, j, f + 8)))
            s2 = add_product(s2, weight, larger(load(numbers, i, f + 16), load(numbers, j, f + 16)))
            s3 = add_product(s3, weight, larger(load(numbers, i, f + 24), load(numbers, j, f + 24)))
        add_to(sums, 0, f, 1.0, s0)
        add_to(sums, 0, f + 8, 1.0, s1)
        add_to(sums, 0, f + 16, 1.0, s2)
        add_to(sums, 0, f + 24, 1.0, s3)
    for f in range(wide, numbers.shape[1], LANES):
        total = repeat(0.0)
        for pair in range(count):
            highest = larger(load(numbers, pairs[pair, 0], f), load(numbers, pairs[pair, 1], f))
            total = add_product(total, repeat(weights[pair]), highest)
        add_to(sums, 0, f, 1.0, total)


@kernel(inline="always")
def _add_nominal(codes: Array, gaps: Array, pairs: Array, weights: Array, count: int, sums: Array, at: int) -> None:
    for f in range(0, codes.shape[1], LANES):
        total, gap = repeat(0.0), load(gaps, 0, f)
        for pair in range(count):
            a, b = load(codes, pairs[pair, 0], f), load(codes, pairs[pair, 1], f)
            unequal = floats(smaller(differing(a, b), repeat(np.int32(1))))
            difference = if_below(either(a, b), repeat(np.int32(0)), gap, unequal)
            total = add_product(total, repeat(weights[pair]), difference)
        add_to(sums, 0, at + f, 1.0, total)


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
            table[j, b] = (mine >> b & 1) * weights[np.uint64(y[j]), row] + (theirs >> b & 1) * weights[
                np.uint64(y[row]), j
            ]
