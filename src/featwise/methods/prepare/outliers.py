"""What every search for outliers shares."""

from dataclasses import KW_ONLY

import numpy as np

from featwise.arrays import Array
from featwise.methods.base import check_choice, estimator
from featwise.methods.prepare.columns import RowFilter
from featwise.methods.prepare.order import SortedColumns
from featwise.operations.base import Operation
from featwise.operations.outliers import MarkOutliers, OutOfBounds
from featwise.operations.structure import Chain, columns_of
from featwise.table import Labelled, Table


@estimator
class OutlierStep(RowFilter):
    """A search for outliers in numeric columns. A subclass supplies ``_learn_test``.

    Parameters
    ----------
    action : "flag", "drop" or "missing"
        Add a 0/1 column called ``outlier``; leave out those training rows, in a recipe or in ``Staged``; or make
        the outlying cells missing. Flagging is the default because an outlier may be correct.
    columns : names, positions or a mask
        The default is every numeric column.

    Attributes
    ----------
    outliers_ : mask of the outlying training rows
    """

    _: KW_ONLY
    action: str = "flag"

    def _learn_test(self, table: Table) -> tuple[Operation, Array | None]:
        """Learn a test from the chosen columns. Return it, and the training rows' flags if those are at hand."""
        raise NotImplementedError

    def _learn(self, data: Labelled) -> Operation:
        check_choice("action", self.action, ("flag", "drop", "missing"))
        table = data.table
        columns = self._numeric(table.schema)
        test, flags = self._learn_test(columns_of(table, columns))
        marker = MarkOutliers(columns, test, blank=self.action == "missing")
        self._flags = marker.flags(table) if flags is None else flags[:, None]
        self.outliers_ = np.asarray(self._flags.any(axis=1))
        return Chain(()) if self.action == "drop" else marker

    def kept_rows(self, table: Table) -> Array:
        return ~self.outliers_ if self.action == "drop" else np.ones(len(table), bool)

    def training_rows(self, data: Labelled) -> Labelled:
        marker = self.operation_
        if not isinstance(marker, MarkOutliers):
            return super().training_rows(data)
        return data.with_table(Table(marker.mark(data.table, self._flags), marker.output(data.table.schema)))


def finds_nothing(table: Table) -> tuple[Operation, None]:
    """Return the test for a table with too few rows or columns to tell."""
    return OutOfBounds(np.full(table.schema.width, -np.inf), np.full(table.schema.width, np.inf)), None


def fences(values: Array, reach: float) -> tuple[Array, Array]:
    """Return the values ``reach`` interquartile ranges below and above each column's quartiles."""
    first, third = SortedColumns.of(values).quantiles(0.25, 0.75)
    return first - reach * (third - first), third + reach * (third - first)
