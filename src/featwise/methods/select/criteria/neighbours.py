"""Nearest neighbours without refitting."""

from numbers import Integral

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, clone
from sklearn.neighbors import KDTree, KNeighborsClassifier

from featwise.arrays import Array
from featwise.kernels.subset_neighbours import subset_neighbours, tally
from featwise.methods.learn.knn import KNN
from featwise.methods.select.criteria.shortcut import Shortcut, too_close
from featwise.operations.neighbour_votes import TIE_BREAK

_TREE_FROM_ROWS = 10_000
"""From here on a k-d tree is quicker for one column; each further column doubles the number."""


class NeighboursShortcut(Shortcut):
    """Running sums of squared differences."""

    logarithmic = False

    @staticmethod
    def suits(model: BaseEstimator) -> bool:
        if type(model) is not KNeighborsClassifier:
            return type(model) is KNN
        euclidean = model.metric == "euclidean" or (model.metric == "minkowski" and model.p == 2)
        counted = isinstance(model.n_neighbors, Integral) and int(model.n_neighbors) > 0
        return euclidean and counted and not model.metric_params and model.weights in ("uniform", "distance")

    def prepare(self) -> None:
        self.by_distance = self.model.by_distance if self.native else self.model.weights == "distance"
        self.k = self.model.votes_.k if self.native else int(self.model.n_neighbors)
        self.usable = self.native or self.k < len(self.y)
        self.votes = self.model.votes_.weights * self.factors[self.y] if self.native else np.ones(len(self.y))
        self.by_place = 1 + TIE_BREAK * 0.5 ** np.arange(self.k) if self.native else np.ones(self.k)
        least_distance = 1e-3 if self.native else 1e-150
        self.offset = least_distance if self.by_distance else 0.0
        self.train, self.test = np.ascontiguousarray(self.train.T), np.ascontiguousarray(self.test.T)
        self.peaks = np.square(np.maximum(np.abs(self.train).max(axis=1), np.abs(self.test).max(axis=1)))

    def scores(self, columns: Array, base: Array, masks: Array) -> tuple[Array, Array]:
        refit = np.log2(len(self.y) / _TREE_FROM_ROWS) + 1 > masks.sum(axis=1)
        if refit.all():
            return np.ones((len(masks), len(self.classes), self.test.shape[1])), refit
        if self.by_distance and (base & ~masks).any():  # Subtracting a column would blur a distance of 0.
            base = np.zeros_like(base)
        train, test, peaks = self.train[columns], self.test[columns], self.peaks[columns]
        if self.native:
            rows, squared = subset_neighbours(train, test, masks, base, self.k, 1e9)
            # Subtracting huge differences leaves errors as large as the 9 decimals to which distances are compared.
            return self._tally(rows, squared), refit | ((base & ~masks) @ peaks > 1e4)
        rows, squared = subset_neighbours(train, test, masks, base, self.k + 1, 0.0)
        scores, slack = self._tally(rows, squared), 1e-14 * ((masks | base) @ peaks)[:, None]
        tied = ~(squared[:, :, -1] - squared[:, :, -2] > slack)
        if self.by_distance:
            scores /= scores.sum(axis=1, keepdims=True)
            tied |= (squared[:, :, 0] <= slack) | too_close(scores, np.full(len(masks), 1e-6))
        for m in np.flatnonzero(tied.any(axis=1) & ~refit).tolist():
            scores[m][:, tied[m]] = self._ask(train[masks[m]].T, test[masks[m]].T[tied[m]])
        return scores, refit

    def _tally(self, rows: Array, squared: Array) -> Array:
        totals = np.zeros((len(rows), len(self.classes), rows.shape[1]))
        tally(rows, squared, self.y, self.votes, self.by_place, self.offset, totals)
        return totals

    def _ask(self, train: Array, test: Array) -> Array:
        """Which of several equally distant rows scikit-learn takes depends on its search, so only it can tell."""
        by_tree = self.model.algorithm == "auto" and train.shape[1] <= 15 and self.k < len(train) // 2
        if by_tree and not self.by_distance:  # The classifier's documented choice, without its overhead.
            distances, rows = KDTree(train, self.model.leaf_size).query(test, self.k)
            return np.asarray(self._tally(rows[None].astype(np.int32), distances[None])[0])
        with config_context(skip_parameter_validation=True, assume_finite=True):
            return np.asarray(clone(self.model).fit(train, self.y).predict_proba(test).T)
