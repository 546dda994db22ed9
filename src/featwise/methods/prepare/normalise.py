"""Putting numeric columns on a common scale."""

import numpy as np

from featwise.errors import InputError
from featwise.kernels.columnwise import column_summary
from featwise.methods.base import check_number, estimator
from featwise.methods.prepare.columns import ColumnStep
from featwise.operations.base import Operation
from featwise.operations.cells import Rescale
from featwise.operations.structure import columns_of
from featwise.table import Labelled


@estimator
class ZScoreNormaliser(ColumnStep):
    """Subtract each numeric column's mean and divide by its standard deviation (divisor n), as ``StandardScaler`` does.

    Missing cells stay missing, a constant column becomes 0, and the other columns pass unchanged.

    Parameters
    ----------
    columns : names, positions or a mask
        The default is every numeric column.

    Examples
    --------
    >>> from featwise import ZScoreNormaliser
    >>> ZScoreNormaliser().fit_transform([[10], [30]]).tolist()
    [[-1.0], [1.0]]
    """

    def _learn(self, data: Labelled) -> Operation:
        columns = self._numeric(data.table.schema)
        mean, spread, _, _ = column_summary(columns_of(data.table, columns).dense())
        return Rescale(columns, np.nan_to_num(mean), np.where(spread > 0, spread, 1), 0.0, 1.0)


@estimator
class MinMaxNormaliser(ColumnStep):
    """Map each numeric column's least and greatest training values to the ends of a range, as ``MinMaxScaler`` does.

    New values may leave the range. Missing cells stay missing, and the other columns pass unchanged.

    Parameters
    ----------
    feature_range : (low, high)
    columns : names, positions or a mask
        The default is every numeric column.

    Examples
    --------
    >>> from featwise import MinMaxNormaliser
    >>> MinMaxNormaliser().fit([[10], [30]]).transform([[15], [40]]).tolist()
    [[0.25], [1.5]]
    """

    feature_range: tuple[float, float] | list[float] = (0, 1)

    def _learn(self, data: Labelled) -> Operation:
        low, high = self._ends()
        columns = self._numeric(data.table.schema)
        _, _, least, most = column_summary(columns_of(data.table, columns).dense())
        return Rescale(columns, np.nan_to_num(least), np.where(most > least, most - least, 1), low, high - low)

    def _ends(self) -> tuple[float, float]:
        ends = self.feature_range
        if isinstance(ends, list | tuple) and len(ends) == 2:
            for end in ends:
                check_number("Each end of feature_range", end, -1e300, 1e300)
            if ends[0] < ends[1]:
                return float(ends[0]), float(ends[1])
        raise InputError(f"feature_range must be a low and a higher number, such as [0, 1], not {ends!r}.")
