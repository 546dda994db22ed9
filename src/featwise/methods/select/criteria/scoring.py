"""From predictions on the folds to one score per subset."""

from collections.abc import Sequence

import numpy as np
from sklearn.base import BaseEstimator

from featwise.arrays import Array
from featwise.evaluation.metrics import ACCURACY, BALANCED_ACCURACY, Metric, Scorer, get_metric
from featwise.evaluation.splits import Fold
from featwise.table import Labelled


class Scoring:
    """The mean over the folds of a featwise metric, a scikit-learn scorer's name, or ``scorer(estimator, X, y)``.

    Where a test part lacks a class, as in leave-one-out, a featwise metric other than accuracy would be undefined or
    lopsided there. It is then taken once, over the predictions of all the folds.
    """

    def __init__(self, scoring: str | Scorer | None, data: Labelled, folds: Sequence[Fold]) -> None:
        self.classes = data.classes
        self.truths = [data.y[test] for _, test in folds]
        self.weights = [None if data.weights is None else data.weights[test] for _, test in folds]
        n_present = np.count_nonzero(data.class_counts)
        self.metric = BALANCED_ACCURACY if scoring is None or callable(scoring) else get_metric(scoring, data)
        self.scorer = scoring if callable(scoring) else None
        if n_present < 2:  # A part of a table may hold one class, and then no other metric is defined.
            self.metric, self.scorer = ACCURACY, None
        # A function may look at the fitted classifier itself, and not only at its predictions.
        self.needs_model = self.scorer is not None
        self.needs_probabilities = self.metric.needs != "labels"
        lacking = any(len(np.unique(truth)) < n_present for truth in self.truths)
        self.pooled = lacking and self.metric.is_builtin and self.metric.rests_on != "all"

    def of_predictions(self, outputs: Sequence[Array]) -> Array:
        """Score each fold's classes (subsets × rows) or, if those are needed, probabilities (... × classes)."""
        parts = list(zip(self.truths, outputs, self.weights, strict=True))
        if self.pooled:
            weights = None if self.weights[0] is None else np.hstack([np.asarray(part) for part in self.weights])
            parts = [(np.concatenate(self.truths), np.concatenate(outputs, axis=1), weights)]
        if not self.needs_probabilities:
            return _fold_mean(_of_confusions(self.metric, parts, len(self.classes)))
        values = [[self.metric.sign * self.metric(y, one, w) for one in output] for y, output, w in parts]
        return _fold_mean(np.array(values))

    def of_model(self, fold: int, model: BaseEstimator, X: object) -> float:
        """Call the scikit-learn scorer on one fold."""
        assert self.scorer is not None
        extras = {} if self.weights[fold] is None else {"sample_weight": self.weights[fold]}
        return float(self.scorer(model, X, self.classes[self.truths[fold]], **extras))

    def output_of(self, probabilities: Array) -> Array:
        return probabilities if self.needs_probabilities else np.asarray(probabilities.argmax(axis=-1))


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
