"""Sums of powers 0, 1 and 2 of each column's known values, per group of rows.

Values are taken about an anchor, which is one of the group's own: a large offset then costs no precision, and a
constant's spread is exactly 0. ``out`` is 4 × groups × columns: the anchors, then the three sums.
"""

import numpy as np

from featwise.arrays import Array
from featwise.kernels.compile import kernel


@kernel()
def sums_by_row(values: Array, order: Array, ends: Array, weights: Array, out: Array) -> None:
    """Group g has the rows ``order[ends[g]:ends[g + 1]]``."""
    for g in range(len(ends) - 1):
        anchors, counts, sums, squares = out[0, g], out[1, g], out[2, g], out[3, g]
        for j in range(values.shape[1]):
            for at in range(ends[g], ends[g + 1]):
                if not np.isnan(values[order[at], j]):
                    anchors[j] = values[order[at], j]
                    break
        for at in range(ends[g], ends[g + 1]):
            row, weight = values[order[at]], weights[order[at]]
            for j in range(len(row)):
                known = row[j] == row[j]
                offset = row[j] - anchors[j] if known else 0.0
                counts[j] += weight if known else 0.0
                sums[j] += weight * offset
                squares[j] += weight * offset * offset


@kernel()
def sums_by_column(columns: Array, order: Array, ends: Array, weights: Array, out: Array) -> None:
    """The same for transposed values."""
    for j in range(len(columns)):
        column = columns[j]
        for g in range(len(ends) - 1):
            rows = order[ends[g] : ends[g + 1]]
            anchor = count = total = square = 0.0
            for row in rows:
                if not np.isnan(column[row]):
                    anchor = column[row]
                    break
            for at in range(len(rows)):
                value, weight = column[np.uint64(rows[at])], weights[np.uint64(rows[at])]
                if value == value:
                    offset = value - anchor
                    count += weight
                    total += weight * offset
                    square += weight * offset * offset
            out[0, g, j], out[1, g, j], out[2, g, j], out[3, g, j] = anchor, count, total, square


@kernel()
def sums_sparse(starts: Array, rows: Array, values: Array, groups: Array, weights: Array, out: Array) -> None:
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
