"""Missing values: drop the row, or fill in a typical value of the column or of the class."""

import numpy as np

from featwise.arrays import Array
from featwise.errors import listed, warn
from featwise.kernels.columnwise import column_summary
from featwise.methods.base import check_choice, estimator
from featwise.methods.cost import Size
from featwise.methods.prepare.columns import ColumnStep, RowFilter, date_mask, text_mask
from featwise.methods.prepare.order import SortedColumns
from featwise.operations.base import Operation
from featwise.operations.fill import Fill
from featwise.operations.structure import Chain, columns_of
from featwise.table import Labelled, Table


@estimator
class MissingRowDropper(RowFilter):
    """Leave out the training rows that have a missing value. ``transform`` keeps every row as it is.

    It acts in a recipe, or in ``Staged``; a plain ``Pipeline`` cannot drop rows.

    Parameters
    ----------
    columns : names, positions or a mask
        Where to look. The default is every column that has any value.

    Examples
    --------
    >>> from featwise import KNN, MissingRowDropper, Staged
    >>> model = Staged(MissingRowDropper(), KNN(1)).fit([[0, 0], [9, 9], [8, None]], list("aba"))
    >>> model.predict([[8, None]]).tolist()
    ['b']
    """

    keeps_sparse = True

    def _learn(self, data: Labelled) -> Operation:
        table = data.table
        empty = np.isnan(table.dense()).all(axis=0) if table.has_missing else np.zeros(table.schema.width, bool)
        self.columns_ = self._chosen(table.schema, np.asarray(~empty))
        return Chain(())

    def kept_rows(self, table: Table) -> Array:
        if not table.has_missing:
            return np.ones(len(table), bool)
        return np.asarray(~np.isnan(table.dense())[:, self.columns_].any(axis=1))


@estimator
class Imputer(ColumnStep):
    """Fill missing numbers with their column's training mean or median, and missing categories with its mode.

    A date gets the middle one of the known dates. A column with no known value stays empty, with a warning.

    Parameters
    ----------
    strategy : "mean", "median" or "mode"
        For numbers. Of equally frequent values the lowest, or the first level, is the mode.
    columns : names, positions or a mask
        The default is every column but free text.

    Examples
    --------
    >>> import pandas as pd
    >>> from featwise import Imputer
    >>> frame = pd.DataFrame({"age": [20, None, 40], "city": ["Brno", "Brno", None]})
    >>> Imputer().fit_transform(frame).to_numpy().tolist()
    [[20.0, 'Brno'], [30.0, 'Brno'], [40.0, 'Brno']]
    """

    strategy: str = "mean"

    def _learn(self, data: Labelled) -> Fill:
        check_choice("strategy", self.strategy, _STATISTICS)
        schema = data.table.schema
        self.columns_ = self._chosen(schema, ~text_mask(schema))
        values = self._typical(data)
        if len(empty := self.columns_[np.isnan(values[self.columns_])]):
            warn(f"There is no value in {listed(schema.take(empty).names)} to fill the missing cells with.")
        return Fill(values)

    def _typical(self, data: Labelled) -> Array:
        """Return a value for each chosen column, and NaN for the others."""
        schema, chosen = data.table.schema, self.columns_
        nominal, dates = schema.nominal[chosen], date_mask(schema)[chosen]
        values = np.full(schema.width, np.nan)
        for mask, statistic in ((nominal, _modes), (dates, _middles), (~nominal & ~dates, _STATISTICS[self.strategy])):
            if mask.any():
                values[chosen[mask]] = statistic(columns_of(data.table, chosen[mask]).dense())
        return values


@estimator
class ClassImputer(Imputer):
    """Fill the training rows' missing values with the mean or mode of their own class.

    New rows have no label, so ``transform`` fills in the overall value, as ``Imputer`` does. The class values reach
    only the next step's training rows, in a recipe or in ``Staged``. Those rows reveal their class: never score on
    them. A class with no known value in a column gets the overall one. The parameters are ``Imputer``'s.

    Examples
    --------
    >>> from featwise import ClassImputer
    >>> imputer = ClassImputer().fit([[1], [None], [5], [9]], list("aabb"))
    >>> imputer.class_values_.tolist(), imputer.transform([[None]]).tolist()
    ([[1.0], [7.0]], [[5.0]])
    """

    target = "classes"

    changes_rows = True

    def cost(self, size: Size) -> float:
        return 2e-4 * size.classes + 3 * super().cost(size)

    def _learn(self, data: Labelled) -> Fill:
        overall = super()._learn(data)
        values = np.tile(overall.values, (data.n_classes, 1))
        for label in np.unique(data.y).tolist():
            values[label] = self._typical(data.rows(data.y == label))
        self.class_values_ = np.where(np.isnan(values), overall.values, values)
        return overall

    def training_rows(self, data: Labelled) -> Labelled:
        if not data.table.has_missing:
            return data
        values = data.table.dense()
        return data.with_table(Table(np.where(np.isnan(values), self.class_values_[data.y], values), data.table.schema))


def _means(values: Array) -> Array:
    return np.asarray(column_summary(values)[0])


def _medians(values: Array) -> Array:
    return np.asarray(SortedColumns.of(values).quantiles(0.5)[0])


def _middles(values: Array) -> Array:
    order = SortedColumns.of(values)
    return order.at((order.known - 1) // 2)[:, 0]


def _modes(values: Array) -> Array:
    modes = np.full(values.shape[1], np.nan)
    for j, column in enumerate(values.T):
        found, counts = np.unique(column[~np.isnan(column)], return_counts=True)
        if len(found):
            modes[j] = found[counts.argmax()]
    return modes


_STATISTICS = {"mean": _means, "median": _medians, "mode": _modes}
