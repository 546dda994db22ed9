"""Contingency tables: counting them, and what they say about two variables.

A table's last row and last column count the rows in which that variable is missing.
"""

import numpy as np

from featwise.arrays import Array
from featwise.kernels import simd
from featwise.kernels.compile import kernel

SPREAD, SEPARATE, DROP = 0, 1, 2
"""Missing values are shared among the known ones, are a value of their own, or are left out."""
N_MEASURES = 7
"""A table's total, both entropies, mutual information, chi-squared, and its numbers of filled rows and columns."""
_CELLS_PER_WORD = 64
"""Up to this many cells, intersecting 64 rows at a time beats counting row by row."""


@kernel()
def count_levels(values: Array, by_row: bool, starts: Array, y: Array, weights: Array, counts: Array) -> None:
    """Add each nominal cell to ``counts[starts[column] + level, class]``. Without ``by_row``, values are transposed."""
    if by_row:
        for i in range(len(y)):
            label, weight = np.uint64(y[i]), weights[i]
            for j in range(len(starts) - 1):
                last = starts[j + 1] - 1 - starts[j]
                counts[np.uint64(starts[j] + (int(values[i, j]) if values[i, j] < last else last)), label] += weight
    else:
        for j in range(len(starts) - 1):
            table = counts[starts[j] : starts[j + 1]]
            last = len(table) - 1
            for i in range(len(y)):
                table[np.uint64(int(values[j, i]) if values[j, i] < last else last), np.uint64(y[i])] += weights[i]


@kernel()
def _add_up(table: Array, n_rows: int, n_columns: int, margins: Array) -> float:
    total = 0.0
    for b in range(n_columns):
        margins[1, b] = 0.0
    for a in range(n_rows):
        row = 0.0
        for b in range(n_columns):
            row += table[a, b]
            margins[1, b] += table[a, b]
        margins[0, a] = row
        total += row
    return total


@kernel()
def _spread(table: Array, last_row: int, last_column: int, margins: Array) -> None:
    """Share a row that lacks one variable by that variable's frequencies, and one that lacks both by the cells'."""
    total = _add_up(table, last_row + 1, last_column + 1, margins)
    if margins[0, last_row] == 0 and margins[1, last_column] == 0:
        return
    complete = 0.0
    for a in range(last_row):
        for b in range(last_column):
            complete += table[a, b]
    with_row, with_column = total - margins[0, last_row], total - margins[1, last_column]
    growth = 1 + table[last_row, last_column] / complete if complete > 0 else 1.0
    for a in range(last_row if with_row > 0 and with_column > 0 else 0):
        for b in range(last_column):
            shared = margins[0, a] / with_row * table[last_row, b] + margins[1, b] / with_column * table[a, last_column]
            table[a, b] = table[a, b] * growth + shared


@kernel()
def _measure(table: Array, n_rows: int, n_columns: int, missing: int, margins: Array, out: Array, at: int) -> None:
    """Write the measures of the table's top left corner to ``out[:, at]``, which holds zeros."""
    if missing == SPREAD:
        _spread(table, n_rows - 1, n_columns - 1, margins)
    if missing != SEPARATE:
        n_rows, n_columns = n_rows - 1, n_columns - 1
    total = _add_up(table, n_rows, n_columns, margins)
    out[0, at] = total
    for side in range(2):
        for a in range(n_columns if side else n_rows):
            if margins[side, a] > 0:
                out[1 + side, at] -= margins[side, a] / total * np.log2(margins[side, a] / total)
                out[5 + side, at] += 1
    if out[5, at] < 2 or out[6, at] < 2:
        return
    information = chi_squared = 0.0
    for a in range(n_rows):
        for b in range(n_columns):
            expected = margins[0, a] * margins[1, b] / total
            if expected > 0:
                chi_squared += (table[a, b] - expected) * (table[a, b] - expected) / expected
            if table[a, b] > 0:
                information += table[a, b] * np.log2(table[a, b] / expected)
    if information > 1e-14 * total:  # Anything less is rounding.
        out[3, at], out[4, at] = information / total, chi_squared


@kernel()
def measure_tables(counts: Array, starts: Array, missing: int, margins: Array, out: Array) -> None:
    """Measure each of the tables that are stacked in ``counts``. Spreading overwrites them."""
    for j in range(len(starts) - 1):
        table = counts[starts[j] : starts[j + 1]]
        _measure(table, table.shape[0], table.shape[1], missing, margins, out, j)


@kernel()
def measure_pairs(
    codes: Array,
    sizes: Array,
    planes: Array,
    plane_starts: Array,
    columns: Array,
    other: Array,
    other_size: int,
    other_planes: Array,
    weights: Array,
    missing: int,
    table: Array,
    margins: Array,
    out: Array,
) -> None:
    """Measure the table of each of ``columns`` against the variable ``other``.

    ``codes`` has a row per column, and ``sizes`` its number of values, the last of which means missing. A variable
    may also have planes: one set of rows, as bits, per value. The missing value has none if it never occurs.
    """
    for at in range(len(columns)):
        j = columns[at]
        own = planes[plane_starts[j] : plane_starts[j + 1]]
        for a in range(sizes[j]):
            for b in range(other_size):
                table[a, b] = 0.0
        if 0 < len(own) * len(other_planes) <= _CELLS_PER_WORD:
            for a in range(len(own)):
                for b in range(len(other_planes)):
                    both = np.uint64(0)
                    for word in range(own.shape[1]):
                        both += simd.popcount(own[a, word] & other_planes[b, word])
                    table[a, b] = both
        else:
            for i in range(len(other)):
                table[codes[j, i], other[i]] += weights[i]
        _measure(table, sizes[j], other_size, missing, margins, out, at)
