"""Moments of each column's known values, per group of rows.

Sums are taken about an anchor, which is one of the group's own values: a large offset then costs no precision, and a
constant's spread is exactly 0. ``out`` is 5 × groups × columns: the anchors, the weights, the weighted sums of the
offsets and of their squares, and the sums of the offsets times each row's ``factors``.
"""

import numpy as np

from featwise.arrays import Array
from featwise.kernels.compile import kernel


@kernel(fastmath={"contract"})
def sums_by_row(values: Array, order: Array, ends: Array, weights: Array, factors: Array, out: Array) -> None:
    """Group g has the rows ``order[ends[g]:ends[g + 1]]``."""
    for g in range(len(ends) - 1):
        anchors, counts, sums, squares, products = out[0, g], out[1, g], out[2, g], out[3, g], out[4, g]
        for j in range(values.shape[1]):
            for at in range(ends[g], ends[g + 1]):
                if not np.isnan(values[order[at], j]):
                    anchors[j] = values[order[at], j]
                    break
        for at in range(ends[g], ends[g + 1], 2):  # Two rows at a time halve the writing. A last odd one weighs 0.
            paired = at + 1 < ends[g + 1]
            a, b = order[at], order[at + paired]
            row_a, weight_a, factor_a = values[a], weights[a], factors[a]
            row_b, weight_b, factor_b = values[b], weights[b] * paired, factors[b] * paired
            for j in range(len(anchors)):
                u, v = row_a[j] - anchors[j], row_b[j] - anchors[j]
                counts[j] += (weight_a if u == u else 0.0) + (weight_b if v == v else 0.0)
                u, v = u if u == u else 0.0, v if v == v else 0.0
                sums[j] += weight_a * u + weight_b * v
                squares[j] += weight_a * u * u + weight_b * v * v
                products[j] += factor_a * u + factor_b * v


@kernel(fastmath={"reassoc", "contract"})
def _add_run(offsets: Array, weights: Array, factors: Array) -> tuple[float, float, float, float]:
    count = total = square = product = 0.0
    for i in range(len(offsets)):
        offset = offsets[i] if offsets[i] == offsets[i] else 0.0
        count += weights[i] if offsets[i] == offsets[i] else 0.0
        total += weights[i] * offset
        square += weights[i] * offset * offset
        product += factors[i] * offset
    return count, total, square, product


@kernel()
def sums_by_column(columns: Array, order: Array, ends: Array, weights: Array, factors: Array, out: Array) -> None:
    """The same for transposed values, with the weights and factors already in that order."""
    scratch = np.empty(len(order))
    for j in range(len(columns)):
        column = columns[j]
        for g in range(len(ends) - 1):
            first, stop = ends[g], ends[g + 1]
            rows, offsets, anchor = order[first:stop], scratch[: stop - first], 0.0
            for row in rows:
                if not np.isnan(column[row]):
                    anchor = column[row]
                    break
            if len(rows) == len(column):
                for i in range(len(rows)):
                    offsets[i] = column[i] - anchor
            else:
                for i in range(len(rows)):
                    offsets[i] = column[np.uint64(rows[i])] - anchor
            sums = _add_run(offsets, weights[first:stop], factors[first:stop])
            out[0, g, j] = anchor
            out[1, g, j], out[2, g, j], out[3, g, j], out[4, g, j] = sums


@kernel()
def sums_sparse(
    starts: Array, rows: Array, values: Array, groups: Array, weights: Array, factors: Array, out: Array
) -> None:
    """The same for compressed sparse columns. The anchor is 0 wherever a group has a cell that is not stored."""
    n_groups = out.shape[1]
    sizes, totals, stored = np.zeros(n_groups), np.zeros(n_groups), np.zeros(n_groups)
    for i in range(len(groups)):
        sizes[groups[i]] += 1
        totals[groups[i]] += weights[i]
    for j in range(len(starts) - 1):
        for g in range(n_groups):
            stored[g] = 0
        for at in range(starts[j], starts[j + 1]):
            stored[groups[rows[at]]] += 1
            if not np.isnan(values[at]):
                out[0, groups[rows[at]], j] = values[at]
        for g in range(n_groups):
            if stored[g] < sizes[g]:
                out[0, g, j], out[1, g, j] = 0.0, totals[g]
        for at in range(starts[j], starts[j + 1]):
            g, weight = groups[rows[at]], weights[rows[at]]
            if stored[g] < sizes[g]:
                out[1, g, j] -= weight
            if not np.isnan(values[at]):
                offset = values[at] - out[0, g, j]
                out[1, g, j] += weight
                out[2, g, j] += weight * offset
                out[3, g, j] += weight * offset * offset
                out[4, g, j] += factors[rows[at]] * offset


@kernel()
def decompose(counts: Array, means: Array, squares: Array, effects: Array, out: Array) -> None:
    """Fill each group's mean less the overall mean, and the four rows of ``out``.

    They are each column's weight, its number of filled groups, and its sums of squares between and within them.
    """
    for j in range(counts.shape[1]):
        anchor = total = shift = 0.0  # Going by way of one group's mean keeps a constant's effects at exactly 0.
        for g in range(len(counts)):
            if counts[g, j] > 0:
                anchor = anchor if total > 0 else means[g, j]
                total += counts[g, j]
                shift += counts[g, j] * (means[g, j] - anchor)
        out[0, j] = total
        for g in range(len(counts)):
            if counts[g, j] > 0:
                effects[g, j] = means[g, j] - anchor - shift / total
                out[1, j] += 1
                out[2, j] += counts[g, j] * effects[g, j] * effects[g, j]
                out[3, j] += squares[g, j]
