"""Classifiers made of classifiers."""

from collections.abc import Sequence

import numpy as np
from sklearn.base import BaseEstimator

from featwise.arrays import Array
from featwise.evaluation.decision import threshold_factors
from featwise.methods.base import check_number, estimator
from featwise.methods.cost import Size, seconds
from featwise.methods.learn.base import Classifier
from featwise.methods.learn.members import count_members, one_for_each
from featwise.methods.training import train
from featwise.operations.base import Operation
from featwise.operations.scores import Average, Calibrate, reweighing
from featwise.operations.structure import Chain
from featwise.table import Labelled, Schema, Table

SCORE_FLOOR = 1e-4
"""Added to a score before it is raised to a power, so that a 0 can be toned down too."""


@estimator
class ScoreCombiner(Classifier):
    """Adjusts each member's scores, and takes the mean."""

    def members(self) -> Sequence[BaseEstimator]:
        raise NotImplementedError

    def adjustments(self, data: Labelled) -> list[Operation]:
        """Return what is done to each member's scores."""
        raise NotImplementedError

    def cost(self, size: Size) -> float:
        return sum(seconds(member, size) for member in self.members())

    def _fit(self, data: Labelled) -> None:
        self.adjustments_ = self.adjustments(data)
        self.estimators_ = [train(member, data) for member in self.members()]
        self.factors_ = np.exp(np.mean([np.log(member.factors_) for member in self.estimators_], axis=0))

    def scores(self, table: Table) -> Array:
        pairs = zip(self.estimators_, self.adjustments_, strict=True)
        schema = Schema(len(self.classes_))
        adjusted = [adjustment.apply(Table(member.scores(table), schema)).values for member, adjustment in pairs]
        return np.asarray(np.mean(adjusted, axis=0))

    def export(self) -> Operation:
        pairs = zip(self.estimators_, self.adjustments_, strict=True)
        return Average(tuple(Chain((member.export(), adjustment)) for member, adjustment in pairs))

    def _importances(self) -> Array:
        return np.asarray(np.mean([member.feature_importances_ for member in self.estimators_], axis=0))


@estimator
class Vote(ScoreCombiner):
    """The mean of several classifiers' or pipelines' scores.

    With ``powers``, each member's scores are first raised to its own power and scaled to sum to 1. That tones down a
    member that is too sure of itself, and sharpens one that is too modest.

    >>> from featwise import KNN, Logistic, Vote
    >>> Vote([KNN(1), Logistic()]).fit([[0], [1], [5], [6]], list("aabb")).predict([[4]]).tolist()
    ['b']
    """

    estimators: Sequence[BaseEstimator]
    powers: Sequence[float] | None = None

    def members(self) -> Sequence[BaseEstimator]:
        return self.estimators

    def adjustments(self, data: Labelled) -> list[Operation]:
        count = count_members(self.estimators)
        if self.powers is None:
            return [Chain(())] * count
        powers = one_for_each("powers", self.powers, count, 1e-3, 100)
        return [Calibrate(float(power), SCORE_FLOOR, np.zeros(data.n_classes)) for power in powers]


@estimator
class Threshold(ScoreCombiner):
    """Predicts the ``positive`` class (by default the rarest) once its score against its best rival passes ``at``.

    >>> from featwise import Logistic, Threshold
    >>> Threshold(Logistic(), at=0.1, positive="b").fit([[0], [1], [5], [6]], list("aabb")).predict([[2]]).tolist()
    ['b']
    """

    estimator: BaseEstimator
    at: float = 0.5
    positive: object = None

    sets_threshold = True

    @property
    def estimator_(self) -> Classifier:
        return self.estimators_[0]

    def members(self) -> Sequence[BaseEstimator]:
        return [self.estimator]

    def adjustments(self, data: Labelled) -> list[Operation]:
        check_number("at", self.at, 1e-9, 1 - 1e-9)
        return [reweighing(threshold_factors(self.at, data.position_of(self.positive), data.n_classes))]

    def _fit(self, data: Labelled) -> None:
        super()._fit(data)
        self.factors_ = self.factors_ * threshold_factors(self.at, data.position_of(self.positive), data.n_classes)
