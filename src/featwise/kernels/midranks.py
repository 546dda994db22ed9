"""Ranks within columns."""

import numpy as np

from featwise.arrays import Array
from featwise.kernels.compile import kernel


@kernel()
def midranks(stored: Array, starts: Array, order: Array, rows: Array, weights: Array) -> None:
    """Overwrite each value with the weight below it plus half the weight equal to it, less the same for zero.

    Zero thus stays zero, and a sparse column sparse. The arguments are those of ``cuts.line_up``.
    """
    everything = 0.0
    for weight in weights:
        everything += weight
    for j in range(len(starts) - 1):
        column, places = stored[starts[j] : starts[j + 1]], order[starts[j] : starts[j + 1]]
        own_rows = rows[starts[j] : starts[j + 1]]
        origin = unstored = 0.0
        if len(column) < len(weights):
            unstored = everything
            for at in range(len(column)):
                unstored -= weights[own_rows[at]]
                origin += weights[own_rows[at]] * (1.0 if column[at] < 0 else 0.5 if column[at] == 0 else 0.0)
        first, below, run = 0, -origin, 0.0
        for at in range(len(column)):
            value = column[places[at]]
            run += weights[own_rows[places[at]] if len(rows) else places[at]]
            if at + 1 == len(column) or value < column[places[at + 1]]:
                rank = np.nan if value == np.inf else below + run / 2 + np.sign(value) * unstored / 2
                for tied in range(first, at + 1):
                    column[places[tied]] = 0.0 if value == 0 and unstored > 0 else rank
                first, below, run = at + 1, below + run, 0.0
