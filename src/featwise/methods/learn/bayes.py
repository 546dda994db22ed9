"""Naive Bayes."""

import numpy as np
from sklearn.naive_bayes import GaussianNB

from featwise.arrays import Array, Matrix
from featwise.methods.base import check_number, estimator
from featwise.methods.cost import Size
from featwise.methods.learn.encoded import EncodedClassifier
from featwise.operations.base import Operation
from featwise.operations.gaussians import Gaussians
from featwise.operations.scores import Softmax
from featwise.operations.structure import Chain


@estimator
class NaiveBayes(EncodedClassifier):
    """Gaussian naive Bayes on z-scores.

    ``smoothing`` is added to every variance, so that a column that is constant in one class cannot overrule the rest.

    >>> from featwise import NaiveBayes
    >>> NaiveBayes().fit([[0], [1], [5], [6]], list("aabb")).predict([[4]]).tolist()
    ['b']
    """

    smoothing: float = 0.03

    def cost(self, size: Size) -> float:
        return 2e-3 + size.cells * (2e-8 + 1e-9 * size.classes)

    def _fit_numbers(self, matrix: Matrix, y: Array, weights: Array) -> None:
        check_number("smoothing", self.smoothing, 1e-12)
        model = GaussianNB(var_smoothing=0).fit(matrix, y, sample_weight=weights)
        self.gaussians_ = Gaussians(model.theta_, model.var_ + self.smoothing, np.log(model.class_prior_))

    def _encoded_importances(self) -> Array:
        """Return the mean divergence of each class's Gaussian from the one of all classes."""
        means, variances = self.gaussians_.means, self.gaussians_.variances
        overall = variances.mean(axis=0) + means.var(axis=0)
        return np.asarray(np.maximum(np.log(overall / variances).mean(axis=0), 0))

    def _learned(self) -> Operation:
        return Chain((self.gaussians_, Softmax()))
