"""Two savings that come from a pair of rows being the same from both sides.

They need every row scored, in consecutive blocks, and memory in the square of the number of rows.
"""

from collections.abc import Callable

import numpy as np

from featwise.arrays import Array
from featwise.kernels.relief_distances import unfold
from featwise.kernels.relief_sums import merge_pairs
from featwise.kernels.threads import imap
from featwise.methods.score.relief_table import BLOCK, PackedTable, aligned

Measure = Callable[[int, Array], None]
"""Given a block's index, writes its distances to all rows."""
Choose = Callable[[int, Array, Array], None]
"""Given a block's index, writes the weights and the masks of its neighbours."""

_MOST_ROWS = 5600
"""Up to here, all distances take under 128 MB."""
_LEAST_EFFORT = 64
"""A cheaper distance is computed again as fast as it is fetched."""


def pays(packed: PackedTable) -> bool:
    return packed.n_rows <= _MOST_ROWS and packed.effort >= _LEAST_EFFORT


def measure_once(packed: PackedTable, blocks: Array, exact: bool, n_jobs: int | None) -> Measure:
    """Compute the distances from each block to itself and the later rows, and serve all distances from those."""
    starts = np.append(0, np.cumsum(np.arange(packed.height, 0, -BLOCK)))
    triangle = aligned(starts[-1], BLOCK)
    parts = np.split(triangle, starts[1:-1])
    list(imap(lambda i: packed.distances(blocks[i], i * BLOCK, parts[i], exact), range(len(blocks)), n_jobs))
    return lambda index, out: unfold(triangle, starts, index, out)


def choose_once(packed: PackedTable, choose: Choose, y: Array, n_jobs: int | None) -> Choose:
    """Let every block choose, then serve two rows that chose each other as one pair.

    This is for MultiSURF, where most choices are mutual, and a row weights all its neighbours of a class alike.
    """
    firsts = np.unique(y, return_index=True)[1]
    masks = np.empty((packed.height // BLOCK, len(y)), np.int64)

    def class_weights(index: int) -> Array:
        table = aligned(packed.height, BLOCK)
        choose(index, table, masks[index])
        return np.asarray(table[firsts])

    weights = np.ascontiguousarray(np.hstack(list(imap(class_weights, range(len(masks)), n_jobs))))
    return lambda index, table, chosen: merge_pairs(masks, weights, y, index, table, chosen)
