"""Gaussian naive Bayes without refitting."""

from numbers import Real

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.naive_bayes import GaussianNB

from featwise.arrays import Array
from featwise.kernels.subset_bayes import subset_densities
from featwise.methods.learn.bayes import NaiveBayes
from featwise.methods.select.criteria.shortcut import Shortcut, too_close


class BayesShortcut(Shortcut):
    """Running sums of each column's log density."""

    @staticmethod
    def suits(model: BaseEstimator) -> bool:
        if type(model) is not GaussianNB:
            return type(model) is NaiveBayes
        return isinstance(model.var_smoothing, Real) and float(model.var_smoothing) > 0

    def prepare(self) -> None:
        self.test = np.ascontiguousarray(self.test.T)
        if self.native:
            fitted = self.model.gaussians_
            self.means, self.variances, priors = fitted.means, fitted.variances, fitted.log_priors
            self.floors = np.zeros(len(self.test))
        else:  # scikit-learn adds to each variance a share of the largest one in the subset.
            fitted = GaussianNB(priors=self.model.priors, var_smoothing=0).fit(self.train, self.y, self.weights)
            self.means, self.variances, priors = fitted.theta_, fitted.var_, np.log(fitted.class_prior_)
            self.floors = self.model.var_smoothing * self.train.var(axis=0)
        self.offsets = (priors + np.log(self.factors))[:, None]
        reach = np.maximum(self.test.max(axis=1) - self.means, self.means - self.test.min(axis=1))
        self.reaches = np.square(reach)

    def scores(self, columns: Array, base: Array, masks: Array) -> tuple[Array, Array]:
        floors, means, variances = self.floors[columns], self.means.take(columns, 1), self.variances.take(columns, 1)
        own_floors, base_floor = (masks * floors).max(axis=1), float((base * floors).max())
        scores = subset_densities(self.test[columns], means, variances, masks, own_floors, base, base_floor)
        scores += self.offsets
        # A column that is taken out again leaves a rounding error in proportion to its largest term.
        largest = (self.reaches[:, columns] / (variances + base_floor + 1e-100)).max(axis=0)
        error = 1e-14 * ((base & ~masks) @ largest)
        return scores, np.asarray(too_close(scores, 1e-9 + error).any(axis=1))
