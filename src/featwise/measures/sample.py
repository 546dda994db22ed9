"""Cutting a table down to what the measures can afford."""

from dataclasses import replace

import numpy as np

from featwise.arrays import Array
from featwise.errors import listed
from featwise.evaluation.sampling import sample_rows, subsample
from featwise.methods.encoding import MAX_LEVELS
from featwise.operations.structure import columns_of
from featwise.table import Labelled, Table

MAX_ROWS = 5_000
MAX_CLASSES = 100
_LEAST_ROWS = 1_000
_DENSE_CELLS = 25_000_000
_SPARSE_CELLS = 10_000_000


def bounded_sample(data: Labelled, seed: int) -> tuple[Labelled, list[str]]:
    """Return a dense table of bounded size in which every class has rows, and notes on what it lacks.

    Its weights, if it is a sample, undo the larger share that rare classes get. The table's own are not used.
    """
    schema, notes = data.table.schema, []
    columns = np.arange(schema.width)
    if 0 < len(schema.text) < schema.width:
        columns = np.setdiff1d(columns, list(schema.text))
        notes.append(f"Free text counts in the simple measures only: {listed(schema.take(sorted(schema.text)).names)}.")

    counts = data.class_counts
    classes = np.sort(np.argsort(-counts, kind="stable")[: min(MAX_CLASSES, np.count_nonzero(counts))])
    if len(classes) < np.count_nonzero(counts):
        notes.append(f"Beyond the simple measures and class entropy, only the {MAX_CLASSES} largest classes count.")
    rows = np.flatnonzero(np.isin(data.y, classes))
    y = np.searchsorted(classes, data.y[rows])

    cells = _SPARSE_CELLS if data.table.is_sparse else _DENSE_CELLS
    chosen, stands_for = sample_rows(y, int(np.clip(cells // len(columns), _LEAST_ROWS, MAX_ROWS)), seed)
    table = _part(data.table, rows[chosen], columns, cells // len(chosen), seed)
    weights = None if len(chosen) == len(rows) else stands_for / stands_for.sum()
    groups = None if data.groups is None else data.groups[rows[chosen]]
    return Labelled(_with_few_levels(table), y[chosen], data.classes[classes], weights, groups), notes


def random_columns(data: Labelled, most: int, seed: int, *, encoded: bool = True) -> Labelled:
    """Return a fair sample of at most ``most`` columns, counted once ``encoded`` or else as they are."""
    order = np.random.default_rng(seed).permutation(data.table.schema.width)
    columns = first_that_fit(data.table, order, most) if encoded else np.sort(order[:most])
    return data.with_table(columns_of(data.table, columns))


def first_that_fit(table: Table, order: Array, most: int) -> Array:
    """Return, ascending, the first columns in ``order`` that fill at most ``most`` once encoded; at least one."""
    levels = table.schema.levels[order]
    count = np.searchsorted(np.cumsum(np.where(levels > 2, levels, 1)), most, side="right")
    return np.sort(order[: max(1, count)])


def fullest_first(filled: Array, seed: int) -> Array:
    """Order columns by their numbers of cells that are not zero, the equal ones at random."""
    return np.lexsort((np.random.default_rng(seed).permutation(len(filled)), -filled))


def _part(table: Table, rows: Array, columns: Array, most_columns: int, seed: int) -> Table:
    if table.is_sparse:
        table = table.rows(rows)
        if len(columns) > most_columns:
            used, filled = np.unique(table.values.indices, return_counts=True)
            table = table.take(np.sort(used[fullest_first(filled, seed)[:most_columns]]) if len(used) else [0])
        return Table(table.dense(), table.schema)
    columns = np.sort(subsample(columns, most_columns, seed))
    if len(columns) < table.schema.width:
        return Table(table.values[np.ix_(rows, columns)], table.schema.take(columns))
    return table if len(rows) == len(table) else table.rows(rows)


def _with_few_levels(table: Table) -> Table:
    many = np.flatnonzero(table.schema.levels > MAX_LEVELS).tolist()
    if not many:
        return table
    values, categories = table.values.copy(), dict(table.schema.categories)
    for j in many:
        known = ~np.isnan(values[:, j])
        values[known, j] = by_frequency(values[known, j].astype(np.intp), MAX_LEVELS)
        categories[j] = tuple(map(str, range(MAX_LEVELS)))
    return Table(values, replace(table.schema, categories=categories))


def by_frequency(codes: Array, most: int, counted: Array | slice = slice(None)) -> Array:
    """Number levels from the most frequent among the ``counted`` rows, merging the rest into the last of ``most``."""
    counts = np.bincount(codes[counted], minlength=codes.max(initial=0) + 1)
    return np.asarray(np.minimum(np.argsort(np.argsort(-counts, kind="stable")), most - 1)[codes])
