"""What the classifiers that can be scored without refitting share."""

from copy import copy
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from featwise.arrays import Array
from featwise.methods.external import ExternalClassifier
from featwise.methods.select.criteria.split import Split


class Shortcut:
    """One fold's statistics of every column, from which a classifier's predictions under any subset follow.

    Attributes
    ----------
    native : whether the classifier is featwise's; ``model`` is then fitted to all the columns, and otherwise unfitted
    train, test : rows × columns, as the classifier's learner sees them
    y, weights : the training rows' positions in ``classes``, which lists those that have rows, and their weights
    owners : each column's unit
    factors : what each class's score is multiplied by
    varying : the mask of the columns that are not constant in training
    """

    logarithmic = True
    """Whether ``scores`` gives logarithms."""

    def __init__(self, split: Split) -> None:
        self.native = not isinstance(split.model, ExternalClassifier)
        self.classes, self.y = np.unique(split.train.y, return_inverse=True)
        self.weights = split.train.weights
        if self.native:
            self.model: Any = copy(split.model).learn(split.train)
            encoding = self.model.encoding_
            self.train, self.test = encoding.compute(split.train.table), encoding.compute(split.test)
            self.owners, self.factors = split.owners[encoding.origins], self.model.reweigh_.factors
        else:
            self.model = split.model.estimator
            self.train, self.test = split.train.table.values, split.test.values
            self.owners, self.factors = split.owners, np.ones(len(self.classes))
        self.varying = (self.train != self.train[0]).any(axis=0)
        self.usable = 1 < len(self.classes) < len(self.y) and bool(self.varying.any())
        if self.usable:
            self.prepare()

    @staticmethod
    def suits(model: BaseEstimator) -> bool:
        """Tell whether this gives exactly the predictions of an unfitted classifier, featwise's or scikit-learn's."""
        raise NotImplementedError

    def prepare(self) -> None:
        raise NotImplementedError

    def scores(self, columns: Array, base: Array, masks: Array) -> tuple[Array, Array]:
        """Return subsets × classes × test rows in proportion to the probabilities, and a mask of subsets to refit.

        ``base`` and ``masks`` are over ``columns``. A subset is refitted where rounding could change a prediction.
        """
        raise NotImplementedError


def too_close(scores: Array, tolerance: Array) -> Array:
    """Return subsets × rows: whether no class leads by the subset's ``tolerance``. NaN never leads."""
    top = scores.max(axis=1, keepdims=True)
    near = scores >= top - (tolerance[:, None, None] + 1e-13 * np.abs(top))
    return np.asarray(near.sum(axis=1, dtype=np.int32) != 1)
