"""A blend of classifiers."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, replace

import numpy as np
from sklearn.base import BaseEstimator

from featwise.arrays import Array
from featwise.errors import InputError
from featwise.evaluation.blending import fit_blend
from featwise.evaluation.calibration import LogLoss, class_shares
from featwise.evaluation.sampling import sample_rows
from featwise.evaluation.task import make_folds
from featwise.methods.base import Seed, estimator
from featwise.methods.cost import Size, seconds
from featwise.methods.learn.base import Classifier
from featwise.methods.learn.members import count_members, one_for_each
from featwise.methods.training import train
from featwise.operations.base import Operation
from featwise.operations.pooling import Pool, pooled
from featwise.operations.scores import normalised, reweighing
from featwise.operations.structure import Chain
from featwise.table import Labelled, Table

_FOLDS = 5
_MOST_ROWS = 20_000
"""Enough rows for a few weights. On all the rows, cross-validating nearest neighbours takes quadratic time."""


@estimator
class Blend(Classifier):
    """The weighted geometric mean of several classifiers' or pipelines' probabilities.

    Each probability is taken relative to its class's share, and a little is added, so that no member has a veto.

    Parameters
    ----------
    estimators : list of classifiers or pipelines
    weights : one number for each, optional
        Without them they are fitted by cross-validation on at most 20,000 rows, and the lightest members are dropped.
    balanced : bool
        The label is the class whose probability most exceeds its share.

    Attributes
    ----------
    estimators_, weights_ : the fitted members, and their weights

    Examples
    --------
    >>> from featwise import KNN, Blend, Logistic
    >>> Blend([KNN(1), Logistic()], [0.7, 0.3]).fit([[0], [1], [5], [6]], list("aabb")).predict([[4]]).tolist()
    ['b']
    """

    estimators: Sequence[BaseEstimator]
    weights: Sequence[float] | None = None
    _: KW_ONLY
    balanced: bool = True
    random_state: Seed = 0

    cross_validates = True

    def cost(self, size: Size) -> float:
        fold = replace(size, rows=min(size.rows, _MOST_ROWS) * (1 - 1 / _FOLDS))
        n_folds = _FOLDS if self.weights is None else 0
        return sum(seconds(member, size) + n_folds * seconds(member, fold) for member in self.estimators)

    def _fit(self, data: Labelled) -> None:
        count = count_members(self.estimators)
        if data.weights is not None and not data.weights.all():
            data = data.rows(data.weights > 0)
        self.shares_ = class_shares(data.y, data.weights, data.n_classes)
        self.factors_ = 1 / np.where(data.class_counts, self.shares_, 1) if self.balanced else self.factors_
        if self.weights is None:
            members, self.weights_ = self._fit_weights(data)
        else:
            members, self.weights_ = np.arange(count), one_for_each("weights", self.weights, count, 0, 100)
            if not self.weights_.any():
                raise InputError("At least one of a blend's weights must be above 0.")
        self.estimators_ = [train(self.estimators[member], data) for member in members]

    def _fit_weights(self, data: Labelled) -> tuple[Array, Array]:
        # Only the loss counts what a sampled row stands for, since a member may take no weights.
        sample, stands_for = sample_rows(data.y, _MOST_ROWS, self._seed)
        data = data.rows(sample)
        held_out = [np.zeros((len(data), data.n_classes)) for _ in self.estimators]
        for known, new in make_folds(data, _FOLDS, self._seed):
            rows, table = data.rows(known), data.table.rows(new)
            for own, member in zip(held_out, self.estimators, strict=True):
                own[new] = train(member, rows).probabilities(table)
        weights = stands_for if data.weights is None else stands_for * data.weights
        loss = LogLoss.of(data.y, weights, class_shares(data.y, data.weights, data.n_classes), self.factors_)
        return fit_blend(loss, loss.calibrate(loss.lifts(held_out)), np.ones(len(held_out)))

    def scores(self, table: Table) -> Array:
        probabilities = [member.probabilities(table) for member in self.estimators_]
        return normalised(pooled(probabilities, self.weights_, self.shares_) * self.factors_)

    def export(self) -> Operation:
        members = tuple(Chain((member.export(), reweighing(1 / member.factors_))) for member in self.estimators_)
        return Chain((Pool(members, self.weights_, self.shares_), reweighing(self.factors_)))

    def _importances(self) -> Array:
        return np.asarray(self.weights_ @ [member.feature_importances_ for member in self.estimators_])
