"""Ranking columns, and scoring sums of ranks by how many rare rows they put first."""

import numpy as np

from featwise.arrays import Array
from featwise.kernels.compile import kernel

_PLAIN_STEPS = 3
_SECANT_STEPS = 8


@kernel()
def training_ranks(values: Array, order: Array, top: int, out: Array) -> None:
    """Write each cell's mid-rank in its own row of ``values``, on a scale from 0 to ``top``.

    ``order`` sorts each row, with missing cells last. Those get the middle of the scale.
    """
    width, n = values.shape
    for j in range(width):
        known = n
        while known and np.isnan(values[j, order[j, known - 1]]):
            known -= 1
            out[j, order[j, known]] = top // 2
        unit = top / (2 * max(known, 1))
        start = 0
        while start < known:
            stop = start + 1
            while stop < known and values[j, order[j, stop]] == values[j, order[j, start]]:
                stop += 1
            for i in range(start, stop):
                out[j, order[j, i]] = int((start + stop) * unit + 0.5)
            start = stop


@kernel()
def _count_up_to(sums: Array, cut: int) -> int:
    # Staying in 32 bits lets the loop compare twice as many rows at a time.
    limit, count = np.int32(cut), np.int32(0)
    for i in range(len(sums)):
        count = np.int32(count + np.int32(sums[i] <= limit))
    return int(count)


@kernel()
def _gap(sums: Array, cut: int, sign: int) -> int:
    """Return how far it is from ``cut`` to the nearest sum at or above it (``sign`` 1) or at or below it (-1)."""
    # Read as unsigned, the distances on the wrong side are huge.
    least, origin, flip = np.uint32(0xFFFFFFFF), np.int32(cut), np.int32(sign)
    for i in range(len(sums)):
        least = min(least, np.uint32(np.int32(sums[i] - origin) * flip))
    return int(least)


@kernel()
def _rare_share(sums: Array, m: int, top: int, guess: int) -> tuple[float, int]:
    """Return the share of the first ``m`` rows among the ``m`` lowest sums, and a cut near the m-th lowest.

    A pass that counts the sums up to a cut is vectorised, and a few of them cost far less than a sort. The cuts
    ``low`` and ``high`` close in on the m-th sum, first by secant steps and then, in case of ties, by halving.
    """
    low, below, rare_below = -1, 0, 0
    high, within, rare_within = top, len(sums), m
    cut, last_cut, last_count, steps = guess, -1, 0, 0
    while high - low > 1 and 0 < rare_within - rare_below < within - below:
        cut = min(max(cut, low + 1), high - 1)
        rare = _count_up_to(sums[:m], cut)
        count = rare + _count_up_to(sums[m:], cut)
        if count == m:
            return rare / m, cut
        steps += 1
        # Slow progress means many ties, with empty stretches between them that a bound can skip.
        skip = steps > _PLAIN_STEPS
        if count < m:
            low, below, rare_below = cut + (_gap(sums, cut + 1, 1) if skip else 0), count, rare
        else:
            high, within, rare_within = cut - (_gap(sums, cut, -1) if skip else 0), count, rare
        following = (low + high) // 2
        if steps <= _SECANT_STEPS and count != last_count:
            # The count grows like a power of the cut, so its root is closer to a line.
            slope = (cut - last_cut) / (np.sqrt(count) - np.sqrt(last_count))
            aim = cut + round((np.sqrt(m) - np.sqrt(count)) * slope)
            if low <= aim <= high:
                following = aim
        last_cut, last_count, cut = cut, count, following
    tied = within - below  # With a single division, equal shares are equal numbers.
    return (rare_below * tied + (m - below) * (rare_within - rare_below)) / (tied * m), last_cut


@kernel()
def fusion_performance(ranks: Array, m: int, top: int, subsets: Array) -> Array:
    """Return, for each subset of the rows of ``ranks``, the rare class's share of the ``m`` lowest summed ranks.

    The first ``m`` entries of a row of ``ranks`` are the rare class's, and none exceeds ``top``. Subsets that
    follow each other and differ only in their last member share the sum of the others.
    """
    n, size = ranks.shape[1], subsets.shape[1]
    shared, sums = np.zeros(n, np.int32), np.empty(n, np.int32)
    out = np.empty(len(subsets))
    cut = top * size // 4
    for s in range(len(subsets)):
        same = s > 0
        for place in range(size - 1):
            same = same and subsets[s, place] == subsets[s - 1, place]
        if not same:
            for place in range(size - 1):
                member = ranks[subsets[s, place]]
                for i in range(n):
                    shared[i] = shared[i] + member[i] if place else member[i]
        member = ranks[subsets[s, size - 1]]
        for i in range(n):
            sums[i] = shared[i] + member[i]
        out[s], cut = _rare_share(sums, m, top * size, cut)
    return out
