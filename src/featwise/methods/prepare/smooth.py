"""Smoothing noisy numbers, by bins or by regression."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone, is_regressor
from sklearn.linear_model import LinearRegression

from featwise.arrays import Array, Matrix
from featwise.errors import InputError
from featwise.kernels.sorted_rows import segment_means
from featwise.methods.base import check_choice, check_number, estimator
from featwise.methods.cost import Size
from featwise.methods.encoding import learn_encoding
from featwise.methods.prepare.columns import MAX_LEVELS, ColumnStep, text_mask
from featwise.methods.prepare.discretise import MAX_BINS
from featwise.methods.prepare.order import SortedColumns, midway
from featwise.operations.affine import Affine
from featwise.operations.base import Operation
from featwise.operations.cells import Piecewise, Replace
from featwise.operations.structure import Chain, SideBySide, TakeColumns, columns_of
from featwise.table import Labelled, Schema, Table

_MAX_WORK = 2e11
"""The most multiplications that the regressions may take: about a minute."""


@estimator
class BinSmoother(ColumnStep):
    """Sort each numeric column into bins of equal depth, and replace each value by its bin's mean or nearer end.

    Equal values share a bin, new values are binned by the midpoints between bins, and a value midway between its
    bin's ends gets the lower one. Han and Kamber, *Data Mining: Concepts and Techniques*, chapter 3.

    Parameters
    ----------
    n_bins : int
    by : "means" or "boundaries"
    columns : names, positions or a mask
        The default is every numeric column.

    Examples
    --------
    >>> from featwise import BinSmoother
    >>> prices = [[4], [8], [15], [21], [21], [24], [25], [28], [34]]
    >>> BinSmoother(3).fit_transform(prices).ravel().tolist()
    [9.0, 9.0, 9.0, 22.0, 22.0, 22.0, 29.0, 29.0, 29.0]
    """

    n_bins: int = 10
    by: str = "means"

    def cost(self, size: Size) -> float:
        return size.sorting_cost

    def _learn(self, data: Labelled) -> Operation:
        check_number("n_bins", self.n_bins, 1, MAX_BINS, whole=True)
        check_choice("way to smooth", self.by, ("means", "boundaries"))
        columns = self._numeric(data.table.schema)
        order = SortedColumns.of(columns_of(data.table, columns).dense())
        edges = order.equal_depth(min(self.n_bins, len(data)))
        starts, stops = edges[:, :-1], edges[:, 1:]
        knots = order.cuts(stops)
        if self.by == "means":
            heights = segment_means(order.rows, edges)
        else:
            low, high = order.at(starts), order.at(stops - 1)
            middles = np.where(stops > starts, midway(low, high), knots)
            knots, heights = _interleaved(middles, knots), _interleaved(low, high)
        seen = order.known[:, 0] > 0
        return Piecewise(columns[seen], knots[seen], heights[seen], sloped=False)


def _interleaved(first: Array, second: Array) -> Array:
    return np.stack([first, second], axis=2).reshape(len(first), 2 * first.shape[1])


@estimator
class RegressionSmoother(ColumnStep):
    """Replace numeric columns by their fitted values from the other columns. Missing cells get fitted values too.

    With as many predictors as rows, least squares fits the training values exactly and so smooths nothing: name a few.

    Parameters
    ----------
    predictors : names, positions or a mask
        The default is every other column but free text. Nominal columns count as indicators.
    estimator : a scikit-learn regressor
        The default is ``LinearRegression``, the only one that a model file can hold.
    columns : names, positions or a mask
        The default is every numeric column.

    Examples
    --------
    >>> from featwise import RegressionSmoother
    >>> RegressionSmoother(columns=1).fit_transform([[0, 0], [1, 4], [2, 2]]).round(9).tolist()
    [[0.0, 1.0], [1.0, 2.0], [2.0, 3.0]]
    """

    predictors: Any = None
    estimator: BaseEstimator | None = None

    def cost(self, size: Size) -> float:
        return size.width * (1e-3 + size.cells * (3e-8 + 5e-10 * size.width))

    def may_hang(self, size: Size) -> bool:
        # With many columns, or chosen ones, its own limit applies.
        return self.columns is None and self.predictors is None and size.columns <= 300

    def _learn(self, data: Labelled) -> Operation:
        if self.estimator is not None and not (hasattr(self.estimator, "get_params") and is_regressor(self.estimator)):
            raise InputError(f"estimator must be a scikit-learn regressor, not {self.estimator!r}.")
        table, schema = data.table, data.table.schema
        inputs = np.flatnonzero(~text_mask(schema)) if self.predictors is None else schema.find(self.predictors)
        values = table.dense()
        columns = [
            j for j in self._numeric(schema).tolist() if (inputs != j).any() and not np.isnan(values[:, j]).all()
        ]
        if not columns:
            return Chain(())
        encoding = learn_encoding(table.take(inputs), max_levels=MAX_LEVELS)
        numbers, origins = encoding.compute(table.take(inputs)), inputs[encoding.origins]
        if len(columns) * numbers.size * min(numbers.shape) > _MAX_WORK or len(columns) * len(origins) > 1e7:
            raise InputError(
                f"Smoothing {len(columns):,} columns from {len(inputs):,} would take too long. "
                "Name fewer columns or predictors."
            )
        fits = [self._regression(numbers, np.flatnonzero(origins != j), values[:, j]) for j in columns]
        fitted = Chain((replace(encoding, origins=origins), SideBySide(tuple(fits))))
        return Replace(np.array(columns), fitted)

    def _regression(self, numbers: Array, used: Array, column: Array) -> Operation:
        known = ~np.isnan(column)
        model = LinearRegression() if self.estimator is None else clone(self.estimator)
        model.fit(numbers[np.ix_(known, used)], column[known].astype(np.float64))
        fit = Affine(model.coef_[:, None], np.array([model.intercept_])) if self.estimator is None else Regressor(model)
        return Chain((TakeColumns(used), fit))


class Regressor(Operation):
    """A user's fitted regressor. It has no kind, since a model file cannot hold it."""

    model: BaseEstimator

    def output(self, schema: Schema) -> Schema:
        return Schema(1)

    def compute(self, table: Table) -> Matrix:
        return np.reshape(self.model.predict(table.dense()), (len(table), 1))
