"""Values that lie far out in their own column."""

import numpy as np
from scipy.special import stdtrit

from featwise.arrays import Array
from featwise.kernels.columnwise import column_summary
from featwise.methods.base import check_choice, check_number, estimator
from featwise.methods.cost import Size
from featwise.methods.prepare.order import SortedColumns
from featwise.methods.prepare.outliers import OutlierStep, fences
from featwise.operations.base import Operation
from featwise.operations.outliers import OutOfBounds
from featwise.table import Table


@estimator
class ColumnOutliers(OutlierStep):
    """Find values that lie far out in their own column. A column of zeros and ones has none.

    Parameters
    ----------
    rule : "z", "iqr" or "grubbs"
        More than ``threshold`` standard deviations from the mean (3); more than ``threshold`` interquartile ranges
        beyond the quartiles (1.5); or Grubbs's (1969) two-sided test at the level ``threshold`` (0.05), repeated
        without the farthest value until it finds no more.
    threshold : float
    action, columns : as in every search for outliers

    Examples
    --------
    >>> from featwise import ColumnOutliers
    >>> ColumnOutliers("iqr").fit_transform([[1], [2], [3], [4], [50]])[:, 1].tolist()
    [0.0, 0.0, 0.0, 0.0, 1.0]
    """

    rule: str = "z"
    threshold: float | None = None

    def cost(self, size: Size) -> float:
        return size.sorting_cost

    def _learn_test(self, table: Table) -> tuple[Operation, None]:
        check_choice("rule", self.rule, _RULES)
        bounds, usual, largest = _RULES[self.rule]
        threshold = usual if self.threshold is None else self.threshold
        check_number("threshold", threshold, 1e-12, largest)
        values = table.dense()
        low, high = bounds(values, threshold)
        # A rare indicator is far from its mean by nature. The first rows rule out nearly every other column.
        exempt = _indicators(values[:20])
        exempt[exempt] = _indicators(values[:, exempt])
        return OutOfBounds(np.where(exempt, -np.inf, low), np.where(exempt, np.inf, high)), None


def _indicators(values: Array) -> Array:
    return np.asarray(((values == 0) | (values == 1) | np.isnan(values)).all(axis=0))


def _z_bounds(values: Array, reach: float) -> tuple[Array, Array]:
    mean, spread, _, _ = column_summary(values)
    return mean - reach * spread, mean + reach * spread


def grubbs_critical(n: int, level: float) -> float:
    """Return the value of max|x − mean| / s that a normal sample of ``n`` exceeds with probability ``level``."""
    t = stdtrit(n - 2, level / (2 * n))
    return float((n - 1) / np.sqrt(n) * np.sqrt(t * t / (n - 2 + t * t)))


def _grubbs_bounds(values: Array, level: float) -> tuple[Array, Array]:
    order = SortedColumns.of(values)
    bounds = [_grubbs(row[:known], level) for row, known in zip(order.rows, order.known[:, 0], strict=True)]
    low, high = np.reshape(bounds, (len(bounds), 2)).T
    return low, high


def _grubbs(values: Array, level: float) -> tuple[float, float]:
    """Return the bounds of what the repeated test accepts among ascending values."""
    if len(values) < 3:
        return -np.inf, np.inf
    middle = len(values) // 2
    offsets = values - values[middle]
    # Sums that run outwards from the median, so that taking off a huge value cancels nothing.
    sums, squares = (
        np.concatenate([-np.cumsum(part[:middle][::-1])[::-1], [0], np.cumsum(part[middle:])])
        for part in (offsets, offsets**2)
    )
    start, stop = 0, len(values)
    while True:
        n = stop - start
        mean = (sums[stop] - sums[start]) / n
        reach = grubbs_critical(n, level) * np.sqrt(max(squares[stop] - squares[start] - n * mean**2, 0) / (n - 1))
        below, above = mean - offsets[start], offsets[stop - 1] - mean
        if max(below, above) <= reach or n == 3:
            return values[middle] + mean - reach, values[middle] + mean + reach
        start, stop = (start + 1, stop) if below > above else (start, stop - 1)


_RULES = {"z": (_z_bounds, 3, 1e6), "iqr": (fences, 1.5, 1e6), "grubbs": (_grubbs_bounds, 0.05, 0.5)}
