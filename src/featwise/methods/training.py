"""Fitting any estimator, featwise's or not, or a pipeline of them, to a table."""

from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.base import clone, is_classifier
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from featwise.arrays import Array, Matrix
from featwise.errors import InputError
from featwise.methods.base import Method, estimator
from featwise.methods.classify.base import Classifier
from featwise.methods.encoding import learn_encoding
from featwise.model.operation import Operation
from featwise.model.operations.structure import Chain
from featwise.table import Labelled, Table


def train(model: Any, data: Labelled) -> Classifier:
    """Fit a copy of any classifier or pipeline, and return it with ``scores(table)`` and ``export()``."""
    trained: Classifier = clone(as_classifier(model)).learn(data)
    return trained


def as_classifier(model: Any) -> Classifier:
    """Return any classifier or pipeline as one that learns from tables."""
    if isinstance(model, Classifier):
        return model
    if isinstance(model, type) or not hasattr(model, "__sklearn_tags__") or not is_classifier(model):
        raise InputError(f"Expected a scikit-learn classifier, such as KNN(), but got {model!r}.")
    if isinstance(model, Pipeline) and isinstance(model.steps[0][1], Method | Classifier):
        steps = [step for _, step in model.steps]
        if len(steps) == 1:
            return as_classifier(steps[0])
        return Staged(steps[0], model[1:], categorical_features=steps[0].categorical_features)
    return Foreign(model)


def learn_steps(model: Any, data: Labelled) -> tuple[Operation, Labelled]:
    """Fit a copy of a method or a pipeline of methods. Return what it does, and the rows for the next step."""
    operations = []
    for step in [step for _, step in model.steps] if isinstance(model, Pipeline) else [model]:
        fitted = clone(step).learn(data)
        operations.append(fitted.operation_)
        data = fitted.training_rows(data)
    return Chain(tuple(operations)), data


@estimator
class Staged(Classifier):
    """A method, then a classifier. Unlike in a ``Pipeline``, the method may drop or merge the training rows.

    It does so in ``fit`` only: every row given to ``predict`` gets a prediction.
    """

    method: Any
    estimator: Any

    def _fit(self, data: Labelled) -> None:
        self.operation_, rows = learn_steps(self.method, data)
        self.estimator_ = train(self.estimator, rows)

    def scores(self, table: Table) -> Array:
        return self.estimator_.scores(self.operation_.apply(table))

    def export(self) -> Operation:
        return Chain((self.operation_, self.estimator_.export()))


@estimator
class Foreign(Classifier):
    """Any scikit-learn classifier. Nominal columns reach it as indicators, and numbers as they are.

    Missing numbers get the training mean unless the classifier accepts them, or is a pipeline that may.
    """

    estimator: Any

    def _fit(self, data: Labelled) -> None:
        table, model = data.table, clone(self.estimator)
        impute = not isinstance(model, Pipeline) and not get_tags(model).input_tags.allow_nan
        self.encoding_ = None if table.is_sparse else learn_encoding(table, scale=False, impute=impute)
        # The real labels, since parameters such as class_weight may name them.
        self.estimator_ = model.fit(self._matrix(table), data.classes[data.y], **weight_argument(model, data.weights))

    def _matrix(self, table: Table) -> Matrix:
        return table.values if self.encoding_ is None else self.encoding_.compute(table)

    def scores(self, table: Table) -> Array:
        model, matrix = self.estimator_, self._matrix(table)
        if hasattr(model, "predict_proba"):
            seen = model.predict_proba(matrix)
        elif hasattr(model, "decision_function"):
            margins = model.decision_function(matrix)
            seen = softmax(np.c_[np.zeros(len(margins)), margins] if margins.ndim == 1 else margins, axis=1)
        else:
            seen = model.predict(matrix)[:, None] == model.classes_
        scores = np.zeros((len(table), len(self.classes_)))
        scores[:, np.searchsorted(self.classes_, model.classes_)] = seen
        return scores

    def export(self) -> Operation:
        raise InputError(
            f"A model with your own {type(self.estimator).__name__} cannot be saved as a featwise file. "
            "Use one of featwise's classifiers, or store the fitted pipeline in your own way."
        )


def weight_argument(model: Any, weights: Array | None) -> dict[str, Array]:
    """Return the argument of ``model.fit`` that carries row weights to the classifier."""
    if weights is None:
        return {}
    if isinstance(model, Pipeline):
        name, last = model.steps[-1]
        return {f"{name}__{key}": value for key, value in weight_argument(last, weights).items()}
    if not has_fit_parameter(model, "sample_weight"):
        raise InputError(f"{type(model).__name__} does not take sample weights. Choose a classifier that does.")
    return {"sample_weight": weights}
