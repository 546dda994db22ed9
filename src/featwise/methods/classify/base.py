"""What every featwise classifier shares."""

from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin

from featwise.arrays import Array
from featwise.methods.base import TableEstimator, estimator
from featwise.model.operation import Operation
from featwise.table import Labelled, Schema, Table


@estimator
class Classifier(ClassifierMixin, TableEstimator):
    """A classifier of tables. A subclass supplies ``_fit``, ``scores`` and ``export``."""

    def learn(self, data: Labelled) -> Any:
        self.classes_ = data.classes
        self.calibration_: Operation | None = None
        return super().learn(data)

    def scores(self, table: Table) -> Array:
        """Return a column per class, even one that had no rows. Each row sums to 1, and its largest entry decides."""
        raise NotImplementedError

    def export(self) -> Operation:
        """Return an operation that computes ``scores``, or raise ``InputError`` if there is none."""
        raise NotImplementedError

    def predict_proba(self, X: Any) -> Array:
        """Return each class's probability as the classifier sees it, or calibrated if an ``Advisor`` fitted it."""
        scores = self.scores(self._conform(X))
        if self.calibration_ is None:
            return scores
        return self.calibration_.apply(Table(scores, Schema(len(self.classes_)))).dense()

    def predict(self, X: Any) -> Array:
        """Return each row's label."""
        best = self.scores(self._conform(X)).argmax(axis=1)
        return np.asarray(self.classes_[best])
