"""Nearest neighbours under many subsets of the columns that differ little from one base subset.

Eight test rows, one per lane, are measured against every training row. Their distances under the base are summed
once; a subset then costs one pass for each column in which it differs.
"""

import numpy as np

from featwise.arrays import Array
from featwise.kernels.compile import kernel
from featwise.kernels.lanes import LANES, add_product, below, larger, load, lowest_bit, repeat, smaller, store, subtract


def subset_neighbours(
    train: Array, test: Array, masks: Array, base: Array, k: int, steps: float
) -> tuple[Array, Array]:
    """Return, as subsets × test rows × ``k``, the nearest training rows and the squared distances to them.

    ``train`` and ``test`` are C-ordered columns × rows. Each row of ``masks`` is a subset, not empty, and ``base``
    is one too. Distances are compared in whole ``1 / steps``, or as they are if that is 0; ties go to the earlier row.
    """
    afresh = (masks != base).sum(axis=1) >= masks.sum(axis=1)
    afresh |= (masks == base).all(axis=1)
    subsets, columns = np.nonzero(masks != (base & ~afresh[:, None]))
    changes = np.stack([columns, np.where(masks[subsets, columns], 1, -1)])
    starts = np.searchsorted(subsets, np.arange(len(masks) + 1))
    shape = len(masks), test.shape[1], k
    rows, distances = np.zeros(shape, np.intp), np.full(shape, np.inf)
    shared = np.flatnonzero(base & ~afresh.all())
    _search(train, test, shared, afresh, starts, changes, steps, rows, distances)
    return rows, distances


@kernel()
def _search(
    train: Array,
    test: Array,
    base: Array,
    afresh: Array,
    starts: Array,
    changes: Array,
    steps: float,
    rows: Array,
    distances: Array,
) -> None:
    n, n_test, k = train.shape[1], test.shape[1], rows.shape[2]
    run = min(32, max(1, n // (4 * k)))
    zeros, shared, partial = np.zeros((n, LANES)), np.empty((n, LANES)), np.empty((n, LANES))
    lows, bounds, scratch = np.empty(((n + run - 1) // run, LANES)), np.empty((k, LANES)), np.empty((3, LANES))
    for first in range(0, n_test, LANES):
        under_base = zeros
        for column in base:
            _take_lanes(test, column, first, scratch)
            _accumulate(under_base, train, column, scratch, 1.0, shared)
            under_base = shared
        for m in range(len(afresh)):
            sums, last = zeros if afresh[m] else under_base, starts[m + 1] - 1
            for change in range(starts[m], last):
                _take_lanes(test, changes[0, change], first, scratch)
                _accumulate(sums, train, changes[0, change], scratch, float(changes[1, change]), partial)
                sums = partial
            column, sign = changes[0, last], float(changes[1, last])
            _take_lanes(test, column, first, scratch)
            _bound(sums, train, column, scratch, sign, run, lows, bounds)
            for lane in range(LANES):
                bound = bounds[k - 1, lane]
                room = abs(bound) * 1e-15 + (2 / steps if steps else 1e-300)
                scratch[1, lane] = bound + room if first + lane < n_test else -np.inf
            _collect(sums, train, column, scratch, sign, run, lows, steps, rows[m, first:], distances[m, first:])


@kernel(inline="always")
def _take_lanes(test: Array, column: int, first: int, scratch: Array) -> None:
    for lane in range(LANES):
        scratch[0, lane] = test[column, min(first + lane, test.shape[1] - 1)]


@kernel()
def _accumulate(sums: Array, train: Array, column: int, scratch: Array, sign: float, out: Array) -> None:
    """Store ``sums`` plus or minus one column's squared differences to the test values in ``scratch[0]``."""
    own, signed = load(scratch, 0, 0), add_product(repeat(0.0), load(scratch, 0, 0), repeat(sign))
    for t in range(train.shape[1]):
        value = train[column, t]
        gap, signed_gap = subtract(own, repeat(value)), subtract(signed, repeat(sign * value))
        store(out, t, 0, add_product(load(sums, t, 0), gap, signed_gap))


@kernel()
def _bound(
    sums: Array, train: Array, column: int, scratch: Array, sign: float, run: int, lows: Array, bounds: Array
) -> None:
    """Store the least distance in each run of rows, and the least of those in order: they bound the neighbours'."""
    own, n = load(scratch, 0, 0), train.shape[1]
    for place in range(len(bounds)):
        store(bounds, place, 0, repeat(np.inf))
    for r in range(len(lows)):
        low = repeat(np.inf)
        for t in range(np.uint64(r * run), np.uint64(min(r * run + run, n))):
            gap = subtract(own, repeat(train[column, t]))
            signed_gap = gap if sign > 0 else subtract(repeat(0.0), gap)
            low = smaller(low, add_product(load(sums, t, 0), gap, signed_gap))
        store(lows, r, 0, low)
        for place in range(len(bounds)):
            held = load(bounds, place, 0)
            store(bounds, place, 0, smaller(held, low))
            low = larger(held, low)


@kernel()
def _collect(
    sums: Array,
    train: Array,
    column: int,
    scratch: Array,
    sign: float,
    run: int,
    lows: Array,
    steps: float,
    rows: Array,
    distances: Array,
) -> None:
    """Sort in the rows that are nearer than each lane's limit in ``scratch[1]``, which falls as they come."""
    own, limits, n, last = load(scratch, 0, 0), load(scratch, 1, 0), train.shape[1], rows.shape[1] - 1
    for r in range(len(lows)):
        if not below(load(lows, r, 0), limits):
            continue
        for t in range(np.uint64(r * run), np.uint64(min(r * run + run, n))):
            gap = subtract(own, repeat(train[column, t]))
            measured = add_product(load(sums, t, 0), gap, gap if sign > 0 else subtract(repeat(0.0), gap))
            lanes = below(measured, limits)
            if not lanes:
                continue
            store(scratch, 2, 0, measured)
            while lanes:
                lane = lowest_bit(lanes)
                lanes &= lanes - 1
                distance, place = scratch[2, lane], last
                while place > 0 and distance < _floor(distances[lane, place - 1], steps):
                    distances[lane, place], rows[lane, place] = distances[lane, place - 1], rows[lane, place - 1]
                    place -= 1
                distances[lane, place], rows[lane, place] = distance, t
                scratch[1, lane] = min(scratch[1, lane], _floor(distances[lane, last], steps))
            limits = load(scratch, 1, 0)


@kernel(inline="always")
def _floor(distance: float, steps: float) -> float:
    """Return what a later row's distance must be below, to come before this one."""
    return float((np.rint(distance * steps) - 0.5) * (1 / steps)) if steps else distance
