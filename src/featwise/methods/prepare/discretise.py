"""Cutting numeric columns into intervals without looking at the labels."""

import numpy as np
from sklearn.preprocessing import KBinsDiscretizer

from featwise.arrays import Array
from featwise.kernels.columnwise import column_summary
from featwise.methods.base import check_choice, check_number, estimator
from featwise.methods.cost import Size
from featwise.methods.prepare.columns import ColumnStep, LevelMaker
from featwise.methods.prepare.order import SortedColumns, midway
from featwise.operations.base import Operation
from featwise.operations.bins import Bins
from featwise.operations.structure import columns_of
from featwise.table import Labelled

MAX_BINS = 1000


@estimator
class BinDiscretizer(ColumnStep, LevelMaker):
    """Turn numeric columns into nominal ones whose levels are intervals, such as ``(2, 5]``.

    A value on a cut falls in the lower interval, the outer intervals are unbounded, and missing cells stay missing.
    An array comes back with the intervals' numbers, from 0.

    Parameters
    ----------
    n_bins : int
        A column with few distinct values may get fewer.
    strategy : "depth", "width" or "kmeans"
        Equal numbers of rows, with equal values in one bin and cuts midway between bins; equal widths; or the
        one-dimensional k-means of scikit-learn's ``KBinsDiscretizer``.
    columns : names, positions or a mask
        The default is every numeric column.

    Attributes
    ----------
    cuts_ : each input column's cut points, or ``None`` where it is not cut

    Examples
    --------
    >>> from featwise import BinDiscretizer
    >>> BinDiscretizer(2).fit([[1], [2], [4], [9]]).transform([[0], [5]]).tolist()
    [[0.0], [1.0]]
    """

    n_bins: int = 5
    strategy: str = "depth"

    def cost(self, size: Size) -> float:
        return 3e-5 * size.width + size.sorting_cost

    def _learn(self, data: Labelled) -> Operation:
        check_number("n_bins", self.n_bins, 2, MAX_BINS, whole=True)
        check_choice("strategy", self.strategy, _STRATEGIES)
        schema = data.table.schema
        columns = self._numeric(schema)
        points = _STRATEGIES[self.strategy](columns_of(data.table, columns).dense(), self.n_bins)
        kept = np.isfinite(points)
        kept[:, 1:] &= points[:, 1:] > points[:, :-1]
        bins = Bins(columns, kept.sum(axis=1), points[kept])
        self.cuts_ = list(map(bins.by_column().get, range(schema.width)))
        return bins


# Each returns a row of ascending cuts per column. A cut that repeats or is not finite stands for none.


def _equal_depth(values: Array, n_bins: int) -> Array:
    order = SortedColumns.of(values)
    return order.cuts(order.equal_depth(n_bins)[:, 1:-1])


def _equal_width(values: Array, n_bins: int) -> Array:
    least, most = column_summary(values)[2:, :, None]
    return np.where(most > least, least + (most - least) * np.arange(1, n_bins) / n_bins, np.nan)


def _kmeans(values: Array, n_bins: int) -> Array:
    points = np.full((values.shape[1], n_bins - 1), np.nan)
    for row, column in zip(points, values.T, strict=True):
        known = column[~np.isnan(column)].astype(np.float64)
        distinct = np.unique(known)
        cuts = midway(distinct[:-1], distinct[1:])
        if len(distinct) > n_bins:
            # scikit-learn merges bins narrower than 1e-8, whatever the column's unit.
            origin, unit = distinct[0], (distinct[-1] - distinct[0]) / 1e6
            binner = KBinsDiscretizer(n_bins, encode="ordinal", strategy="kmeans", random_state=0)
            cuts = origin + unit * binner.fit((known[:, None] - origin) / unit).bin_edges_[0][1:-1]
        row[: len(cuts)] = cuts
    return points


_STRATEGIES = {"depth": _equal_depth, "width": _equal_width, "kmeans": _kmeans}
