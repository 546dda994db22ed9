"""Correlations between a table's columns, worked out as they are needed."""

import numpy as np

from featwise.arrays import Array
from featwise.methods.score.counts import ratio
from featwise.methods.score.moments import Moments
from featwise.methods.score.target import Target
from featwise.table import Table

_LARGEST_OFFSET = 1e4
_BATCH = 16


class Correlations:
    """A missing cell counts as its column's mean, and a nominal column as the numbers that best tell the target."""

    def __init__(self, table: Table, target: Target) -> None:
        values = table.values.tocsc().astype(np.float64) if table.is_sparse else table.values
        self.weights = target.weights
        if table.schema.categories:
            values = np.array(values, np.float64, order="F")
            for j, levels in table.schema.categories.items():
                values[:, j] = _quantify(np.fmin(values[:, j], len(levels)).astype(np.intp), len(levels), target)
        moments = Moments.of(values, np.zeros(len(table), np.intp), 1, self.weights)
        self.means, self.norms = moments.means[0], np.sqrt(moments.within)
        if table.is_sparse:
            gaps = np.flatnonzero(np.isnan(values.data))
            values.data[gaps] = self.means[np.searchsorted(values.indptr, gaps, side="right") - 1]
        elif table.has_missing or values.dtype != np.float64 or self._far_from_zero():
            values = np.subtract(values, self.means, dtype=np.float64)
            np.copyto(values, 0, where=np.isnan(values))
            self.means = np.zeros(len(self.means))
        self.values = values
        self._ready: dict[int, Array] = {}

    def of(self, column: int, likely: Array) -> Array:
        """Return the correlation of ``column`` with each column.

        Reading a dense table costs more than the arithmetic, so the first of the columns that are ``likely`` to be
        asked about next are done in the same pass.
        """
        if column not in self._ready:
            dense = isinstance(self.values, np.ndarray)
            ahead = [j for j in likely[: 2 * _BATCH].tolist() if dense and j not in self._ready]
            batch = [column, *ahead][:_BATCH]
            own = self.values[:, batch] if dense else self.values[:, batch].toarray()
            centred = (own - self.means[batch]).T * self.weights  # Centring one side of a product is enough.
            products = centred @ self.values - centred.sum(axis=1)[:, None] * self.means
            self._ready.update(zip(batch, ratio(products, self.norms * self.norms[batch, None]), strict=True))
        return self._ready.pop(column)

    def _far_from_zero(self) -> bool:
        return bool(((np.abs(self.means) > _LARGEST_OFFSET * self.norms) & (self.norms > 0)).any())


def _quantify(codes: Array, n_levels: int, target: Target) -> Array:
    """Give each level its mean target, or its place on the first axis of correspondence with the classes."""
    sizes = np.bincount(codes, target.weights, n_levels + 1)[:n_levels]
    if not target.task.has_classes:
        places = ratio(np.bincount(codes, target.weights * target.y, n_levels + 1)[:n_levels], sizes)
        return np.append(places, np.nan)[codes]
    c = target.n_classes
    table = np.bincount(codes * c + target.y, target.weights, (n_levels + 1) * c).reshape(-1, c)[:n_levels]
    expected = ratio(np.outer(sizes, table.sum(axis=0)), sizes.sum())
    residuals = ratio(table - expected, np.sqrt(expected))
    axis = np.linalg.eigh(residuals.T @ residuals)[1][:, -1]
    return np.append(ratio(residuals @ axis, np.sqrt(sizes)), np.nan)[codes]
