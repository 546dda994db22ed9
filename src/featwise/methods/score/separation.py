"""Rankers on how well one column alone tells the classes apart."""

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.errors import InputError
from featwise.kernels.logistic import likelihood_ratios
from featwise.methods.base import estimator
from featwise.methods.cost import Size
from featwise.methods.score.cells import Cells, in_classes, ranked
from featwise.methods.score.counts import Counts, ratio
from featwise.methods.score.explained import Explained
from featwise.methods.score.moments import Moments
from featwise.methods.score.significance import Test
from featwise.methods.score.target import Target
from featwise.methods.score.univariate import Scored, Univariate
from featwise.methods.score.variance import OnRanks
from featwise.table import Table

MAX_LOGISTIC_WORK = 5e10


@estimator
class AUC(OnRanks):
    """The area under the ROC curve of one column, max(AUC, 1 − AUC); with more classes, its one-against-rest mean.

    The test is Mann and Whitney's (normal approximation), or Kruskal and Wallis's for more than two groups. A nominal
    column's levels are ordered by their class shares, and the area is shrunk by what that gains by chance. Against a
    continuous target, a nominal column gives the groups, and a numeric one must tell the upper half from the lower.
    The parameters are those of :class:`Univariate`.

    Examples
    --------
    >>> from featwise import AUC
    >>> AUC().fit([[1], [3], [2], [4]], [0, 0, 1, 1]).scores_.tolist()
    [0.75]
    """

    _useless = 0.5

    def _numeric(self, values: Matrix, target: Target) -> Scored:
        target = in_classes(target, 2)
        moments = Moments.of(ranked(values, target.weights), target.y, target.n_classes, target.weights)
        fit = Explained.by_classes(moments).over_all_rows(self._n_rows)
        # Few known cells say even less where they hold next to none of some class.
        shares = np.bincount(target.y, target.weights) / self._n_rows
        evenness = ratio(1 - (ratio(moments.counts, moments.n) ** 2).sum(axis=0), 1 - shares @ shares)
        credit = np.where(fit.credit < 1, fit.credit * np.minimum(evenness, 1), 1)
        return self._by_groups(moments, fit._replace(credit=credit))

    def _by_groups(self, moments: Moments, fit: Explained) -> Scored:
        n, groups, total = moments.n, moments.n_groups, moments.between + moments.within
        excess = ratio(ratio(np.abs(moments.effects), n - moments.counts).sum(axis=0), groups)
        # Of two groups, either's rank sum is this far from what chance gives; the continuity correction takes off ½.
        distance = np.abs(moments.counts * moments.effects).max(axis=0)
        correction = np.where(groups == 2, ratio(np.maximum(distance - 0.5, 0), distance) ** 2, 1)
        statistic = (n - 1) * ratio(moments.between, total) * correction
        return 0.5 + excess * np.sqrt(fit.credit), *Test(np.maximum(statistic, 0), groups - 1)

    def _nominal(self, codes: Array, levels: Array, target: Target) -> Scored:
        if not target.task.has_classes:
            return super()._nominal(codes, levels, target)
        counts = Counts.of(codes, levels, target)
        fit = Explained.by_table(counts.association()).over_all_rows(self._n_rows)
        excess = np.array([_table_excess(counts.table(j)[:-1]) for j in range(len(levels))])
        return 0.5 + excess * np.sqrt(fit.credit), *fit.test


def _table_excess(table: Array) -> float:
    """Return the mean AUC, less ½, of ordering a table's levels by the share of each class in turn."""
    sizes = table.sum(axis=1, keepdims=True)
    order = np.argsort(ratio(table, sizes), axis=0)
    own, rest = np.take_along_axis(table, order, 0), np.take_along_axis(sizes - table, order, 0)
    pairs = own.sum(axis=0) * rest.sum(axis=0)
    wins = (own * (rest.cumsum(axis=0) - rest / 2)).sum(axis=0)
    return float(np.mean(wins[pairs > 0] / pairs[pairs > 0]) - 0.5) if pairs.any() else 0.0


@estimator
class UnivariateLogistic(Univariate):
    """The likelihood-ratio statistic of a logistic regression on one column, with classes − 1 degrees of freedom.

    A nominal column gets one coefficient per level and class; its score is shrunk by what extra levels gain by chance,
    and its test is chi-squared. A continuous target is cut at its median. The parameters are those of
    :class:`Univariate`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from featwise import UnivariateLogistic
    >>> UnivariateLogistic().fit(*load_iris(return_X_y=True)).scores_.round().tolist()
    [148.0, 77.0, 296.0, 296.0]
    """

    def cost(self, size: Size) -> float:
        return 1e-3 + 1e-7 * size.cells * size.classes * (1 + size.classes / 30)

    def _prepare(self, table: Table, target: Target) -> Target:
        c = target.n_classes
        if (table.values.size + 2 * c * table.schema.width) * c * c > MAX_LOGISTIC_WORK:
            raise InputError(f"Logistic regression on each column is too slow with {c:,} classes. Use anova or auc.")
        return in_classes(target, 2)

    def _numeric(self, values: Matrix, target: Target) -> Scored:
        cells, out = Cells.of(values, target), np.zeros((2, values.shape[1]))
        likelihood_ratios(cells.starts, cells.values, cells.labels, cells.weights, target.n_classes, out)
        return out[0], *Test(out[0], out[1])

    def _nominal(self, codes: Array, levels: Array, target: Target) -> Scored:
        tables = Counts.of(codes, levels, target).association()
        fit = Explained.by_table(tables)
        return tables.likelihood_ratio * fit.credit, *fit.test
