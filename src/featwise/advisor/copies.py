"""Copies of a row, which must not be on both sides of a fold."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from featwise.arrays import Array, Matrix
from featwise.table import Labelled, Table

_BY_CHANCE = 1e-3
"""Copies are real ones where fewer than this many would be expected if the columns were independent."""
_BLOCK_CELLS = 500_000
_MOST_COLUMNS = 200


def groups_with_copies(data: Labelled) -> tuple[Array | None, int]:
    """Return the data's groups, widened so that real copies share one, and how many rows repeat an earlier row."""
    n = len(data)
    same = pd.factorize(_hashes(data.table))[0]
    repeated = np.flatnonzero(np.bincount(same)[same] > 1)
    if len(repeated):
        repeated = repeated[np.log(n) + _log_chance(data.table, repeated) < np.log(_BY_CHANCE)]
    if not len(repeated):
        return data.groups, 0
    groups = np.arange(n) if data.groups is None else data.groups
    links = sparse.coo_array((np.ones(len(repeated)), (groups[repeated], n + same[repeated])), shape=(2 * n, 2 * n))
    joined = connected_components(links, directed=False)[1][groups]
    return pd.factorize(joined)[0], len(repeated) - len(np.unique(same[repeated]))


def _hashes(table: Table) -> Array:
    n, width = table.shape
    salt = np.random.default_rng(0).integers(2**63, size=width, dtype=np.uint64) * np.uint64(2) + np.uint64(1)

    def of(cells: Matrix) -> Array:
        if not table.is_sparse:
            return np.asarray(_cell_hashes(cells) @ salt)
        running = np.r_[np.uint64(0), np.cumsum(_cell_hashes(cells.data) * salt[cells.indices])]
        return np.asarray(np.diff(running[cells.indptr]))

    step = max(1, _BLOCK_CELLS // (1 + table.values.nnz // n if table.is_sparse else width))
    return np.concatenate([of(table.values[start : start + step]) for start in range(0, n, step)])


def _cell_hashes(cells: Array) -> Array:
    # One bit pattern for every NaN, and one for both zeros.
    plain = np.where(np.isnan(cells), np.inf, cells + 0.0)
    return np.asarray(pd.util.hash_array(plain.ravel()).reshape(cells.shape))


def _log_chance(table: Table, rows: Array) -> Array:
    """Return the log probability that another row equals each of ``rows``, with the columns independent."""
    if table.is_sparse:
        filled = table.values != 0
        return np.asarray(filled[rows] @ np.log(np.maximum(np.asarray(filled.sum(axis=0)).ravel(), 1) / len(table)))
    total = np.zeros(len(rows))
    for column in table.values.T[:: max(1, table.schema.width // _MOST_COLUMNS)]:
        codes = pd.factorize(column, use_na_sentinel=False)[0]
        total += np.log(np.bincount(codes)[codes[rows]] / len(table))
    return total
