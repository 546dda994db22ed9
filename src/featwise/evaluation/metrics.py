"""Scores of predictions, for many weightings of the rows at once."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from featwise.arrays import Array
from featwise.errors import InputError, unknown


@dataclass(frozen=True)
class Metric:
    """A measure of class scores, by name.

    With two classes, F1, average precision, sensitivity and specificity are those of the class at ``positive``.
    With more, they and AUC are means over the classes, each against the rest, unless ``positive`` is given.
    Sensitivity takes a ``floor`` on specificity, and the other way round: a result under the floor is marked down.
    """

    name: str = "balanced_accuracy"
    positive: int | None = None
    floor: float | None = None

    def __post_init__(self) -> None:
        if self.name not in METRICS:
            raise unknown("metric", self.name, METRICS)
        if self.floor is not None and (self.name not in _OPPOSITE or not 0 < self.floor < 1):
            raise InputError("A floor lies between 0 and 1, and goes with the metric sensitivity or specificity.")

    @property
    def sign(self) -> int:
        """1 where higher is better, and -1 where lower is."""
        return -1 if self.name == "log_loss" else 1

    @property
    def opposite(self) -> "Metric":
        """Specificity for sensitivity, and the other way round."""
        return Metric(_OPPOSITE[self.name], self.positive)

    def __call__(self, y: Array, scores: Array, weights: Array | None = None) -> float:
        """Measure ``scores`` (rows × classes; the largest decides) against the classes ``y``."""
        return float(self.batch(y, scores, (np.ones(len(y)) if weights is None else weights)[None])[0])

    def batch(self, y: Array, scores: Array, weights: Array) -> Array:
        """Measure once for each row of ``weights`` (weightings × rows). Where it is undefined, the result is NaN."""
        focus = self.positive if self.positive is not None else 1 if scores.shape[1] == 2 else None
        cases = _Cases(y, scores, weights, focus)
        with np.errstate(divide="ignore", invalid="ignore"):
            value = METRICS[self.name](cases)
            if self.floor is not None:
                value = value - _SHORTFALL_COST * np.maximum(self.floor - METRICS[_OPPOSITE[self.name]](cases), 0)
        return value


@dataclass(frozen=True)
class _Cases:
    y: Array
    scores: Array
    weights: Array
    focus: int | None

    def counts(self) -> tuple[Array, Array, Array]:
        """Return the weight of the right, the real and the predicted rows of each class."""
        classes = np.arange(self.scores.shape[1])
        real, predicted = self.y[:, None] == classes, self.scores.argmax(axis=1)[:, None] == classes
        totals = self.weights @ np.hstack([real & predicted, real, predicted]).astype(self.weights.dtype)
        right, is_real, is_predicted = np.split(totals.astype(np.float64), 3, axis=1)
        return right, is_real, is_predicted

    def summary(self, per_class: Array) -> Array:
        return _mean_defined(per_class) if self.focus is None else per_class[:, self.focus]

    def over_curves(self, measure: Callable[[Array, Array], Array]) -> Array:
        """Apply ``measure`` to the weights of a class and of the rest at each distinct score, from the highest."""
        results = []
        for c in range(self.scores.shape[1]) if self.focus is None else [self.focus]:
            order = np.argsort(-self.scores[:, c], kind="stable")
            starts = np.flatnonzero(np.diff(self.scores[order, c], prepend=np.inf))
            weights = self.weights[:, order].astype(np.float64, copy=False)
            own = np.add.reduceat(weights * (self.y[order] == c), starts, axis=1)
            results.append(measure(own, np.add.reduceat(weights, starts, axis=1) - own))
        return _mean_defined(np.column_stack(results))


def _mean_defined(per_class: Array) -> Array:
    return np.asarray(np.nansum(per_class, axis=1) / np.isfinite(per_class).sum(axis=1))


def _accuracy(cases: _Cases) -> Array:
    right, real, _ = cases.counts()
    return np.asarray(right.sum(axis=1) / real.sum(axis=1))


def _balanced_accuracy(cases: _Cases) -> Array:
    right, real, _ = cases.counts()
    # With one class left there is no balance, and always naming that class would score 1.
    return np.where((real > 0).sum(axis=1) > 1, _mean_defined(right / real), np.nan)


def _sensitivity(cases: _Cases) -> Array:
    right, real, _ = cases.counts()
    return cases.summary(right / real)


def _specificity(cases: _Cases) -> Array:
    right, real, predicted = cases.counts()
    return cases.summary(1 - (predicted - right) / (real.sum(axis=1, keepdims=True) - real))


def _f1(cases: _Cases) -> Array:
    right, real, predicted = cases.counts()
    return cases.summary(2 * right / (real + predicted))


def _mcc(cases: _Cases) -> Array:
    right, real, predicted = cases.counts()
    total = real.sum(axis=1)
    spread = np.sqrt((total**2 - (predicted**2).sum(axis=1)) * (total**2 - (real**2).sum(axis=1)))
    return np.where(spread > 0, (total * right.sum(axis=1) - (real * predicted).sum(axis=1)) / spread, 0)


def _auc(cases: _Cases) -> Array:
    def area(own: Array, rest: Array) -> Array:
        return np.asarray((rest * (own.cumsum(axis=1) - own / 2)).sum(axis=1) / (own.sum(axis=1) * rest.sum(axis=1)))

    return cases.over_curves(area)


def _average_precision(cases: _Cases) -> Array:
    def area(own: Array, rest: Array) -> Array:
        return np.asarray(np.nansum(own * own.cumsum(axis=1) / (own + rest).cumsum(axis=1), axis=1) / own.sum(axis=1))

    return cases.over_curves(area)


def _log_loss(cases: _Cases) -> Array:
    losses = -np.log(np.maximum(cases.scores[np.arange(len(cases.y)), cases.y], 1e-15))
    return np.asarray(cases.weights @ losses / cases.weights.sum(axis=1))


METRICS: dict[str, Callable[[_Cases], Array]] = {
    "balanced_accuracy": _balanced_accuracy,
    "accuracy": _accuracy,
    "auc": _auc,
    "average_precision": _average_precision,
    "f1": _f1,
    "mcc": _mcc,
    "log_loss": _log_loss,
    "sensitivity": _sensitivity,
    "specificity": _specificity,
}
_OPPOSITE = {"sensitivity": "specificity", "specificity": "sensitivity"}
_SHORTFALL_COST = 20
