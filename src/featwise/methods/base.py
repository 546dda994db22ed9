"""What every featwise estimator shares."""

from collections.abc import Collection
from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real
from typing import Any, ClassVar, Literal, Self, TypeVar, dataclass_transform

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, column_or_1d

from featwise.arrays import Array
from featwise.errors import InputError, unknown, warn
from featwise.methods.patience import affordable
from featwise.model.operation import Operation
from featwise.table import Labelled, Schema, Table, as_table, conform, labelled
from featwise.table.dask_frames import read_frame
from featwise.table.frames import is_dask, like
from featwise.table.parts import Parted
from featwise.table.sampling import describe

Class = TypeVar("Class")


@dataclass_transform(eq_default=False)
def estimator(cls: type[Class]) -> type[Class]:
    """Turn annotated class attributes, inherited ones too, into scikit-learn parameters."""
    return dataclass(eq=False, repr=False)(cls)


@estimator
class TableEstimator(BaseEstimator):
    """An estimator that takes nominal columns and missing values as they are, and learns from a ``Labelled``."""

    _: KW_ONLY
    categorical_features: Any = "from_dtype"

    target: ClassVar[Literal["none", "classes", "any"]] = "classes"
    """What ``y`` must be. With ``"any"`` it may be continuous."""

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from the rows of ``X`` and their labels ``y``."""
        return self.learn(self.read(X, y))

    def read(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Labelled:
        """Validate the arguments of ``fit``. Of a Dask DataFrame this returns a sample."""
        if is_dask(X):
            return self._sample_of(self._read_parts(X, y, sample_weight, groups))
        table = as_table(X, self.categorical_features)
        if self.target == "none":
            return labelled(table, None, sample_weight, groups)
        if y is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        if getattr(y, "ndim", 1) == 2 and y.shape[1] == 1:
            y = column_or_1d(y, warn=True)
        return labelled(table, y, sample_weight, groups, continuous=self.target == "any")

    def _read_parts(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Parted:
        if sample_weight is not None or groups is not None:
            raise InputError("Weights and groups need a table in memory. Call compute() on the Dask DataFrame.")
        parted = read_frame(X, y, self.categorical_features)
        if self.target == "classes" and not parted.sample.n_classes:
            raise InputError(f"The target looks continuous, and {type(self).__name__} needs classes.")
        return parted

    def _sample_of(self, parted: Parted) -> Labelled:
        if not parted.in_memory:
            warn(f"{type(self).__name__} learns from {describe(parted)}.")
        return parted.sample

    def learn(self, data: Labelled) -> Self:
        """Fit on rows that are already validated."""
        for name, least in (("n_jobs", -1024), ("random_state", 0)):
            if getattr(self, name, None) is not None:
                check_number(name, getattr(self, name), least, 2**32 - 1, whole=True)
        self.schema_: Schema = data.table.schema
        self.n_features_in_ = self.schema_.width
        if self.schema_.given_names is not None:
            self.feature_names_in_ = np.array(self.schema_.given_names, object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        self._fit(affordable(self, data))
        return self

    def _fit(self, data: Labelled) -> None:
        raise NotImplementedError

    def _conform(self, X: Any) -> Table:
        check_is_fitted(self)
        return conform(X, self.schema_, type(self).__name__)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        tags.target_tags.required = self.target != "none"
        return tags


class TakesWeights(TableEstimator):
    """Gives ``fit`` the argument ``sample_weight``."""

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learn from the rows of ``X`` and their labels ``y``. A whole weight counts as that many rows."""
        return self.learn(self.read(X, y, sample_weight))


@estimator
class Method(TransformerMixin, TableEstimator):
    """A step that changes the columns. A subclass supplies ``_learn``, which returns what the step does."""

    def _learn(self, data: Labelled) -> Operation:
        raise NotImplementedError

    def _fit(self, data: Labelled) -> None:
        self.operation_ = self._learn(data)

    def training_rows(self, data: Labelled) -> Labelled:
        """Return what the next step learns from, given the rows that this one learned from.

        A step that drops or merges rows, or treats training rows in its own way, overrides this.
        """
        return data.with_table(self.operation_.apply(data.table))

    def transform(self, X: Any) -> Any:
        """Return the new columns, in the kind of container that ``X`` is. Columns are matched by name."""
        table = self._conform(X)
        return like(self.operation_.apply(table), X)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Return the names of the columns that ``transform`` gives."""
        check_is_fitted(self)
        schema = self.schema_
        if input_features is not None:
            names = tuple(input_features)
            if len(names) != schema.width:
                raise InputError(f"input_features should have length equal to {schema.width}, not {len(names)}.")
            if schema.given_names not in (None, names):
                raise InputError("input_features is not equal to feature_names_in_.")
            schema = Schema(schema.width, names, schema.categories, schema.text, schema.dates)
        return np.array(self.operation_.output(schema).names, object)


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    """Refuse a parameter that is not one of its choices."""
    if not isinstance(value, str) or value not in choices:
        raise unknown(name, value, choices)


def check_number(name: str, value: Any, least: float, most: float = np.inf, *, whole: bool = False) -> None:
    """Refuse a parameter that is not a number from ``least`` to ``most``."""
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral if whole else Real)
        or not least <= float(value) <= most
    ):
        span = f"of at least {least:g}" if most == np.inf else f"from {least:g} to {most:g}"
        raise InputError(f"{name} must be a {'whole ' if whole else ''}number {span}, not {value!r}.")
