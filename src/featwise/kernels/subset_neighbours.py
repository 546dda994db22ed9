"""Nearest neighbours under many subsets of the columns that differ little from one base subset.

Eight test rows, one per lane, are measured against every training row. Their distances under the base are summed
once; a subset then costs one pass for each column in which it differs.
"""

import numpy as np

from featwise.arrays import Array
from featwise.kernels import simd
from featwise.kernels.compile import kernel

_RUN = 8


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
    rows, distances = np.empty(shape, np.int32), np.empty(shape)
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
    zeros, shared, partial = np.zeros((n, simd.WIDTH)), np.empty((n, simd.WIDTH)), np.empty((n, simd.WIDTH))
    lows, bounds, scratch = np.empty((n // _RUN, simd.WIDTH)), np.empty((k, simd.WIDTH)), np.empty((3, simd.WIDTH))
    nothing, likely = np.zeros(n), np.empty(n + 1 + len(lows), np.intp)
    for first in range(0, n_test, simd.WIDTH):
        under_base = zeros
        for column in base:
            _gather(test, column, first, scratch)
            _accumulate(under_base, train[column], scratch, 1.0, shared)
            under_base = shared
        for m in range(len(afresh)):
            sums, values = zeros if afresh[m] else under_base, nothing
            for change in range(starts[m], starts[m + 1]):
                column, sign = changes[0, change], changes[1, change]
                _gather(test, column, first, scratch)
                if sign > 0 and change == starts[m + 1] - 1:  # The last column is added on the fly.
                    values = train[column]
                else:
                    _accumulate(sums, train[column], scratch, float(sign), partial)
                    simd.store(scratch, 0, 0, simd.broadcast(0.0))
                    sums = partial
            _bound(sums, values, scratch, lows, bounds)
            for lane in range(simd.WIDTH):
                bound = bounds[k - 1, lane]
                room = abs(bound) * 1e-15 + (2 / steps if steps else 1e-300)
                scratch[1, lane] = bound + room if first + lane < n_test else -np.inf
            count = _shortlist(sums, values, scratch, lows, likely)
            _collect(sums, values, scratch, likely[:count], steps, rows[m, first:], distances[m, first:])


@kernel(inline="always")
def _gather(test: Array, column: int, first: int, scratch: Array) -> None:
    for lane in range(simd.WIDTH):
        scratch[0, lane] = test[column, min(first + lane, test.shape[1] - 1)]


@kernel()
def _accumulate(sums: Array, values: Array, scratch: Array, sign: float, out: Array) -> None:
    """Store ``sums`` plus or minus the squared differences between ``values`` and the test values in ``scratch[0]``."""
    own, zero, factor = simd.load(scratch, 0, 0), simd.broadcast(0.0), simd.broadcast(sign)
    for t in range(len(values)):
        gap = simd.subtract(own, simd.broadcast(values[t]))
        simd.store(out, t, 0, simd.add_product(simd.load(sums, t, 0), gap, simd.add_product(zero, gap, factor)))


@kernel()
def _bound(sums: Array, values: Array, scratch: Array, lows: Array, bounds: Array) -> None:
    """Store the least distance in each run of rows, and in ``bounds`` distances of as many distinct rows, ascending."""
    own, low = simd.load(scratch, 0, 0), simd.broadcast(np.inf)
    runs_per_bound = 4 if len(lows) >= 32 * len(bounds) else 1
    for place in range(len(bounds)):
        simd.store(bounds, place, 0, low)
    for run in range(len(lows)):
        least = simd.broadcast(np.inf)
        for i in range(_RUN):
            gap = simd.subtract(own, simd.broadcast(values[np.uint64(run * _RUN + i)]))
            least = simd.minimum(least, simd.add_product(simd.load(sums, run * _RUN + i, 0), gap, gap))
        simd.store(lows, run, 0, least)
        low = simd.minimum(low, least)
        if not (run + 1) & (runs_per_bound - 1):
            for place in range(len(bounds)):
                held = simd.load(bounds, place, 0)
                simd.store(bounds, place, 0, simd.minimum(held, low))
                low = simd.maximum(held, low)
            low = simd.broadcast(np.inf)


@kernel()
def _shortlist(sums: Array, values: Array, scratch: Array, lows: Array, likely: Array) -> int:
    """List the rows that are below some lane's limit in ``scratch[1]``, and those after the last whole run.

    Nothing here branches on the data, since the processor could not predict it. The runs wait at the list's end.
    """
    own, limits, n_runs, count = simd.load(scratch, 0, 0), simd.load(scratch, 1, 0), 0, 0
    waiting = len(likely) - len(lows)
    for run in range(len(lows)):
        likely[np.uint64(waiting + n_runs)] = run
        n_runs += simd.less_mask(simd.load(lows, run, 0), limits) != 0
    for place in range(waiting, waiting + n_runs):
        start = likely[place] * _RUN
        for t in range(start, start + _RUN):
            gap = simd.subtract(own, simd.broadcast(values[np.uint64(t)]))
            likely[np.uint64(count)] = t
            count += simd.less_mask(simd.add_product(simd.load(sums, t, 0), gap, gap), limits) != 0
    for t in range(len(lows) * _RUN, len(values)):
        likely[count] = t
        count += 1
    return count


@kernel()
def _collect(
    sums: Array, values: Array, scratch: Array, likely: Array, steps: float, rows: Array, distances: Array
) -> None:
    """Sort in the rows that are nearer than each lane's limit, which falls as they come."""
    own, limits, last = simd.load(scratch, 0, 0), simd.load(scratch, 1, 0), rows.shape[1] - 1
    for lane in range(min(simd.WIDTH, len(rows))):
        for place in range(last + 1):
            distances[lane, place], rows[lane, place] = np.inf, 0
    for t in likely:
        gap = simd.subtract(own, simd.broadcast(values[t]))
        measured = simd.add_product(simd.load(sums, t, 0), gap, gap)
        nearer = simd.less_mask(measured, limits)
        simd.store(scratch, 2, 0, measured)
        while nearer:
            lane = simd.trailing_zeros(nearer)
            nearer &= nearer - 1
            distance, place = scratch[2, lane], last
            while place > 0 and distance < _floor(distances[lane, place - 1], steps):
                distances[lane, place], rows[lane, place] = distances[lane, place - 1], rows[lane, place - 1]
                place -= 1
            distances[lane, place], rows[lane, place] = distance, t
            limit = _floor(distances[lane, last], steps)
            if limit < scratch[1, lane]:
                scratch[1, lane] = limit
                limits = simd.load(scratch, 1, 0)


@kernel(inline="always")
def _floor(distance: float, steps: float) -> float:
    """Return what a later row's distance must be below, to come before this one."""
    return float((np.rint(distance * steps) - 0.5) * (1 / steps)) if steps else distance


@kernel()
def tally(rows: Array, squared: Array, y: Array, weights: Array, by_place: Array, offset: float, out: Array) -> None:
    """Add the votes of the first ``len(by_place)`` neighbours to ``out``, which is subsets × classes × test rows.

    A vote is the row's weight times its place's. With a positive ``offset`` it is divided by the distance plus that.
    """
    for m in range(len(rows)):
        for i in range(rows.shape[1]):
            for place in range(len(by_place)):
                row = rows[m, i, place]
                vote = weights[row] * by_place[place]
                out[m, y[row], i] += vote / (np.sqrt(squared[m, i, place]) + offset) if offset else vote
