"""What every featwise estimator shares."""

from collections.abc import Collection
from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real
from typing import Any, ClassVar, Literal, Self, TypeVar, dataclass_transform

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, check_random_state, column_or_1d

from featwise.arrays import Array
from featwise.errors import InputError, unknown, warn
from featwise.evaluation.task import task_of
from featwise.methods.cost import Size
from featwise.methods.time_limit import affordable
from featwise.operations.base import Operation
from featwise.partitions.dask_frames import read_frame
from featwise.partitions.parts import PartitionedTable
from featwise.partitions.sampling import describe
from featwise.table import Labelled, Schema, Table, as_table, conform, labelled
from featwise.table.frames import is_dask, like

Class = TypeVar("Class")
Seed = int | np.random.RandomState | None
TargetKind = Literal["none", "classes", "any"]


@dataclass_transform(eq_default=False)
def estimator(cls: type[Class]) -> type[Class]:
    """Turn annotated class attributes, inherited ones too, into scikit-learn parameters."""
    return dataclass(eq=False, repr=False)(cls)


@estimator
class TableEstimator(BaseEstimator):
    """An estimator that takes nominal columns and missing values as they are, and learns from a ``Labelled``.

    A subclass declares what is true of it in these class attributes, and in ``cost``. Other code asks for them, and
    never tests a method's name. The catalog's tests check each against what the method does.

    Attributes
    ----------
    target : what ``y`` must be: ``"none"``, ``"classes"``, or ``"any"`` if it may be continuous
    keeps_sparse : a sparse table is never made dense
    changes_rows : it drops or merges training rows, or treats them unlike new ones
    sets_scale : distances between output rows are meant as they are, so a classifier must not rescale them
    decodes_columns : it turns dates or free text into numbers, which is no reduction
    finds_interactions : it finds columns that matter only together, which a screen before it would lose
    cross_validates : it splits its training rows into folds of its own
    sets_threshold : it has a decision threshold of its own, which a race leaves as it is
    savable : a model file can hold it
    """

    _: KW_ONLY
    categorical_features: Any = "from_dtype"

    target: ClassVar[TargetKind] = "classes"
    keeps_sparse: ClassVar[bool] = False
    changes_rows: ClassVar[bool] = False
    sets_scale: ClassVar[bool] = False
    decodes_columns: ClassVar[bool] = False
    finds_interactions: ClassVar[bool] = False
    cross_validates: ClassVar[bool] = False
    sets_threshold: ClassVar[bool] = False
    savable: ClassVar[bool] = True

    def cost(self, size: Size) -> float:
        """Estimate the seconds of a fit on one thread. The default is one pass over the cells."""
        return 3e-4 + 1e-8 * size.cells

    def size_after(self, size: Size) -> Size:
        """Estimate the size of the table that the next step gets."""
        return size

    def may_hang(self, size: Size) -> bool:
        """Tell whether the time grows so fast that, past the time limit, a sample must do."""
        return False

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

    def _read_parts(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> PartitionedTable:
        if sample_weight is not None or groups is not None:
            raise InputError("Weights and groups need a table in memory. Call compute() on the Dask DataFrame.")
        partitioned = read_frame(X, y, self.categorical_features)
        if self.target == "classes" and not task_of(partitioned.sample).has_classes:
            raise InputError(f"The target looks continuous, and {type(self).__name__} needs classes.")
        return partitioned

    def _sample_of(self, partitioned: PartitionedTable) -> Labelled:
        if not partitioned.in_memory:
            warn(f"{type(self).__name__} learns from {describe(partitioned)}.")
        return partitioned.sample

    def learn(self, data: Labelled) -> Self:
        """Fit on rows that are already validated."""
        if getattr(self, "n_jobs", None) is not None:
            check_number("n_jobs", self.n_jobs, -1024, 2**32 - 1, whole=True)
        self._seed = seed_of(getattr(self, "random_state", 0))
        self.schema_: Schema = data.table.schema
        self.n_features_in_ = self.schema_.width
        if self.schema_.given_names is not None:
            self.feature_names_in_ = np.array(self.schema_.given_names, object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        self._fit(affordable(self, data) if self.may_hang(Size.of(data)) else data)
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
        schema = self.schema_ if input_features is None else self.schema_.named(input_features)
        return np.array(self.operation_.output(schema).names, object)


def seed_of(random_state: Seed) -> int:
    """Return a ``random_state`` as a seed. A ``RandomState`` gives the next in its sequence, and ``None`` a new one."""
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return int(check_random_state(random_state).randint(2**31 - 1))
    check_number("random_state", random_state, 0, 2**32 - 1, whole=True)
    return int(random_state)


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
