"""Fitting a chain of methods, and any classifier or pipeline, to a table."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.pipeline import Pipeline

from featwise.arrays import Array
from featwise.errors import InputError
from featwise.methods.base import Method, estimator
from featwise.methods.cost import Size, seconds, steps_of
from featwise.methods.external import ExternalClassifier
from featwise.methods.learn.base import Classifier
from featwise.operations.base import Operation
from featwise.operations.structure import Chain, TakeColumns
from featwise.table import Labelled, Table


class FittedChain(NamedTuple):
    """What fitted methods do to new rows, and the ``data`` that the step after them learns from."""

    operation: Chain
    data: Labelled


def fit_chain(
    methods: Iterable[Method], data: Labelled, fit: Callable[[Method, Labelled], Method] | None = None
) -> FittedChain:
    """Fit each method, in place, on what the one before made of the training rows.

    A caller that keeps fitted methods passes ``fit``, which returns one that has learned from those rows.
    """
    operations = []
    for method in methods:
        fitted = method.learn(data) if fit is None else fit(method, data)
        operations.append(fitted.operation_)
        data = fitted.training_rows(data)
    return FittedChain(Chain(tuple(operations)), data)


def fit_copy(model: BaseEstimator, data: Labelled) -> FittedChain:
    """Fit a copy of a method, or of a pipeline of methods."""
    return fit_chain(steps_of(clone(model)), data)


def train(model: BaseEstimator, data: Labelled) -> Classifier:
    """Fit a copy of any classifier or pipeline, and return it with ``scores(table)`` and ``export()``."""
    classifier: Classifier = clone(as_classifier(model))
    return classifier.learn(data)


def as_classifier(model: BaseEstimator) -> Classifier:
    """Return any classifier or pipeline as one that learns from tables."""
    if isinstance(model, Classifier):
        return model
    if isinstance(model, type) or not hasattr(model, "__sklearn_tags__") or not is_classifier(model):
        raise InputError(f"Expected a scikit-learn classifier, such as KNN(), but got {model!r}.")
    if isinstance(model, Pipeline) and isinstance(model[0], Method | Classifier):
        if len(model) == 1:
            return as_classifier(model[0])
        return Staged(model[0], model[1:], categorical_features=model[0].categorical_features)
    return ExternalClassifier(model)


@estimator
class Staged(Classifier):
    """A method, then a classifier. Unlike in a ``Pipeline``, the method may drop or merge the training rows.

    It does so in ``fit`` only: every row given to ``predict`` gets a prediction.
    """

    method: BaseEstimator
    estimator: BaseEstimator

    def cost(self, size: Size) -> float:
        return seconds(self.method, size) + seconds(self.estimator, size)

    def _fit(self, data: Labelled) -> None:
        self.operation_, rows = fit_copy(self.method, data)
        self.estimator_ = train(self.estimator, rows)
        self.factors_ = self.estimator_.factors_

    def scores(self, table: Table) -> Array:
        return self.estimator_.scores(self.operation_.apply(table))

    def _importances(self) -> Array:
        steps, columns = self.operation_.flattened(), np.arange(self.n_features_in_)
        for step in steps:
            if not isinstance(step, TakeColumns):
                return super()._importances()
            columns = columns[step.columns]
        return np.bincount(columns, self.estimator_.feature_importances_, self.n_features_in_)

    def export(self) -> Operation:
        return Chain((self.operation_, self.estimator_.export()))
