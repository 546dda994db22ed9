"""Counts, means and sums of squares, and the statistics that follow from them alone.

The moments of separate parts of the rows add up, with ``+``, to those of the whole.
"""

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.errors import InputError
from featwise.kernels.moments import decompose, sums_by_column, sums_by_row, sums_sparse
from featwise.methods.score.blocks import laid_out
from featwise.methods.score.counts import ratio


class Moments:
    """The weight, mean and sum of squared deviations of the known values, each as groups by columns.

    From them follow each group's ``effects`` (its mean less the overall one), and per column the weight ``n``, the
    number of filled groups, and the sums of squares ``between`` and ``within`` the groups.
    """

    def __init__(self, counts: Array, means: Array, squares: Array) -> None:
        self.counts, self.means, self.squares = counts, means, squares
        self.effects, totals = np.zeros(counts.shape), np.zeros((4, counts.shape[1]))
        decompose(counts, means, squares, self.effects, totals)
        self.n, self.n_groups, self.between, self.within = totals[0], totals[1], totals[2], totals[3]

    @classmethod
    def of(cls, values: Matrix, groups: Array, n_groups: int, weights: Array) -> "Moments":
        return cls.from_sums(_sums(values, groups, n_groups, weights, weights))

    @classmethod
    def from_sums(cls, sums: Array) -> "Moments":
        """Build the moments from what the kernels give."""
        if not sums[3].max() < 1e290:
            raise InputError("Some values are too large to square. Divide their column by a large constant.")
        shifts = ratio(sums[2], sums[1])
        return cls(sums[1], sums[0] + shifts, np.maximum(sums[3] - sums[2] * shifts, 0))

    def __add__(self, other: "Moments") -> "Moments":
        counts, gap = self.counts + other.counts, other.means - self.means
        share = ratio(other.counts, counts)
        return Moments(counts, self.means + share * gap, self.squares + other.squares + self.counts * share * gap**2)


class CoMoments:
    """The moments of each column and of a continuous target over the rows that have both, and their cross-products."""

    def __init__(self, x: Moments, y: Moments, products: Array) -> None:
        self.x, self.y, self.products = x, y, products

    @classmethod
    def of(cls, values: Matrix, y: Array, weights: Array) -> "CoMoments":
        together, total = np.zeros(len(y), np.intp), weights.sum()
        center = y[0] + weights @ (y - y[0]) / total
        offsets = y - center
        factors = weights * offsets
        sums = _sums(values, together, 1, weights, factors)
        x = Moments.from_sums(sums)
        if x.n.min() > total - weights.min() / 2:
            first, second = np.full_like(x.counts, factors.sum()), factors @ offsets
        else:  # With a power of the target in the weights, a column's weight is that power's sum over its known rows.
            first, second = (_sums(values, together, 1, power, power)[1] for power in (factors, factors * offsets))
        shifts = ratio(first, x.counts)
        spread = second - first * shifts
        of_y = Moments(x.counts, center + shifts, spread * (spread > 1e-13 * second))
        return cls(x, of_y, (sums[4] - sums[2] * shifts)[0])

    def __add__(self, other: "CoMoments") -> "CoMoments":
        gaps = (other.x.means - self.x.means) * (other.y.means - self.y.means)
        across = gaps[0] * ratio(self.x.n * other.x.n, self.x.n + other.x.n)
        return CoMoments(self.x + other.x, self.y + other.y, self.products + other.products + across)

    @property
    def correlations(self) -> Array:
        r = ratio(self.products, np.sqrt(self.x.within) * np.sqrt(self.y.within))
        return np.asarray(np.minimum(np.maximum(r, -1), 1))


def _sums(values: Matrix, groups: Array, n_groups: int, weights: Array, factors: Array) -> Array:
    out = np.zeros((5, n_groups, values.shape[1]))
    if not isinstance(values, np.ndarray):
        values = values.tocsc()
        starts, rows = values.indptr.astype(np.intp), values.indices.astype(np.intp)
        sums_sparse(starts, rows, values.data.astype(np.float64), groups, weights, factors, out)
        return out
    order = groups.astype(np.min_scalar_type(n_groups)).argsort(kind="stable")
    ends = np.bincount(groups + 1, minlength=n_groups + 1).cumsum()
    cells, by_row = laid_out(values)
    if by_row:
        sums_by_row(cells, order, ends, weights, factors, out)
    else:
        sums_by_column(cells, order, ends, weights[order], factors[order], out)
    return out
