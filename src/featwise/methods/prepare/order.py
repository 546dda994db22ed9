"""A table's columns in sorted order, from which quantiles and equal-depth bins follow."""

from dataclasses import dataclass

import numpy as np

from featwise.arrays import Array
from featwise.kernels.sorted_rows import runs_of_ties


@dataclass(frozen=True)
class SortedColumns:
    """``rows[j]`` holds column j's values in ascending order, of which the first ``known[j]`` are not missing."""

    rows: Array
    known: Array

    @classmethod
    def of(cls, values: Array) -> "SortedColumns":
        rows = np.array(values.T, np.float64, order="C")
        rows.sort(axis=1)
        known = np.full((len(rows), 1), len(values))
        incomplete = np.isnan(rows[:, -1])
        known[incomplete, 0] -= np.isnan(rows[incomplete]).sum(axis=1)
        return cls(rows, known)

    def at(self, places: Array) -> Array:
        """Return each column's values at its row of ``places``, which are clipped to the known values."""
        return np.take_along_axis(self.rows, self._clipped(places), axis=1)

    def runs(self, places: Array) -> tuple[Array, Array]:
        """Return where the run of equal values at each place starts and stops."""
        return runs_of_ties(self.rows, self._clipped(places))

    def quantiles(self, *shares: float) -> Array:
        """Return one row of quantiles per share, interpolated as ``numpy.nanquantile`` does."""
        exact = (self.known - 1) * np.array(shares)
        below, above = self.at(np.floor(exact)), self.at(np.ceil(exact))
        return np.asarray((below + (above - below) * (exact % 1)).T)

    def equal_depth(self, n_bins: int) -> Array:
        """Return the places at which each column's bins start, and then where the last one stops.

        Equal values share a bin: an edge among them moves to the nearer end of their run, so a bin may be empty.
        """
        ideal = self.known * np.arange(1, n_bins) / n_bins
        starts, stops = self.runs(np.floor(ideal))
        # The column's own ends would cut nothing off, so the run's other end is better however far it is.
        later = (starts == 0) | ((stops - ideal < ideal - starts) & (stops < self.known))
        return np.column_stack([np.zeros_like(self.known), np.where(later, stops, starts), self.known])

    def cuts(self, edges: Array) -> Array:
        """Return the value midway between the neighbours of each edge, and infinity past the last known value."""
        return np.where(edges >= self.known, np.inf, midway(self.at(edges - 1), self.at(edges)))

    def _clipped(self, places: Array) -> Array:
        return np.ascontiguousarray(np.clip(places, 0, np.maximum(self.known - 1, 0)), np.intp)


def midway(low: Array, high: Array) -> Array:
    """Return the midpoints, which stay below ``high`` even where no float lies between the two."""
    middle = low / 2 + high / 2
    return np.where(middle < high, middle, low)
