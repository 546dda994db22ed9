"""The built-in metrics' formulas, each for many weightings of the rows at once."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from featwise.arrays import Array


@dataclass(frozen=True)
class Predictions:
    """Class ``scores`` for the classes ``y``. Each row of ``weights`` is one weighting of the rows."""

    y: Array
    scores: Array
    weights: Array
    positive: int | None
    costs: tuple[float, ...] | None = None

    def counts(self) -> tuple[Array, Array, Array]:
        """Return the weight of the right, the real and the predicted rows of each class."""
        classes = np.arange(self.scores.shape[1])
        real, predicted = self.y[:, None] == classes, self.scores.argmax(axis=1)[:, None] == classes
        totals = self.weights @ np.hstack([real & predicted, real, predicted]).astype(self.weights.dtype)
        right, is_real, is_predicted = np.split(totals.astype(np.float64), 3, axis=1)
        return right, is_real, is_predicted

    def summary(self, per_class: Array) -> Array:
        return _mean_defined(per_class) if self.positive is None else per_class[:, self.positive]

    def over_curves(self, measure: Callable[[Array, Array], Array]) -> Array:
        """Apply ``measure`` to the weights of a class and of the rest at each distinct score, from the highest."""
        results = []
        for c in range(self.scores.shape[1]) if self.positive is None else [self.positive]:
            order = np.argsort(-self.scores[:, c], kind="stable")
            starts = np.flatnonzero(np.diff(self.scores[order, c], prepend=np.inf))
            weights = self.weights[:, order].astype(np.float64, copy=False)
            own = np.add.reduceat(weights * (self.y[order] == c), starts, axis=1)
            results.append(measure(own, np.add.reduceat(weights, starts, axis=1) - own))
        return _mean_defined(np.column_stack(results))


def _mean_defined(per_class: Array) -> Array:
    return np.asarray(np.nansum(per_class, axis=1) / np.isfinite(per_class).sum(axis=1))


def accuracy(predictions: Predictions) -> Array:
    right, real, _ = predictions.counts()
    return np.asarray(right.sum(axis=1) / real.sum(axis=1))


def balanced_accuracy(predictions: Predictions) -> Array:
    right, real, _ = predictions.counts()
    # With one class left there is no balance, and always naming that class would score 1.
    return np.where((real > 0).sum(axis=1) > 1, _mean_defined(right / real), np.nan)


def sensitivity(predictions: Predictions) -> Array:
    right, real, _ = predictions.counts()
    return predictions.summary(right / real)


def specificity(predictions: Predictions) -> Array:
    right, real, predicted = predictions.counts()
    return predictions.summary(1 - (predicted - right) / (real.sum(axis=1, keepdims=True) - real))


def f1(predictions: Predictions) -> Array:
    right, real, predicted = predictions.counts()
    return predictions.summary(2 * right / (real + predicted))


def mcc(predictions: Predictions) -> Array:
    right, real, predicted = predictions.counts()
    total = real.sum(axis=1)
    spread = np.sqrt((total**2 - (predicted**2).sum(axis=1)) * (total**2 - (real**2).sum(axis=1)))
    return np.where(spread > 0, (total * right.sum(axis=1) - (real * predicted).sum(axis=1)) / spread, 0)


def auc(predictions: Predictions) -> Array:
    def area(own: Array, rest: Array) -> Array:
        return np.asarray((rest * (own.cumsum(axis=1) - own / 2)).sum(axis=1) / (own.sum(axis=1) * rest.sum(axis=1)))

    return predictions.over_curves(area)


def average_precision(predictions: Predictions) -> Array:
    def area(own: Array, rest: Array) -> Array:
        return np.asarray(np.nansum(own * own.cumsum(axis=1) / (own + rest).cumsum(axis=1), axis=1) / own.sum(axis=1))

    return predictions.over_curves(area)


def cost(predictions: Predictions) -> Array:
    right, real, _ = predictions.counts()
    return np.asarray((real - right) @ np.array(predictions.costs) / real.sum(axis=1))


def log_loss(predictions: Predictions) -> Array:
    losses = -np.log(np.maximum(predictions.scores[np.arange(len(predictions.y)), predictions.y], 1e-15))
    return np.asarray(predictions.weights @ losses / predictions.weights.sum(axis=1))
