"""Rankers on the variance that the classes explain."""

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.methods.base import estimator
from featwise.methods.cost import Size
from featwise.methods.score.blocks import SORTED_CELLS, STREAMED_CELLS
from featwise.methods.score.cells import ranked
from featwise.methods.score.counts import Counts, ratio
from featwise.methods.score.explained import Explained
from featwise.methods.score.merging import Summariser
from featwise.methods.score.moments import CoMoments, Moments
from featwise.methods.score.significance import Test
from featwise.methods.score.target import Target
from featwise.methods.score.univariate import Scored, Univariate
from featwise.partitions.parts import added
from featwise.table import Table

_COPIED_CELLS = 1 << 23
_COPIED_ROWS = 1 << 13
Sums = Moments | CoMoments | Counts | tuple[Moments, ...]
"""Numbers by class, numbers with measurements, levels by class, or measurements by each column's levels."""


@estimator
class VarianceRanker(Univariate):
    """A ranker on means and variances, over each column's known rows.

    Whichever of the column and the target is nominal gives the groups. If neither is, a straight line is fitted. If
    both are, the score comes from Cramér's V², less what extra levels explain by chance, and the test is chi-squared.
    A column that is under 80% filled is marked down, to the score of a full one with as much evidence.
    """

    merges = True
    _block_cells = STREAMED_CELLS

    def cost(self, size: Size) -> float:
        return 5e-4 + 2e-9 * size.cells + 5e-8 * size.width * size.classes

    def _scored(self, fit: Explained) -> Scored:
        raise NotImplementedError

    def _by_groups(self, moments: Moments, fit: Explained) -> Scored:
        return self._scored(fit)

    def _response(self, y: Array, weights: Array) -> Array:
        """Return what is compared between a nominal column's levels, given the target in its known rows."""
        return y

    def _numeric(self, values: Matrix, target: Target) -> Scored:
        if not isinstance(values, np.ndarray) or values.flags.forc or values.size < _COPIED_CELLS:
            return self._from_sums(self._numeric_sums(values, target))
        # Some columns of a table that lies row by row must be copied for the kernels, so a few rows go at a time.
        runs = (slice(start, start + _COPIED_ROWS) for start in range(0, len(values), _COPIED_ROWS))
        parts = ((values[rows], Target(target.y[rows], target.task, target.weights[rows])) for rows in runs)
        return self._from_sums(added(self._numeric_sums(*part) for part in parts))

    def _nominal(self, codes: Array, levels: Array, target: Target) -> Scored:
        return self._from_sums(self._nominal_sums(codes, levels, target))

    def summariser(self, sample: Table, target: Target) -> Summariser:
        return self._sums

    def _sums(self, table: Table, target: Target) -> Sums:
        if table.schema.categories:
            return self._nominal_sums(table.values, table.schema.levels, target)
        return self._numeric_sums(table.values, target)

    def _numeric_sums(self, values: Matrix, target: Target) -> Sums:
        if not target.task.has_classes:
            return CoMoments.of(values, target.y, target.weights)
        return Moments.of(values, target.y, target.n_classes, target.weights)

    def _nominal_sums(self, codes: Array, levels: Array, target: Target) -> Sums:
        if target.task.has_classes:
            return Counts.of(codes, levels, target)
        columns = []
        for column, n_levels in zip(codes.T, levels.tolist(), strict=True):
            known = column < n_levels
            weights = target.weights[known]
            response = self._response(target.y[known], weights)
            columns.append(Moments.of(response[:, None], column[known].astype(np.intp), max(n_levels, 1), weights))
        return tuple(columns)

    def _from_sums(self, sums: Sums) -> Scored:
        n = self._n_rows
        if isinstance(sums, CoMoments):
            return self._scored(Explained.by_line(sums).over_all_rows(n))
        if isinstance(sums, Moments):
            return self._by_groups(sums, Explained.by_classes(sums).over_all_rows(n))
        if isinstance(sums, Counts):
            return self._scored(Explained.by_table(sums.association()).over_all_rows(n))
        scored = (self._by_groups(column, Explained.by_levels(column).over_all_rows(n)) for column in sums)
        return tuple(np.array(list(map(np.hstack, scored))).T)


@estimator
class OnRanks(VarianceRanker):
    """A ranker on the means and variances of ranks, which need all the rows at once."""

    merges = False
    _block_cells = SORTED_CELLS
    cost = Univariate.cost

    def _response(self, y: Array, weights: Array) -> Array:
        return np.asarray(ranked(y[:, None], weights)[:, 0])


@estimator
class ANOVA(VarianceRanker):
    """The F statistic of one-way analysis of variance. The parameters are those of :class:`Univariate`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from featwise import ANOVA
    >>> ANOVA().fit(*load_iris(return_X_y=True)).scores_.round().tolist()
    [119.0, 49.0, 1180.0, 960.0]
    """

    def _scored(self, fit: Explained) -> Scored:
        return fit.f, *fit.test


@estimator
class BWRatio(VarianceRanker):
    """The sum of squares between the classes over that within them (Dudoit, Fridlyand and Speed 2002).

    The parameters are those of :class:`Univariate`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from featwise import BWRatio
    >>> BWRatio().fit(*load_iris(return_X_y=True)).scores_.round(1).tolist()
    [1.6, 0.7, 16.1, 13.1]
    """

    def _scored(self, fit: Explained) -> Scored:
        return fit.odds, *fit.test


@estimator
class TTest(VarianceRanker):
    """The size of Welch's t, which lets two groups differ in variance.

    Where there are not exactly two groups of two or more rows, the score is the root of ANOVA's F, which is on the same
    scale. The parameters are those of :class:`Univariate`.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from featwise import TTest
    >>> TTest(1).fit(*load_breast_cancer(return_X_y=True, as_frame=True)).get_feature_names_out().tolist()
    ['worst concave points']
    """

    def _scored(self, fit: Explained) -> Scored:
        return np.sqrt(fit.f), *fit.test

    def _by_groups(self, moments: Moments, fit: Explained) -> Scored:
        errors = ratio(moments.squares, moments.counts * (moments.counts - 1))
        variance = errors.sum(axis=0)
        welch = (moments.n_groups == 2) & ((moments.counts >= 2).sum(axis=0) == 2) & (variance > 0)
        f = np.where(welch, ratio(np.abs(moments.effects).sum(axis=0) ** 2, variance), fit.f)
        # A few known cells may have next to no variance by chance.
        fair = np.where(np.isfinite(fit.test.cautious), np.minimum(f, fit.f), f)
        df = ratio(1, ratio(ratio(errors, variance) ** 2, moments.counts - 1).sum(axis=0))
        return np.sqrt(fair), *Test(f, fit.test.df, np.where(welch, df, fit.test.error_df), fit.test.cautious)
