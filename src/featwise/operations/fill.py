"""Operations that fill missing cells."""

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.operations.base import Columnwise, Operation, require, require_indices
from featwise.table import Schema, Table


class Fill(Columnwise, kind="fill"):
    """Each column's missing cells get its entry of ``values``, which is NaN for a column that is left alone."""

    values: Array

    def output(self, schema: Schema) -> Schema:
        require(self.values.shape == (schema.width,) and not np.isinf(self.values).any(), "unusable fill values")
        coded = schema.nominal & ~np.isnan(self.values)
        codes = self.values[coded]
        require(((codes >= 0) & (codes < schema.levels[coded]) & (codes % 1 == 0)).all(), "a fill is not a level")
        return schema

    def compute(self, table: Table) -> Matrix:
        from featwise.kernels.columnwise import rescale

        if table.is_sparse and not table.has_missing:
            return table.values.copy()
        return rescale(table.dense(), np.zeros(len(self.values)), np.ones(len(self.values)), self.values)


class FillPredicted(Operation, kind="fill_predicted"):
    """Missing cells of ``columns`` get what ``predictor`` makes of their rows.

    The predictor gives one value for each numeric column, or one score for each level of a single nominal column.
    """

    columns: Array
    predictor: Operation

    def output(self, schema: Schema) -> Schema:
        require_indices(self.columns, schema.width, "a filled column")
        width, levels = self.predictor.output(schema).width, schema.levels[self.columns]
        fits = len(levels) == 1 and 0 < width <= levels[0] if levels.any() else width == len(levels)
        require(fits, "a predictor of missing values has the wrong number of columns")
        return schema

    def compute(self, table: Table) -> Matrix:
        out = np.array(table.dense(), np.float64)
        rows = np.flatnonzero(np.isnan(out[:, self.columns]).any(axis=1))
        if len(rows):
            guesses = self.predictor.apply(table.rows(rows)).dense()
            if table.schema.nominal[self.columns].any():
                guesses = guesses.argmax(axis=1, keepdims=True)
            block = np.ix_(rows, self.columns)
            out[block] = np.where(np.isnan(out[block]), guesses, out[block])
        return out

    def needs(self, schema: Schema, wanted: Array) -> Array:
        if not wanted[self.columns].any():
            return wanted
        return np.asarray(wanted | self.predictor.needs(schema, np.ones(self.predictor.output(schema).width, bool)))


class ChainedRegressions(Operation, kind="chained_regressions"):
    """Missing cells start at 0. Then those of each of ``targets`` in turn become a linear function of their row."""

    targets: Array
    weights: Array
    offsets: Array

    def output(self, schema: Schema) -> Schema:
        require_indices(self.targets, schema.width, "a predicted column")
        shaped = self.weights.shape == (len(self.targets), schema.width) and self.offsets.shape == self.targets.shape
        require(shaped and not schema.categories, "regressions do not fit their columns")
        return schema

    def compute(self, table: Table) -> Matrix:
        gaps = np.isnan(table.dense())
        out = np.where(gaps, 0.0, table.dense()).astype(np.float64, order="C", copy=False)
        rows = {j: np.flatnonzero(gaps[:, j]) for j in set(self.targets.tolist())}
        for j, weights, offset in zip(self.targets.tolist(), self.weights, self.offsets, strict=True):
            out[rows[j], j] = out[rows[j]] @ weights + offset
        return out
