"""A table's measurements as points, and their neighbours at a cost that grows in step with the rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from featwise.arrays import Array
from featwise.evaluation.sampling import subsample
from featwise.table import Table

NEIGHBOURS = 32
SLAB_ROWS = 60_000
_MOST_COLUMNS = 100
_LEAST_COLUMNS = 2
_LEAST_VALUES = 12
_SAMPLE_ROWS = 500
_BLOCK_ROWS = 4096
_FARTHEST = 1e6


@dataclass(frozen=True, eq=False)
class Points:
    """The columns that hold measurements, as robust z-scores with 0 for a missing cell.

    ``spreads`` are the units of those scores, and ``steps`` the precision to which each column was rounded, in them.
    ``columns`` are their positions in the table, and ``share`` is that of the measurements among all its columns.
    """

    values: Array
    spreads: Array
    steps: Array
    columns: Array
    share: float

    @classmethod
    def of(cls, table: Table, rows: Array) -> "Points | None":
        """Return the points, or ``None`` if the table has too few measurements for distances to tell anything."""
        if table.is_sparse or len(rows) < _LEAST_VALUES:
            return None
        numbers = np.delete(np.arange(table.schema.width), [*table.schema.categories, *table.schema.dates])
        n_numbers, numbers = len(numbers), numbers[:: 1 + len(numbers) // (4 * _MOST_COLUMNS)]
        spaced = rows[:: 1 + len(rows) // _SAMPLE_ROWS]
        sample = np.sort(table.values[np.ix_(spaced, numbers)].astype(np.float64), axis=0)
        gaps = np.diff(sample, axis=0)
        counts = np.count_nonzero(gaps > 0, axis=0)
        chosen = np.sort(np.argsort(-counts, kind="stable")[: min(_MOST_COLUMNS, np.sum(counts >= _LEAST_VALUES))])
        if len(chosen) < _LEAST_COLUMNS:
            return None
        sample, gaps = sample[:, chosen], gaps[:, chosen]
        known = np.count_nonzero(~np.isnan(sample), axis=0) - 1
        low, middle, high = (sample[(known * share).astype(int), np.arange(len(chosen))] for share in (0.02, 0.5, 0.98))
        steps = np.where(gaps > 0, gaps, np.inf).min(axis=0)
        spreads = np.maximum((high - low) / 4, steps)
        values = table.values[np.ix_(rows, numbers[chosen])].astype(np.float64, order="C", copy=False)
        values -= middle
        values /= spreads
        np.nan_to_num(values.clip(-_FARTHEST, _FARTHEST, out=values), copy=False)
        share = np.mean(counts >= _LEAST_VALUES) * n_numbers / table.schema.width
        return cls(values, spreads, steps / spreads, numbers[chosen], float(share))


def slab(table: Table, rows: Array, y: Array) -> Array:
    """Return the part of each class that is lowest in one measurement. Unlike a sample, it keeps near rows together."""
    points = Points.of(table, subsample(rows, _SAMPLE_ROWS))
    if points is None:
        return rows[:0]
    values = pd.Series(table.values[:, points.columns[points.steps.argmin()]][rows])
    limits = values.groupby(y[rows]).transform("quantile", max(SLAB_ROWS / len(rows), 1 / 16))
    return np.asarray(rows[(values <= limits).to_numpy()])


def neighbourhoods(values: Array, seed: int) -> Iterator[Array]:
    """Yield the rows in blocks of bounded size, halving them in random directions, so near rows mostly share one."""
    rng, waiting = np.random.default_rng(seed), [np.arange(len(values))]
    while waiting:
        rows = waiting.pop()
        if len(rows) <= _BLOCK_ROWS:
            yield rows
            continue
        half = len(rows) // 2
        order = np.argpartition(values[rows] @ rng.normal(size=values.shape[1]), half)
        waiting += [rows[order[:half]], rows[order[half:]]]


def fits_one_block(values: Array) -> bool:
    return len(values) <= _BLOCK_ROWS
