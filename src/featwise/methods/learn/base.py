"""What every featwise classifier shares."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from featwise.arrays import Array
from featwise.evaluation.decision import DecisionRule
from featwise.evaluation.task import task_for
from featwise.methods.base import TableEstimator, estimator
from featwise.operations.base import Operation
from featwise.operations.scores import normalised, reweighing
from featwise.operations.structure import Chain
from featwise.table import Labelled, Schema, Table


@estimator
class Classifier(ClassifierMixin, TableEstimator):
    """A classifier of tables. A subclass supplies ``_fit``, ``scores`` and ``export``.

    Attributes
    ----------
    classes_ : the labels, sorted
    feature_importances_ : each input column's share in what the classifier learned; together they come to 1
    """

    def fit(self, X: object, y: ArrayLike | None = None, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from the rows of ``X`` and their labels ``y``. Weights say how rows compare; their unit is ignored."""
        return self.learn(self.read(X, y, sample_weight))

    @property
    def feature_importances_(self) -> Array:
        check_is_fitted(self)
        importances = self._importances()
        return importances / (importances.sum() or 1)

    def _importances(self) -> Array:
        raise AttributeError(f"{type(self).__name__} does not know what each of its input columns contributes.")

    def learn(self, data: Labelled) -> Self:
        self.classes_ = data.classes
        self.factors_: Array = np.ones(data.n_classes)
        super().learn(data)
        self.adjustment_: Operation = Chain(())
        self.calibration_: Operation = reweighing(1 / self.factors_)
        return self

    def decide_by(self, rule: DecisionRule) -> Self:
        """Calibrate the probabilities, and set the labels, by a rule that was fitted out of fold."""
        calibrated = reweighing(1 / self.factors_), rule.calibration
        self.adjustment_ = Chain(() if rule.is_own else (*calibrated, reweighing(rule.factors)))
        self.calibration_ = Chain(calibrated) if rule.is_own else reweighing(1 / rule.factors)
        return self

    def probabilities(self, table: Table) -> Array:
        """Return the learner's own estimate of each class's probability, at the classes' real shares."""
        return normalised(self.scores(table) / self.factors_)

    def scores(self, table: Table) -> Array:
        """Return a column per class, even one that had no rows. Each row sums to 1, and its largest entry decides.

        They are in proportion to the classes' probabilities times ``factors_``.
        """
        raise NotImplementedError

    def export(self) -> Operation:
        """Return an operation that computes ``scores``, or raise ``InputError`` if there is none."""
        raise NotImplementedError

    def predict_proba(self, X: object) -> Array:
        """Return each class's probability at the classes' real shares, calibrated if an ``Advisor`` fitted it."""
        scores = self._deciding_scores(X)
        return self.calibration_.apply(scores).dense()

    def predict(self, X: object) -> Array:
        """Return each row's label. Where every class counts the same, that may be a rare and less probable one."""
        scores = self._deciding_scores(X).dense()
        return task_for(self.classes_).decide(scores)

    def _deciding_scores(self, X: object) -> Table:
        scores = self.scores(self._conform(X))
        return self.adjustment_.apply(Table(scores, Schema(len(self.classes_))))
