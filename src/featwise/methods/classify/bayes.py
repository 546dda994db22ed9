"""Naive Bayes."""

import numpy as np
from sklearn.naive_bayes import GaussianNB

from featwise.arrays import Array, Matrix
from featwise.methods.base import check_number, estimator
from featwise.methods.classify.encoded import EncodedClassifier
from featwise.model.operation import Operation
from featwise.model.operations.gaussians import Gaussians
from featwise.model.operations.scores import Softmax
from featwise.model.operations.structure import Chain


@estimator
class NaiveBayes(EncodedClassifier):
    """Gaussian naive Bayes on z-scores.

    ``smoothing`` is added to every variance, so that a column that is constant in one class cannot overrule the rest.

    >>> from featwise import NaiveBayes
    >>> NaiveBayes().fit([[0], [1], [5], [6]], list("aabb")).predict([[4]]).tolist()
    ['b']
    """

    smoothing: float = 0.03

    def _fit_numbers(self, matrix: Matrix, y: Array, weights: Array) -> None:
        check_number("smoothing", self.smoothing, 1e-12)
        model = GaussianNB(var_smoothing=0).fit(matrix, y, sample_weight=weights)
        self.gaussians_ = Gaussians(model.theta_, model.var_ + self.smoothing, np.log(model.class_prior_))

    def _learned(self) -> Operation:
        return Chain((self.gaussians_, Softmax()))
