"""From predictions on the folds to one score per subset."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import get_scorer, get_scorer_names

from featwise.arrays import Array
from featwise.errors import unknown
from featwise.evaluation.metrics import METRICS, Metric
from featwise.evaluation.splits import Fold
from featwise.table import Labelled

_SAME_AS = {"roc_auc": "auc", "matthews_corrcoef": "mcc", "neg_log_loss": "log_loss"}
_OF_PROBABILITIES = ("auc", "average_precision", "log_loss")


class Scoring:
    """The mean over the folds of a featwise metric, a scikit-learn scorer's name, or ``scorer(estimator, X, y)``.

    Where a test part lacks a class, as in leave-one-out, a featwise metric other than accuracy would be undefined or
    lopsided there. It is then taken once, over the predictions of all the folds.
    """

    def __init__(self, scoring: Any, data: Labelled, folds: Sequence[Fold]) -> None:
        self.classes = data.classes
        self.truths = [data.y[test] for _, test in folds]
        self.weights = [None if data.weights is None else data.weights[test] for _, test in folds]
        self.metric, self.scorer = _resolve("balanced_accuracy" if scoring is None else scoring, data)
        n_present = np.count_nonzero(data.class_counts)
        if n_present < 2:  # A part of a table may hold one class, and then no other metric is defined.
            self.metric = Metric("accuracy")
        self.needs_model = self.metric is None and not isinstance(scoring, str)
        self.needs_probabilities = self.metric is None or self.metric.name in _OF_PROBABILITIES
        lacking = any(len(np.unique(truth)) < n_present for truth in self.truths)
        self.pooled = lacking and self.metric is not None and self.metric.name != "accuracy"

    def of_predictions(self, outputs: Sequence[Array]) -> Array:
        """Score each fold's classes (subsets × rows) or, if those are needed, probabilities (... × classes)."""
        parts = list(zip(self.truths, outputs, self.weights, strict=True))
        if self.pooled:
            weights = None if self.weights[0] is None else np.hstack([np.asarray(part) for part in self.weights])
            parts = [(np.concatenate(self.truths), np.concatenate(outputs, axis=1), weights)]
        if self.metric is None:
            replay = _Replay().fit(None, self.classes)
            values = [[self.of_model(fold, replay, one) for one in output] for fold, output in enumerate(outputs)]
        elif self.needs_probabilities:
            values = [[self.metric.sign * self.metric(y, one, w) for one in output] for y, output, w in parts]
        else:
            return _fold_mean(_of_confusions(self.metric, parts, len(self.classes)))
        return _fold_mean(np.array(values))

    def of_model(self, fold: int, model: Any, X: Any) -> float:
        """Call the scikit-learn scorer on one fold."""
        extras = {} if self.weights[fold] is None else {"sample_weight": self.weights[fold]}
        return float(self.scorer(model, X, self.classes[self.truths[fold]], **extras))

    def output_of(self, probabilities: Array) -> Array:
        return probabilities if self.needs_probabilities else np.asarray(probabilities.argmax(axis=-1))


def _resolve(scoring: Any, data: Labelled) -> tuple[Metric | None, Any]:
    if isinstance(scoring, Metric):
        return scoring, None
    if callable(scoring):
        return None, scoring
    name = str(scoring)
    if _SAME_AS.get(name, name) in METRICS:
        # Of two numbers the larger is the positive class, as in scikit-learn. Words have no such order.
        named = data.n_classes == 2 and data.classes.dtype.kind not in "biuf"
        return Metric(_SAME_AS.get(name, name), data.position_of(None) if named else None), None
    if name not in get_scorer_names():
        raise unknown("scoring", scoring, [*METRICS, *get_scorer_names()])
    return None, get_scorer(name)


def _of_confusions(metric: Metric, parts: Sequence[tuple[Array, Array, Array | None]], n_classes: int) -> Array:
    """Return folds × subsets. Each confusion matrix is one weighting of the pairs of real and predicted class."""
    n_subsets, n_pairs = len(parts[0][1]), n_classes**2
    offsets = n_pairs * np.arange(n_subsets)[:, None]
    counts = np.empty((len(parts), n_subsets * n_pairs))
    for fold, (y, predicted, weights) in enumerate(parts):
        repeated = None if weights is None else np.tile(weights, n_subsets)
        counts[fold] = np.bincount((predicted + y * n_classes + offsets).ravel(), repeated, counts.shape[1])
    counts = counts.reshape(-1, n_pairs)
    pairs = np.flatnonzero(counts.any(axis=0))
    values = metric.batch(pairs // n_classes, np.eye(n_classes)[pairs % n_classes], counts[:, pairs])
    return values.reshape(len(parts), n_subsets)


def _fold_mean(values: Array) -> Array:
    """Average folds × subsets in the order of addition that ``cross_val_score(...).mean()`` has."""
    return np.asarray(np.ascontiguousarray(values.T).mean(axis=1))


class _Replay(ClassifierMixin, BaseEstimator):
    """Lets a scikit-learn scorer judge probabilities that are already known: they are passed as ``X``."""

    def fit(self, X: Any, y: Array) -> "_Replay":
        self.classes_ = y
        return self

    def predict_proba(self, X: Array) -> Array:
        return X

    def predict(self, X: Array) -> Array:
        return np.asarray(self.classes_[X.argmax(axis=1)])
