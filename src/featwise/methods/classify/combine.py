"""Classifiers made of classifiers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from featwise.arrays import Array
from featwise.errors import InputError
from featwise.methods.base import check_number, estimator
from featwise.methods.classify.base import Classifier
from featwise.methods.training import train
from featwise.model.operation import Operation
from featwise.model.operations.scores import Average, Calibrate, Reweigh
from featwise.model.operations.structure import Chain
from featwise.table import Labelled, Schema, Table

SCORE_FLOOR = 1e-4
"""Added to a score before it is raised to a power, so that a 0 can be toned down too."""


@estimator
class Vote(Classifier):
    """The mean of several classifiers' or pipelines' scores.

    With ``powers``, each member's scores are first raised to its own power and scaled to sum to 1. That tones down a
    member that is too sure of itself, and sharpens one that is too modest.

    >>> from featwise import KNN, Logistic, Vote
    >>> Vote([KNN(1), Logistic()]).fit([[0], [1], [5], [6]], list("aabb")).predict([[4]]).tolist()
    ['b']
    """

    estimators: Any
    powers: Any = None

    def _fit(self, data: Labelled) -> None:
        if not len(self.estimators):
            raise InputError("A vote needs at least one classifier in estimators.")
        self.tempers_ = tempers(self.powers, len(self.estimators), data.n_classes)
        self.estimators_ = [train(member, data) for member in self.estimators]

    def scores(self, table: Table) -> Array:
        return mean_of([member.scores(table) for member in self.estimators_], self.tempers_)

    def export(self) -> Operation:
        pairs = zip(self.estimators_, self.tempers_, strict=True)
        return Average(tuple(Chain((member.export(), temper)) for member, temper in pairs))


def tempers(powers: Any, n_members: int, n_classes: int) -> list[Operation]:
    """Return what is done to each member's scores before the vote."""
    if powers is None:
        return [Chain(())] * n_members
    if np.shape(powers) != (n_members,):
        raise InputError(f"powers must list one number for each of the vote's {n_members} members, not {powers!r}.")
    for power in powers:
        check_number("Each of powers", power, 1e-3, 100)
    return [Calibrate(float(power), SCORE_FLOOR, np.zeros(n_classes)) for power in powers]


def mean_of(scores: Sequence[Array], changes: Sequence[Operation]) -> Array:
    """Return the mean of the members' ``scores``, each after its own change."""
    tables = (Table(own, Schema(own.shape[1])) for own in scores)
    return np.asarray(np.mean([c.apply(table).values for c, table in zip(changes, tables, strict=True)], axis=0))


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
