"""Merging each group of rows into one."""

import numpy as np
import pandas as pd

from featwise.arrays import Array
from featwise.evaluation.task import task_of
from featwise.methods.base import Method, estimator
from featwise.table import Labelled, Table

STATISTICS = ("mean", "sum", "min", "max", "median", "count", "first", "last", "mode")


@estimator
class RowMerger(Method):
    """A step that merges groups of training rows, each into a row with their most frequent class or mean target."""

    changes_rows = True

    def _merge(self, data: Labelled) -> tuple[Array, Table, Array | None]:
        """Return each row's group, numbered from 0, and the groups' rows and weights."""
        raise NotImplementedError

    def training_rows(self, data: Labelled) -> Labelled:
        group, table, weights = self._merge(data)
        statistic = "mode" if task_of(data).has_classes else "mean"
        y = summarise(data.y[:, None], group, statistic)[:, 0].astype(data.y.dtype)
        groups = None if data.groups is None else data.groups[first_rows(group)]
        return Labelled(table, y, data.classes, weights, groups)


def summarise(values: Array, group: Array, statistic: str, weights: Array | None = None) -> Array:
    """Return a statistic of each column's known cells, for the groups 0, 1, ... Only the mean uses ``weights``."""
    if statistic == "mode":
        return np.column_stack([_modes(column, group) for column in values.T])
    if statistic == "mean":
        return _means(values, group, weights)
    # The sum of no known values is missing, not 0.
    grouped = _grouped(values, group)
    return np.asarray(grouped.sum(min_count=1) if statistic == "sum" else grouped.agg(statistic), np.float64)


def first_rows(group: Array) -> Array:
    """Return the position of each group's first row."""
    rows = np.full(group.max() + 1, len(group))
    np.minimum.at(rows, group, np.arange(len(group)))
    return rows


def _grouped(values: Array, group: Array) -> pd.api.typing.DataFrameGroupBy:
    keys = pd.Categorical.from_codes(group, pd.RangeIndex(group.max() + 1))  # Spares pandas numbering them again.
    return pd.DataFrame(values, dtype=np.float64, copy=False).groupby(keys, observed=False)


def _means(values: Array, group: Array, weights: Array | None) -> Array:
    if weights is None:
        means = np.asarray(_grouped(values, group).mean())
    else:
        weights = np.maximum(weights, 1e-30 * weights.max())[:, None]  # A group without weight gets its plain mean.
        means = summarise(values * weights, group, "sum") / summarise(~np.isnan(values) * weights, group, "sum")
    # Rounding must not make a constant column vary, since scaling would blow that up into noise.
    first = values[first_rows(group)]
    if np.isnan(first).any():
        first = summarise(values, group, "first")
    return np.where(np.abs(means - first) <= 1e-15 * np.abs(first), first, means)


def _modes(column: Array, group: Array) -> Array:
    """Return each group's most frequent known value, the lowest on ties."""
    codes, found = pd.factorize(column, sort=True)
    pairs, counts = np.unique((group * len(found) + codes)[codes >= 0], return_counts=True)
    owners, values = np.divmod(pairs[np.argsort(-counts, kind="stable")], max(len(found), 1))
    owners, best = np.unique(owners, return_index=True)
    modes = np.full(group.max() + 1, np.nan)
    modes[owners] = found[values[best]]
    return modes
