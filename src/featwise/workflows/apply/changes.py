"""What a step did to a table, found by comparing the table before and after."""

from dataclasses import dataclass

import numpy as np

from featwise.arrays import Array
from featwise.table import Table


@dataclass(frozen=True)
class Change:
    """One step's effect. It leaves ``rows`` rows. Unless it merges them, ``cells`` counts the changes by column."""

    step: str
    rows: int
    rows_dropped: int
    rows_merged: int
    added: list[str]
    removed: list[str]
    cells: dict[str, int]
    outliers: int | None = None
    spellings: dict[str, dict[str, list[str]]] | None = None


def changed_cells(before: Table, after: Table) -> dict[str, int]:
    """Count the cells that differ, in the columns of the same name of two tables with the same rows."""
    old = set(before.schema.names)
    names = [name for name in after.schema.names if name in old]
    if not names:
        return {}
    before, after = (table.take(table.schema.find(names)) for table in (before, after))
    if before.is_sparse and after.is_sparse:
        counts = _sparse_differences(before, after)
    else:
        first, second = before.dense(), after.dense()
        known = ~(np.isnan(first) & np.isnan(second))
        differs = first != second
        for j in {*before.schema.categories, *after.schema.categories}:
            both = before.schema.nominal[j] and after.schema.nominal[j]
            differs[:, j] = before.strings(j) != after.strings(j) if both else True
        differs[:, list(before.schema.dates ^ after.schema.dates)] = True
        counts = (differs & known).sum(axis=0)
    return {name: count for name, count in zip(names, counts.tolist(), strict=True) if count}


def _sparse_differences(before: Table, after: Table) -> Array:
    first, second = before.values.copy(), after.values.copy()
    for matrix in (first, second):
        matrix.data[np.isnan(matrix.data)] = np.inf  # No cell is infinite, and unlike NaN this equals itself.
    return np.asarray((first != second).sum(axis=0)).ravel()
