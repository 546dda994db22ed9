"""Numeric columns in sorted order, dense or sparse alike: the ground for cuts and ranks."""

from dataclasses import dataclass

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.kernels import cuts
from featwise.kernels.midranks import midranks
from featwise.methods.base import check_number
from featwise.methods.score.counts import Counts
from featwise.methods.score.target import Target


@dataclass(frozen=True, eq=False)
class Cells:
    """A block's known cells as ``kernels.cuts`` takes them, and the weight of its missing ones per column and class."""

    starts: Array
    values: Array
    labels: Array
    weights: Array
    missing: Array

    @classmethod
    def of(cls, block: Matrix, target: Target) -> "Cells":
        missing = np.zeros((block.shape[1], target.n_classes))
        return cls(*cuts.line_up(*_sort(block), target.y, target.weights, missing), missing)

    def mdl_marks(self, target: Target, *, by_candidates: bool = True) -> Array:
        """Mark Fayyad and Irani's cuts. Naming a cut costs the log of the number of candidates, or else of rows."""
        cells = self.starts, self.values, self.labels, self.weights
        return cuts.mark_mdl(*cells, target.n_classes, target.xlogx, by_candidates)

    def quantile_marks(self, n_bins: int) -> Array:
        marks = np.zeros(len(self.values), bool)
        cuts.mark_quantiles(self.starts, self.values, self.weights, int(n_bins), marks)
        return marks

    def marks(self, target: Target, bins: int | str) -> Array:
        """Mark the cuts that the parameter ``bins`` asks for."""
        return self.mdl_marks(target) if isinstance(bins, str) else self.quantile_marks(bins)

    def cuts(self, marks: Array) -> tuple[Array, Array]:
        """Return all columns' cut points, end to end, and where each column's begin."""
        places = np.flatnonzero(marks)
        low, high = self.values[places - 1], self.values[places]
        middle = low / 2 + high / 2
        return np.where(middle < high, middle, low), np.searchsorted(places, self.starts)

    def counts(self, marks: Array) -> Counts:
        starts = np.searchsorted(np.flatnonzero(marks), self.starts) + 2 * np.arange(len(self.starts))
        counts = Counts.empty(starts, self.missing.shape[1])
        cuts.count_bins(self.starts, self.labels, self.weights, marks, self.missing, counts.cells)
        return counts


def in_classes(target: Target, n_bins: int | None = None) -> Target:
    """Return classes as they are, and measurements cut into bins of equal frequency."""
    if target.task.has_classes:
        return target
    cells = Cells.of(target.y[:, None], Target.of_codes(np.zeros(len(target.y), np.intp), 1, target.weights))
    points, _ = cells.cuts(cells.quantile_marks(n_bins or target.n_bins))
    return Target.of_codes(np.searchsorted(points, target.y), len(points) + 1, target.weights)


def check_bins(bins: object) -> None:
    if not (isinstance(bins, str) and bins == "mdl"):
        check_number('bins, unless "mdl",', bins, 2, 250, whole=True)


def ranked(block: Matrix, weights: Array) -> Matrix:
    """Return each column's ranks among its known values, up to a shift. Equal values share their mean rank."""
    stored, starts, order, rows = _sort(block)
    midranks(stored, starts, order, rows, weights)
    if isinstance(block, np.ndarray):
        return stored.reshape(block.shape[::-1]).T
    return type(block)((stored, block.indices, block.indptr), block.shape)


def _sort(block: Matrix) -> tuple[Array, Array, Array, Array]:
    """Return the columns end to end, where each begins, the order that sorts each, and the rows of sparse cells."""
    n, width = block.shape
    dense = isinstance(block, np.ndarray)
    stored = np.array(block.T if dense else block.data, np.float64, order="C")
    np.fmin(stored, np.inf, out=stored)  # A NaN would put NumPy's sort on its slow path.
    if dense:
        return stored.ravel(), np.arange(width + 1) * n, np.argsort(stored).ravel(), np.empty(0, np.intp)
    assert block.format == "csc"  # Kernels do not check their indices.
    starts = block.indptr.astype(np.intp)
    column = np.repeat(np.arange(width, dtype=np.min_scalar_type(width)), np.diff(starts))
    order = np.argsort(stored)
    order = order[np.argsort(column[order], kind="stable")]
    return stored, starts, order - starts[column], block.indices.astype(np.intp)
