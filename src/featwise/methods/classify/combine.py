"""Classifiers made of classifiers."""

from typing import Any

import numpy as np

from featwise.arrays import Array
from featwise.errors import InputError
from featwise.methods.base import check_number, estimator
from featwise.methods.classify.base import Classifier
from featwise.methods.training import train
from featwise.model.operation import Operation
from featwise.model.operations.scores import Average, Reweigh
from featwise.model.operations.structure import Chain
from featwise.table import Labelled, Schema, Table


@estimator
class Vote(Classifier):
    """The mean of several classifiers' or pipelines' scores.

    >>> from featwise import KNN, Logistic, Vote
    >>> Vote([KNN(1), Logistic()]).fit([[0], [1], [5], [6]], list("aabb")).predict([[4]]).tolist()
    ['b']
    """

    estimators: Any

    def _fit(self, data: Labelled) -> None:
        if not len(self.estimators):
            raise InputError("A vote needs at least one classifier in estimators.")
        self.estimators_ = [train(member, data) for member in self.estimators]

    def scores(self, table: Table) -> Array:
        return np.asarray(np.mean([member.scores(table) for member in self.estimators_], axis=0))

    def export(self) -> Operation:
        return Average(tuple(member.export() for member in self.estimators_))


@estimator
class Threshold(Classifier):
    """Predicts the ``positive`` class (by default the rarest) once its score against its best rival passes ``at``.

    >>> from featwise import Logistic, Threshold
    >>> Threshold(Logistic(), at=0.1, positive="b").fit([[0], [1], [5], [6]], list("aabb")).predict([[2]]).tolist()
    ['b']
    """

    estimator: Any
    at: float = 0.5
    positive: Any = None

    def _fit(self, data: Labelled) -> None:
        check_number("at", self.at, 1e-9, 1 - 1e-9)
        self.shift_ = threshold_shift(self.at, data.position_of(self.positive), data.n_classes)
        self.estimator_ = train(self.estimator, data)

    def scores(self, table: Table) -> Array:
        return self.shift_.apply(Table(self.estimator_.scores(table), Schema(len(self.classes_)))).dense()

    def export(self) -> Operation:
        return Chain((self.estimator_.export(), self.shift_))


def threshold_shift(at: float, positive: int, n_classes: int) -> Reweigh:
    """Return the change of scores after which the positive class leads wherever it passed the threshold."""
    classes = np.arange(n_classes)
    return Reweigh(classes, np.where(classes == positive, (1 - at) / at, 1.0), n_classes)
