"""Adapters through which anyone's scikit-learn estimator learns from a table."""

from copy import deepcopy
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import softmax
from sklearn.base import BaseEstimator, clone
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from featwise.arrays import Array, Matrix
from featwise.errors import InputError
from featwise.evaluation.calibration import class_shares
from featwise.evaluation.task import task_of
from featwise.methods.base import Method, TableEstimator, TargetKind, estimator
from featwise.methods.cost import Size, steps_of, unknown_cost
from featwise.methods.encoding import learn_encoding
from featwise.methods.learn.base import Classifier
from featwise.operations.base import Operation, mask_of
from featwise.operations.encode import Encode
from featwise.operations.structure import TakeColumns
from featwise.table import Labelled, Schema, Table, labelled
from featwise.table.frames import like, to_pandas
from featwise.table.schema import distinct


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


def names_columns(model: BaseEstimator) -> bool:
    """Tell whether an estimator picks columns by name, and so needs the table as the user knows it."""
    parameters = {"": model, **model.get_params()}
    by_catboost = any(name.endswith("cat_features") and value is not None for name, value in parameters.items())
    return by_catboost or any(isinstance(value, ColumnTransformer) for value in parameters.values())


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

    def _prepare(self, data: Labelled) -> tuple[Matrix | pd.DataFrame, Array | None]:
        """Make a new ``estimator_``, and return the arguments of its ``fit``."""
        table = data.table
        self.takes_frame_ = names_columns(self.estimator) and not (table.schema.given_names is None or table.is_sparse)
        self.encoding_ = None if self.takes_frame_ or table.is_sparse else encoding_for(self.estimator, table)
        self.estimator_ = unfitted_copy(self.estimator)
        # The real labels, since parameters such as class_weight may name them.
        has_target = task_of(data).has_classes or data.y.any()
        return self.input_of(table), task_of(data).decode(data.y) if has_target else None

    def input_of(self, table: Table) -> Matrix | pd.DataFrame:
        if not self.takes_frame_:
            return table.values.copy() if self.encoding_ is None else self.encoding_.compute(table)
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
        arguments = self._prepare(data)
        self.estimator_.fit(*arguments, **weight_argument(self.estimator, data.weights))
        if getattr(steps_of(self.estimator)[-1], "class_weight", None) in ("balanced", "balanced_subsample"):
            self.factors_ = 1 / np.where(data.class_counts, class_shares(data.y, data.weights, data.n_classes), 1)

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

    def _importances(self) -> Array:
        found = self.estimator_.feature_importances_
        return np.asarray(found if self.encoding_ is None else np.bincount(self.encoding_.origins, found))

    def export(self) -> Operation:
        raise InputError(self.refusal())


@estimator
class ExternalMethod(External, Method):
    """A step that gets the labels if there are any, and demands them only if its tags say so."""

    @property
    def target(self) -> TargetKind:  # type: ignore[override]
        return "any" if any(get_tags(step).target_tags.required for step in steps_of(self.estimator)) else "none"

    def read(self, X: object, y: ArrayLike | None, sample_weight: object = None, groups: object = None) -> Labelled:
        data = super().read(X, y, sample_weight, groups)
        return data if y is None or self.target != "none" else labelled(data.table, y, continuous=True)


@estimator
class ExternalSelector(ExternalMethod):
    """Any scikit-learn selector. A nominal column is kept if one of its indicators is."""

    savable = True

    def _learn(self, data: Labelled) -> Operation:
        arguments = self._prepare(data)
        chosen = self.estimator_.fit(*arguments).get_support(indices=True)
        if not len(chosen):
            raise InputError(f"{type(self.estimator).__name__} kept no column. Loosen its parameters.")
        self.columns_ = np.unique(chosen if self.encoding_ is None else self.encoding_.origins[chosen])
        return TakeColumns(self.columns_)

    def get_support(self) -> Array:
        return mask_of(self.columns_, self.n_features_in_)


@estimator
class ExternalTransformer(ExternalMethod):
    """Any scikit-learn transformer that gives numbers. The next step learns from its ``fit_transform``."""

    changes_rows = True

    def _learn(self, data: Labelled) -> Operation:
        arguments = self._prepare(data)
        self._training_values = _numbers(self.estimator_.fit_transform(*arguments))
        schema = data.table.schema if self.encoding_ is None else self.encoding_.output(data.table.schema)
        try:
            names = self.estimator_.get_feature_names_out(schema.names).tolist()
        except AttributeError:
            names = [f"{type(self.estimator).__name__.lower()}{j}" for j in range(self._training_values.shape[1])]
        return ExternalTransform(self, distinct(names))

    def training_rows(self, data: Labelled) -> Labelled:
        return data.with_table(Table(self._training_values, self.operation_.output(data.table.schema)))

    def fit_transform(self, X: object, y: ArrayLike | None = None) -> object:
        data = self.read(X, y)
        return like(self.learn(data).training_rows(data).table, X)


def _numbers(result: Matrix) -> Matrix:
    return sparse.csr_array(result, dtype=np.float64) if sparse.issparse(result) else np.asarray(result, np.float64)


class ExternalTransform(Operation):
    """Runs a fitted transformer. It has no kind, since a model file holds no code."""

    method: ExternalTransformer
    names: tuple[str, ...]

    def output(self, schema: Schema) -> Schema:
        return Schema(len(self.names), self.names)

    def compute(self, table: Table) -> Matrix:
        return _numbers(self.method.estimator_.transform(self.method.input_of(table)))

    def refusal(self) -> str:
        return self.method.refusal()
