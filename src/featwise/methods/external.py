"""Adapters through which anyone's scikit-learn estimator learns from a table."""

from copy import deepcopy
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax
from sklearn.base import BaseEstimator, clone
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from featwise.arrays import Array, Matrix
from featwise.errors import InputError
from featwise.evaluation.task import task_of
from featwise.methods.base import Method, TableEstimator, TargetKind, estimator
from featwise.methods.cost import Size, steps_of, unknown_cost
from featwise.methods.encoding import learn_encoding
from featwise.methods.learn.base import Classifier
from featwise.operations.base import Operation
from featwise.operations.encode import Encode
from featwise.operations.structure import TakeColumns
from featwise.table import Labelled, Schema, Table
from featwise.table.frames import to_pandas


def encoding_for(model: BaseEstimator, table: Table) -> Encode:
    """Return indicators for nominal columns, and means for gaps unless the model takes them or is a pipeline."""
    impute = not isinstance(model, Pipeline) and not get_tags(model).input_tags.allow_nan
    return learn_encoding(table, scale=False, impute=impute)


def weight_argument(model: BaseEstimator, weights: Array | None) -> dict[str, Array]:
    """Return the argument of ``model.fit`` that carries row weights to the classifier."""
    if weights is None:
        return {}
    if isinstance(model, Pipeline):
        name, last = model.steps[-1]
        return {f"{name}__{key}": value for key, value in weight_argument(last, weights).items()}
    if not has_fit_parameter(model, "sample_weight"):
        raise InputError(f"{type(model).__name__} does not take sample weights. Choose a classifier that does.")
    return {"sample_weight": weights}


def unfitted_copy(model: BaseEstimator) -> BaseEstimator:
    try:
        return clone(model)
    except RuntimeError:  # CatBoost copies the lists that it is given, which clone takes for a changed parameter.
        return deepcopy(model)


def seeded(model: BaseEstimator, seed: int) -> BaseEstimator:
    """Return a copy in which every random state that was left open is ``seed``."""
    model = unfitted_copy(model)
    unset = [name for name, value in model.get_params().items() if value is None]
    return model.set_params(**{name: seed for name in unset if name.split("__")[-1] == "random_state"})


@estimator
class External(TableEstimator):
    """Hands ``estimator`` plain numbers, or the table as a pandas frame if it names the columns that it wants."""

    estimator: BaseEstimator

    savable = False

    def cost(self, size: Size) -> float:
        return unknown_cost(size)

    def __sklearn_clone__(self) -> Self:
        return type(self)(unfitted_copy(self.estimator), categorical_features=self.categorical_features)

    def _fit_estimator(self, data: Labelled, **arguments: Array) -> None:
        table, first = data.table, steps_of(self.estimator)[0]
        names_columns = isinstance(first, ColumnTransformer) or first.get_params().get("cat_features") is not None
        self.takes_frame_ = names_columns and table.schema.given_names is not None and not table.is_sparse
        self.encoding_ = None if self.takes_frame_ or table.is_sparse else encoding_for(self.estimator, table)
        self.estimator_ = unfitted_copy(self.estimator)
        # The real labels, since parameters such as class_weight may name them.
        self.estimator_.fit(self.input_of(table), task_of(data).decode(data.y), **arguments)

    def input_of(self, table: Table) -> Matrix | pd.DataFrame:
        if not self.takes_frame_:
            return table.values if self.encoding_ is None else self.encoding_.compute(table)
        frame = to_pandas(table)
        for name in frame.select_dtypes("category"):  # CatBoost refuses a missing category.
            frame[name] = frame[name].astype(object).fillna("")
        return frame

    def refusal(self) -> str:
        return (
            f"A model with your own {type(steps_of(self.estimator)[-1]).__name__} cannot be saved as a featwise file. "
            "Use featwise's methods, or store the fitted pipeline in your own way."
        )


@estimator
class ExternalClassifier(External, Classifier):
    """Any scikit-learn classifier."""

    def _fit(self, data: Labelled) -> None:
        self._fit_estimator(data, **weight_argument(self.estimator, data.weights))

    def scores(self, table: Table) -> Array:
        model, matrix = self.estimator_, self.input_of(table)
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
        raise InputError(self.refusal())


@estimator
class ExternalSelector(External, Method):
    """Any scikit-learn selector. A nominal column is kept if one of its indicators is."""

    target: ClassVar[TargetKind] = "any"
    savable = True

    def _learn(self, data: Labelled) -> Operation:
        self._fit_estimator(data)
        chosen = self.estimator_.get_support(indices=True)
        if not len(chosen):
            raise InputError(f"{type(self.estimator).__name__} kept no column. Loosen its parameters.")
        return TakeColumns(np.unique(chosen if self.encoding_ is None else self.encoding_.origins[chosen]))


@estimator
class ExternalTransformer(External, Method):
    """Any scikit-learn transformer that gives numbers."""

    target: ClassVar[TargetKind] = "any"

    def _learn(self, data: Labelled) -> Operation:
        self._fit_estimator(data)
        width = self.estimator_.transform(self.input_of(data.table.rows(slice(2)))).shape[1]
        prefix = type(self.estimator).__name__.lower()
        return ExternalTransform(self, tuple(f"{prefix}{j}" for j in range(width)))


class ExternalTransform(Operation):
    """Runs a fitted transformer. It has no kind, since a model file holds no code."""

    method: ExternalTransformer
    names: tuple[str, ...]

    def output(self, schema: Schema) -> Schema:
        return Schema(len(self.names), self.names)

    def compute(self, table: Table) -> Matrix:
        result = self.method.estimator_.transform(self.method.input_of(table))
        return sparse.csr_array(result, dtype=np.float64) if sparse.issparse(result) else np.asarray(result, np.float64)

    def refusal(self) -> str:
        return self.method.refusal()
