"""Rankers on the straight line between a column and the target."""

from dataclasses import replace

import numpy as np
from sklearn.utils.validation import check_is_fitted

from featwise.arrays import Array, Matrix
from featwise.methods.base import estimator
from featwise.methods.score.cells import ranked
from featwise.methods.score.counts import ratio
from featwise.methods.score.explained import Explained
from featwise.methods.score.moments import CoMoments
from featwise.methods.score.target import Target
from featwise.methods.score.univariate import Scored
from featwise.methods.score.variance import OnRanks, Sums, VarianceRanker


@estimator
class LineRanker(VarianceRanker):
    """Two classes count as 0 and 1. More have no order, so they are taken as groups, as nominal levels are."""

    _n_further = 2

    def _measure(self, share: Array) -> Array:
        raise NotImplementedError

    def _scored(self, fit: Explained) -> Scored:
        return self._measure(fit.share), *fit.test, np.nan, np.nan

    def _numeric_sums(self, values: Matrix, target: Target) -> Sums:
        if target.n_classes > 2:
            return super()._numeric_sums(values, target)
        return CoMoments.of(values, target.y.astype(np.float64), target.weights)

    def _from_sums(self, sums: Sums) -> Scored:
        if not isinstance(sums, CoMoments):
            return super()._from_sums(sums)
        fit, slopes = Explained.by_line(sums).over_all_rows(self._n_rows), ratio(sums.products, sums.x.within)
        return self._measure(fit.share), *fit.test, slopes, sums.y.means[0] - slopes * sums.x.means[0]

    def _line(self) -> Array:
        """Return the slopes and the intercepts."""
        check_is_fitted(self)
        return self._further


@estimator
class Regression(LineRanker):
    """R² of the least-squares line from one column to the target. The parameters are those of :class:`Univariate`.

    Attributes
    ----------
    slopes_, intercepts_ : each column's line; NaN for a nominal column, or with more than two classes

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from featwise import Regression
    >>> Regression().fit(*load_diabetes(return_X_y=True)).scores_[:3].round(2).tolist()
    [0.04, 0.0, 0.34]
    """

    def _measure(self, share: Array) -> Array:
        return share

    @property
    def slopes_(self) -> Array:
        return np.asarray(self._line()[0])

    @property
    def intercepts_(self) -> Array:
        return np.asarray(self._line()[1])


@estimator
class Pearson(LineRanker):
    """The size of Pearson's correlation, or the correlation ratio of groups.

    The parameters are those of :class:`Univariate`.

    Attributes
    ----------
    correlations_ : the signed values; NaN for a nominal column, or with more than two classes

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from featwise import Pearson
    >>> Pearson().fit(*load_diabetes(return_X_y=True)).correlations_[5:8].round(2).tolist()
    [0.17, -0.39, 0.43]
    """

    def _measure(self, share: Array) -> Array:
        return np.sqrt(share)

    @property
    def correlations_(self) -> Array:
        return np.asarray(np.sign(self._line()[0]) * self.scores_)


@estimator
class Spearman(OnRanks, Pearson):
    """:class:`Pearson` on ranks: any rising or falling relation counts, and outliers do not.

    Examples
    --------
    >>> from featwise import Spearman
    >>> Spearman().fit([[1], [2], [3], [900]], [0.4, 0.3, 0.2, 0.1]).correlations_.round(6).tolist()
    [-1.0]
    """

    def _numeric(self, values: Matrix, target: Target) -> Scored:
        ranks = ranked(values, target.weights)
        if target.task.has_classes:
            return super()._numeric(ranks, target)
        whole = super()._numeric(ranks, replace(target, y=self._response(target.y, target.weights)))
        figures = np.array(np.broadcast_arrays(*whole))
        for j in np.flatnonzero(np.isnan(ranks.sum(axis=0))):  # With gaps, the target is ranked in the other rows.
            column = ranks[:, j] if isinstance(ranks, np.ndarray) else ranks[:, [j]].toarray()[:, 0]
            y = self._response(np.where(np.isnan(column), np.nan, target.y), target.weights)
            figures[:, j] = np.hstack(super()._numeric(column[:, None], replace(target, y=np.nan_to_num(y))))
        return tuple(figures)
