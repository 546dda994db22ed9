"""Tests for outliers, each of which gives 1 for an outlier and 0 otherwise, and what is done with their flags."""

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.operations.base import Columnwise, Operation, mask_of, require, require_indices
from featwise.operations.structure import columns_of
from featwise.table import Schema, Table

FLAG_COLUMN = Schema.numeric(["outlier"])


class OutOfBounds(Columnwise, kind="out_of_bounds"):
    """Whether each cell lies below its column's ``low`` or above its ``high``."""

    low: Array
    high: Array

    def output(self, schema: Schema) -> Schema:
        require(self.low.shape == self.high.shape == (schema.width,), "bounds do not fit their columns")
        return Schema(schema.width)

    def compute(self, table: Table) -> Matrix:
        values = table.dense()
        return ((values < self.low) | (values > self.high)).astype(np.float32)


class FarFrom(Operation, kind="far_from"):
    """Whether a row's ``k``-th nearest row of ``reference`` is farther than ``limit``.

    With ``skip_itself``, one reference row that equals the row is not counted, so that training rows and new rows
    are judged alike.
    """

    reference: Array
    k: int
    limit: float
    skip_itself: bool = False

    def output(self, schema: Schema) -> Schema:
        require(self.reference.ndim == 2 and self.reference.shape[1] == schema.width, "neighbours have other columns")
        require(1 <= self.k <= len(self.reference) - self.skip_itself, "there are too few neighbours")
        return FLAG_COLUMN

    def compute(self, table: Table) -> Matrix:
        distances = kth_distance(table.dense(), self.reference, self.k, skip_itself=self.skip_itself)
        return (distances > self.limit).astype(np.float32)[:, None]


class InStrayCluster(Operation, kind="in_stray_cluster"):
    """Whether the centre nearest to a row is one of those marked ``stray``."""

    centres: Array
    stray: Array

    def output(self, schema: Schema) -> Schema:
        fits = self.stray.ndim == 1 and self.centres.shape == (len(self.stray), schema.width)
        require(fits and len(self.stray), "cluster centres have the wrong size")
        return FLAG_COLUMN

    def compute(self, table: Table) -> Matrix:
        from featwise.kernels.neighbours import nearest

        return self.stray.astype(np.float32)[nearest(table.dense(), self.centres, 1)[0]]


class MarkOutliers(Operation, kind="mark_outliers"):
    """Run ``test`` on ``columns``; it gives a flag for each cell, or one for the row.

    With ``blank`` the outlying cells become missing. Otherwise a last column tells which rows have any.
    """

    columns: Array
    test: Operation
    blank: bool

    def output(self, schema: Schema) -> Schema:
        require_indices(self.columns, schema.width, "a tested column")
        require(self.test.output(schema.take(self.columns)).width in (1, len(self.columns)), "flags do not fit")
        return schema if self.blank else schema.join(FLAG_COLUMN)

    def inputs(self, schema: Schema) -> list[Schema]:
        return [schema.take(self.columns)]

    def flags(self, table: Table) -> Array:
        return self.test.apply(columns_of(table, self.columns)).dense() > 0

    def mark(self, table: Table, flags: Array) -> Array:
        if not self.blank:
            return np.column_stack([table.dense(), flags.any(axis=1)])
        cells = np.zeros(table.shape, bool)
        cells[:, self.columns] = flags
        return np.where(cells, np.nan, table.dense())

    def compute(self, table: Table) -> Matrix:
        return self.mark(table, self.flags(table))

    def needs(self, schema: Schema, wanted: Array) -> Array:
        tested = schema.take(self.columns)
        flags = np.ones(self.test.output(tested).width, bool)
        if self.blank and len(flags) == len(self.columns):
            flags = wanted[self.columns]
        elif not wanted[self.columns if self.blank else -1].any():
            return wanted[: schema.width]
        read = self.columns[self.test.needs(tested, flags)]
        return np.asarray(wanted[: schema.width] | mask_of(read, schema.width))


def kth_distance(rows: Array, reference: Array, k: int, *, skip_itself: bool) -> Array:
    """Return each row's distance to its ``k``-th nearest reference row, not counting one exact match if asked."""
    from featwise.kernels.neighbours import nearest

    squared = nearest(rows, reference, k + skip_itself)[1]
    place = k - 1 + (skip_itself & (squared == 0).any(axis=1))
    return np.asarray(np.sqrt(squared[np.arange(len(rows)), place]))
