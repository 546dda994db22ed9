"""A table as the embedded methods see it: plain numbers, with indicators for the nominal columns."""

import numpy as np

from featwise.arrays import Array
from featwise.kernels.tree_growing import dense_ranks
from featwise.methods.encoding import learn_encoding
from featwise.table import Labelled, Table

MAX_LEVELS = 32
"""Only the most frequent levels get an indicator, so that an identifier cannot explain the classes."""


def row_weights(data: Labelled, balanced: bool) -> Array:
    """Return the rows' weights. If ``balanced``, every class gets the same part of their sum."""
    weights = np.ones(len(data)) if data.weights is None else data.weights
    if not balanced:
        return weights
    totals = np.bincount(data.y, weights)
    return np.asarray(weights * (totals.sum() / np.count_nonzero(totals)) / totals[data.y])


def ranked_columns(table: Table) -> tuple[Array, Array]:
    """Return the encoded columns × rows as ranks, and the input column that each comes from."""
    if not table.schema.categories:
        return dense_ranks(table.dense()), np.arange(table.schema.width)
    encoding = learn_encoding(table, scale=False, impute=False, max_levels=MAX_LEVELS)
    return dense_ranks(encoding.compute(table)), encoding.origins


def standard_columns(table: Table, weights: Array) -> tuple[Array, Array]:
    """Return the encoded columns × rows as weighted z-scores, and the input column that each comes from."""
    values, origins = table.dense(), np.arange(table.schema.width)
    if table.schema.categories or table.has_missing:
        encoding = learn_encoding(table, scale=False, max_levels=MAX_LEVELS)
        values, origins = encoding.compute(table), encoding.origins
    # About one of its own values, a column with a large offset keeps its precision and a constant one is exactly 0.
    columns = np.subtract(values.T, values[0][:, None], dtype=np.float64, order="C")
    shares = weights / weights.sum()
    columns -= (columns @ shares)[:, None]
    spread = np.sqrt(np.square(columns) @ shares)
    columns *= np.divide(1, spread, out=np.zeros_like(spread), where=spread > 0)[:, None]
    return columns, origins


def class_targets(y: Array) -> Array:
    """Return a row of 0 and 1 for each class that has rows; two classes need only one."""
    present = np.unique(y)
    return np.asarray(y == present[1 if len(present) == 2 else 0 :, None], np.float64)
