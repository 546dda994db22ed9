"""Merging each group of rows into one."""

from typing import Any

import numpy as np
import pandas as pd

from featwise.arrays import Array
from featwise.methods.base import Method, estimator
from featwise.table import Labelled, Table

STATISTICS = ("mean", "sum", "min", "max", "median", "count", "first", "last", "mode")


@estimator
class RowMerger(Method):
    """A step that merges groups of training rows, each into a row with their most frequent class or mean target."""

    def _merge(self, data: Labelled) -> tuple[Array, Table, Array | None]:
        """Return each row's group, numbered from 0, and the groups' rows and weights."""
        raise NotImplementedError

    def training_rows(self, data: Labelled) -> Labelled:
        group, table, weights = self._merge(data)
        y = summarise(data.y[:, None], group, "mode" if data.n_classes else "mean")[:, 0].astype(data.y.dtype)
        groups = None if data.groups is None else data.groups[np.unique(group, return_index=True)[1]]
        return Labelled(table, y, data.classes, weights, groups)


def summarise(values: Array, group: Array, statistic: str, weights: Array | None = None) -> Array:
    """Return a statistic of each column's known cells, for the groups 0, 1, ... Only the mean uses ``weights``."""
    if statistic == "mode":
        return np.column_stack([_modes(column, group) for column in values.T])
    if statistic == "mean":
        # About a value of the group, so that equal values are their own mean exactly.
        first = summarise(values, group, "first")
        offsets = values - first[group]
        if weights is None:
            return np.asarray(first + summarise(offsets, group, "sum") / summarise(offsets, group, "count"))
        total = summarise(np.where(np.isnan(values), 0, weights[:, None]), group, "sum")
        return np.asarray(first + summarise(offsets * weights[:, None], group, "sum") / np.where(total > 0, total, 1))
    grouped: Any = pd.DataFrame(values, dtype=np.float64, copy=False).groupby(group)
    # The sum of no known values is missing, not 0.
    return np.asarray((grouped.sum(min_count=1) if statistic == "sum" else grouped.agg(statistic)), np.float64)


def _modes(column: Array, group: Array) -> Array:
    """Return each group's most frequent known value, the lowest on ties."""
    codes, found = pd.factorize(column, sort=True)
    pairs, counts = np.unique((group * len(found) + codes)[codes >= 0], return_counts=True)
    owners, values = np.divmod(pairs[np.argsort(-counts, kind="stable")], max(len(found), 1))
    owners, best = np.unique(owners, return_index=True)
    modes = np.full(group.max() + 1, np.nan)
    modes[owners] = found[values[best]]
    return modes
