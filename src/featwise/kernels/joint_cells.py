"""How much of a residual the joint levels of a few columns explain."""

import numpy as np

from featwise.arrays import Array
from featwise.kernels.compile import kernel


@kernel()
def explain_by_cells(codes: Array, sizes: Array, subsets: Array, residuals: Array, most_cells: int, out: Array) -> None:
    """Write each subset's sum of squares between its cells to ``out[0]``, and its number of filled cells to ``out[1]``.

    ``codes`` and ``residuals`` have one row per variable. A subset with more than ``most_cells`` cells is skipped.
    """
    n = codes.shape[1]
    cell, counts, sums = np.empty(n, np.uint32), np.empty(most_cells, np.int32), np.empty(most_cells)
    for s in range(len(subsets)):
        n_cells = 1
        for j in subsets[s]:
            n_cells *= sizes[j]
        if n_cells > most_cells:
            continue
        for i in range(n):
            cell[i] = 0
        for j in subsets[s]:
            column, size = codes[j], np.uint32(sizes[j])
            for i in range(n):
                cell[i] = cell[i] * size + column[i]
        for at in range(n_cells):
            counts[at] = 0
        for k in range(len(residuals)):
            residual = residuals[k]
            for at in range(n_cells):
                sums[at] = 0.0
            for i in range(n):
                sums[cell[i]] += residual[i]
                if k == 0:
                    counts[cell[i]] += 1
            for at in range(n_cells):
                if counts[at]:
                    out[0, s] += sums[at] * sums[at] / counts[at]
                    out[1, s] += k == 0
