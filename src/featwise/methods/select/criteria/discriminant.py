"""Linear discriminant analysis without refitting."""

from numbers import Real

import numpy as np
import sklearn
from sklearn.base import BaseEstimator
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from featwise.arrays import Array
from featwise.methods.learn.linear import LDA
from featwise.methods.select.criteria.base import by_width
from featwise.methods.select.criteria.covariance import PooledCovariance
from featwise.methods.select.criteria.shortcut import Shortcut, too_close

_STACKED_CELLS = 2_000_000
_UNBIASED_SVD = sklearn.__version__.startswith("1.8.")
"""scikit-learn 1.8's svd solver divides the scatter by the rows less the classes, and later ones by the rows."""


class DiscriminantShortcut(Shortcut):
    """The class means and the covariance are computed once, and each subset solves its own part of them."""

    @staticmethod
    def suits(model: BaseEstimator) -> bool:
        if type(model) is not LinearDiscriminantAnalysis:
            return type(model) is LDA
        if model.covariance_estimator is not None or model.priors is not None:
            return False
        if model.solver == "svd":
            return model.shrinkage is None and isinstance(model.tol, Real) and float(model.tol) >= 1e-5
        return model.solver == "lsqr" and isinstance(model.shrinkage, Real) and 1e-6 <= float(model.shrinkage) <= 1

    def prepare(self) -> None:
        self.covariance = covariance = PooledCovariance(self.train, self.y, self.weights)
        self.shrinkage = float(self.model.shrinkage or 0)
        spread = np.sqrt(covariance.variances)
        self.scales = np.ones(len(spread)) if self.shrinkage else np.where(spread > 0, spread, 1)
        # scikit-learn sees rounding errors as a spread, where a column is all but constant within the classes.
        size = np.abs(covariance.centre) + np.abs(covariance.means).max(axis=0)
        self.fragile = (spread < 1e-7 * size) & (not self.native)
        self.test = np.ascontiguousarray(((self.test - covariance.centre) / self.scales).T)
        self.offsets = np.log(covariance.priors * self.factors)

    def scores(self, columns: Array, base: Array, masks: Array) -> tuple[Array, Array]:
        # With more columns than rows the classifiers' own solvers, which work in the space of the rows, are quicker.
        refit = (masks @ self.fragile[columns]) | (masks.sum(axis=1) > len(self.y))
        weights = np.zeros((len(masks), len(self.classes), len(columns)))
        scales, sound = self.scales[columns], np.flatnonzero(~refit)
        means = self.covariance.means[:, columns] / scales
        within = self.covariance.within(columns) / np.outer(scales, scales) if len(sound) else np.empty(0)
        if _UNBIASED_SVD and not self.shrinkage and not self.native:
            within *= len(self.y) / max(1, len(self.y) - len(self.classes))
        for group, places in by_width(masks[sound]):
            step = max(1, _STACKED_CELLS // places.shape[1] ** 2)
            for start in range(0, len(group), step):
                subsets, part = sound[group[start : start + step]], places[start : start + step]
                solved, doubtful = self._solve(within[part[:, :, None], part[:, None, :]], means.T[part])
                weights[subsets[:, None], :, part], refit[subsets] = solved, doubtful
        scores = (weights.reshape(-1, len(columns)) @ self.test[columns]).reshape(*weights.shape[:2], -1)
        scores += (self.offsets - (weights * means).sum(axis=2) / 2)[:, :, None]
        return scores, refit | too_close(scores, np.full(len(masks), 1e-8)).any(axis=1)

    def _solve(self, within: Array, means: Array) -> tuple[Array, Array]:
        """Return subsets × columns × classes of weights from stacked covariances and means, and which to refit."""
        identity, doubtful = np.eye(within.shape[1]), np.zeros(len(within), bool)
        if self.shrinkage:
            level = 1.0 if self.native else within.trace(axis1=1, axis2=2)[:, None, None] / len(identity) + 1e-300
            return np.linalg.solve((1 - self.shrinkage) * within + self.shrinkage * level * identity, means), doubtful
        # scikit-learn ignores the directions whose spread is below its tolerance, within and then between classes.
        least = self.model.tol**2
        inverse = np.linalg.inv(within + 1e-14 * len(identity) * identity)
        if (flat := ~(np.abs(inverse.diagonal(axis1=1, axis2=2)).sum(axis=1) < 1 / least)).any():
            values, axes = np.linalg.eigh(within[flat])
            inverse[flat] = axes * np.where(values > least, 1 / values, 0)[:, None, :] @ axes.transpose(0, 2, 1)
        weights = inverse @ means
        if len(self.classes) > 2:
            roots = np.sqrt(self.covariance.priors)
            values = np.linalg.eigvalsh((means * roots).transpose(0, 2, 1) @ (weights * roots))
            doubtful = ((values > 1e-13 * values[:, -1:]) & (values < 2 * least * values[:, -1:])).any(axis=1)
        return weights, doubtful
