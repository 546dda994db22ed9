"""Counts, means and sums of squares, and the statistics that follow from them alone.

The moments of separate parts of the rows add up, with ``+``, to those of the whole.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.errors import InputError
from featwise.kernels.moments import sums_by_column, sums_by_row, sums_sparse
from featwise.methods.score.blocks import laid_out
from featwise.methods.score.counts import ratio


@dataclass(frozen=True, eq=False)
class Moments:
    """The weight, mean and sum of squared deviations of the known values, each as groups by columns."""

    counts: Array
    means: Array
    squares: Array

    @classmethod
    def of(cls, values: Matrix, groups: Array, n_groups: int, weights: Array) -> "Moments":
        anchors, counts, sums, squares = _sums(values, groups, n_groups, weights)
        if not squares.max() < 1e290:
            raise InputError("Some values are too large to square. Divide their column by a large constant.")
        shifts = ratio(sums, counts)
        return cls(counts, anchors + shifts, np.maximum(squares - sums * shifts, 0))

    def __add__(self, other: "Moments") -> "Moments":
        counts, gap = self.counts + other.counts, other.means - self.means
        share = ratio(other.counts, counts)
        return Moments(counts, self.means + share * gap, self.squares + other.squares + self.counts * share * gap**2)

    @cached_property
    def n(self) -> Array:
        return np.asarray(self.counts.sum(axis=0))

    @cached_property
    def n_groups(self) -> Array:
        return np.asarray((self.counts > 0).sum(axis=0))

    @cached_property
    def effects(self) -> Array:
        """Each group's mean less the overall mean. Going by way of one group's mean keeps a constant's at 0."""
        filled = self.counts > 0
        gaps = (self.means - self.means.max(axis=0, where=filled, initial=-np.finfo(float).max)) * filled
        return np.asarray((gaps - ratio((self.counts * gaps).sum(axis=0), self.n)) * filled)

    @cached_property
    def between(self) -> Array:
        return np.asarray((self.counts * self.effects**2).sum(axis=0))

    @cached_property
    def within(self) -> Array:
        return np.asarray(self.squares.sum(axis=0))


@dataclass(frozen=True, eq=False)
class CoMoments:
    """The moments of each column and of a continuous target over the rows that have both, and their cross-products."""

    x: Moments
    y: Moments
    products: Array

    @classmethod
    def of(cls, values: Matrix, y: Array, weights: Array) -> "CoMoments":
        together = np.zeros(len(y), np.intp)
        x = Moments.of(values, together, 1, weights)
        center = y[0] + np.average(y - y[0], weights=weights)
        offsets = y - center
        # With the target in the weights, the "count" is its sum and the "sum" a cross-product.
        anchors, sums, products, _ = _sums(values, together, 1, weights * offsets)
        complete = x.n.min() > weights.sum() - weights.min() / 2
        squares = weights @ offsets**2 if complete else _sums(values, together, 1, weights * offsets**2)[1]
        shifts = ratio(sums, x.counts)
        spread = squares - sums * shifts
        of_y = Moments(x.counts, center + shifts, np.where(spread > 1e-13 * squares, spread, 0))
        return cls(x, of_y, (products - (x.means - anchors) * sums)[0])

    def __add__(self, other: "CoMoments") -> "CoMoments":
        gaps = (other.x.means - self.x.means) * (other.y.means - self.y.means)
        across = gaps[0] * ratio(self.x.n * other.x.n, self.x.n + other.x.n)
        return CoMoments(self.x + other.x, self.y + other.y, self.products + other.products + across)

    @property
    def correlations(self) -> Array:
        return np.clip(ratio(self.products, np.sqrt(self.x.within) * np.sqrt(self.y.within)), -1, 1)


def _sums(values: Matrix, groups: Array, n_groups: int, weights: Array) -> Array:
    out = np.zeros((4, n_groups, values.shape[1]))
    if isinstance(values, np.ndarray):
        order = np.argsort(groups.astype(np.min_scalar_type(n_groups)), kind="stable")
        ends = np.append(0, np.cumsum(np.bincount(groups, minlength=n_groups)))
        cells, by_row = laid_out(values)
        (sums_by_row if by_row else sums_by_column)(cells, order, ends, weights, out)
    else:
        values = values.tocsc()
        starts, rows = values.indptr.astype(np.intp), values.indices.astype(np.intp)
        sums_sparse(starts, rows, values.data.astype(np.float64), groups, weights, out)
    return out
