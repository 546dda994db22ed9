"""What every method that keeps some of the columns shares."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from featwise.arrays import Array
from featwise.errors import InputError, warn
from featwise.methods.base import Method, TakesWeights, check_number, estimator
from featwise.methods.cost import Size
from featwise.operations.base import Operation, mask_of
from featwise.operations.structure import TakeColumns
from featwise.table import Labelled, Schema, Table
from featwise.table.build import take_like
from featwise.table.frames import is_dask
from featwise.table.matching import locate

FeatureCount = int | tuple[int, int] | str


@dataclass(frozen=True)
class Request:
    """What the user asked of a selection, in *units*: a named group of columns, or any other column alone.

    ``unit_of`` gives each column's unit, numbered in the order of their first columns. ``kept`` lists the units
    that must stay. From ``least`` to ``most`` units are to be chosen, the kept ones included.
    """

    unit_of: Array
    n_units: int
    kept: Array
    least: int
    most: int

    def columns(self, units: ArrayLike) -> Array:
        """Return the mask of the columns in ``units``."""
        return np.asarray(mask_of(np.asarray(units, np.intp), self.n_units)[self.unit_of])


@estimator
class Selector(Method, SelectorMixin):
    """A method that keeps some columns as they are. A subclass supplies ``_select``.

    Parameters
    ----------
    n_features_to_select : int, (least, most), "auto" or "all"
        With a range or ``"auto"`` the method decides. A nominal column, or a group, counts once.
    keep : names, positions or a mask
        Columns that are always selected. They count towards the number.
    feature_groups : dict of lists, or list of lists
        Columns that are selected or dropped together.
    """

    _: KW_ONLY
    n_features_to_select: FeatureCount = "auto"
    keep: ArrayLike | None = None
    feature_groups: Any = None

    def size_after(self, size: Size) -> Size:
        asked = self.n_features_to_select
        count = asked if isinstance(asked, int) else max(min(size.width, 20), size.width / 4)
        return replace(size, columns=min(size.columns, count))

    def _select(self, data: Labelled, request: Request) -> Array:
        """Return the chosen units."""
        raise NotImplementedError

    def _learn(self, data: Labelled) -> Operation:
        request = self._request(data.table.schema)
        return self._take(request, self._select(data, request))

    def _take(self, request: Request, units: Array) -> Operation:
        self.support_ = request.columns(units)
        return TakeColumns(np.flatnonzero(self.support_))

    def _request(self, schema: Schema) -> Request:
        unit_of = _units(schema, self.feature_groups)
        n_units = int(unit_of.max()) + 1
        kept = np.unique(unit_of[schema.find(self.keep)])
        least, most = _count_range(self.n_features_to_select, n_units)
        if len(kept) > most:
            raise InputError(f"keep names {len(kept)} features, but n_features_to_select allows only {most}.")
        return Request(unit_of, n_units, kept, max(least, len(kept)), most)

    def _get_support_mask(self) -> Array:
        check_is_fitted(self)
        return self.support_

    def transform(self, X: Any) -> Any:
        """Return the selected columns of ``X``, unchanged. Columns are matched by name."""
        if isinstance(X, Table):
            return self.operation_.apply(self._conform(X))
        columns = np.flatnonzero(self._get_support_mask())
        if is_dask(X):
            return X.iloc[:, locate(list(X.columns), X.shape[1], self.schema_, type(self).__name__, columns).tolist()]
        return take_like(X, self.schema_, type(self).__name__, columns)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class TakesGroups(TakesWeights):
    """Gives ``fit`` the argument ``groups`` too."""

    def fit(
        self, X: object, y: object = None, sample_weight: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """Select columns of ``X``. Rows with the same label in ``groups`` are never split between training and test."""
        return self.learn(self.read(X, y, sample_weight, groups))


def _units(schema: Schema, groups: Any) -> Array:
    first = np.arange(schema.width)
    if groups is None:
        return first
    grouped = np.zeros(schema.width, bool)
    for group in groups.values() if isinstance(groups, Mapping) else groups:
        columns = schema.find(group)
        if grouped[columns].any():
            name = schema.names[columns[grouped[columns]][0]]
            raise InputError(f"Column {name!r} is in two of feature_groups. Put it in one.")
        grouped[columns] = True
        first[columns] = columns.min(initial=schema.width)
    return np.unique(first, return_inverse=True)[1]


def _count_range(count: Any, n_units: int) -> tuple[int, int]:
    if isinstance(count, str) and count in ("auto", "all"):
        return 1 if count == "auto" else n_units, n_units
    least, most = count if isinstance(count, tuple | list) and len(count) == 2 else (count, count)
    check_number('n_features_to_select, unless "auto", "all" or (least, most),', least, 1, whole=True)
    check_number("The upper end of n_features_to_select", most, least, whole=True)
    if least > n_units:
        warn(f"n_features_to_select is {least}, but there are only {n_units} features. All are kept.")
    return min(least, n_units), min(most, n_units)
