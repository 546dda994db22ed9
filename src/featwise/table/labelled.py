"""A table with its labels: what a method learns from."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from featwise.arrays import Array
from featwise.cells.spelling import spell
from featwise.cells.typed import array_of
from featwise.errors import InputError, listed, unknown
from featwise.table.frames import unmasked
from featwise.table.table import Table


@dataclass(frozen=True, eq=False)
class Labelled:
    """Rows to learn from.

    ``y`` holds positions in ``classes``. Where ``classes`` is empty it holds a continuous target's values, or zeros
    if there is no target. A subset of the rows keeps all the classes, so **a class may have no rows**.
    """

    table: Table
    y: Array
    classes: Array = field(default_factory=lambda: np.empty(0))
    weights: Array | None = None
    groups: Array | None = None

    def __len__(self) -> int:
        return len(self.y)

    @property
    def n_classes(self) -> int:
        return len(self.classes)

    @property
    def class_counts(self) -> Array:
        return np.bincount(self.y, minlength=self.n_classes)

    def position_of(self, label: object) -> int:
        """Return where a label, or its text, stands in ``classes``. ``None`` is the rarest class, the last if tied."""
        if label is None:
            counts = np.where(self.class_counts > 0, self.class_counts, len(self) + 1)
            return int(np.flatnonzero(counts == counts.min())[-1])
        return position_among(label, self.classes)

    def rows(self, rows: Any) -> "Labelled":
        weights, groups = (None if values is None else values[rows] for values in (self.weights, self.groups))
        return Labelled(self.table.rows(rows), self.y[rows], self.classes, weights, groups)

    def with_table(self, table: Table) -> "Labelled":
        return replace(self, table=table)


def position_among(label: object, classes: Array) -> int:
    """Return where a label, or its text, stands among the classes."""
    names = [spell(name) for name in classes.tolist()]
    if spell(label) not in names:
        if any(map(str.isalpha, spell(label))):
            raise unknown("class", label, names)
        # The nearest spelling of a number is no help: that of 1 may be -1.
        raise InputError(f"Unknown class {label!r}. Choose from {listed(map(repr, names), 12)}.")
    return names.index(spell(label))


def labelled(table: Table, y: Any, weights: Any = None, groups: Any = None, *, continuous: bool = False) -> Labelled:
    """Attach labels to a table by position. A continuous target is refused unless ``continuous`` allows it."""
    n = len(table)
    extras: dict[str, Any] = {
        "weights": None if weights is None else _weights(per_row(weights, n, "sample_weight")),
        "groups": None if groups is None else pd.factorize(per_row(groups, n, "groups"), use_na_sentinel=False)[0],
    }
    if y is None:
        return Labelled(table, np.zeros(n, np.intp), **extras)
    column = per_row(y, n, "y")
    codes, classes = _classes(column)
    numeric = classes.dtype.kind in "iuf"
    if absent := np.count_nonzero(codes < 0) or (numeric and np.count_nonzero(np.isinf(classes)[codes])):
        raise InputError(f"The target is NaN, infinite or missing in {absent:,} of {n:,} rows. Drop those rows.")
    if numeric and looks_continuous(classes.astype(float), np.bincount(codes)):
        if continuous:
            return Labelled(table, classes.astype(np.float64)[codes], **extras)
        raise InputError(
            f"The target looks continuous: it has {len(classes):,} distinct numbers in {n:,} rows. "
            "Choose a column of classes, or cut this one into ranges; if the numbers are classes, give them as text."
        )
    if len(classes) < 2:
        raise InputError(f"The target has only one class, {classes.tolist()[0]!r}. At least two are needed.")
    return Labelled(table, codes, classes, **extras)


def labelled_as(table: Table, y: Any, classes: Array, weights: Any = None) -> Labelled:
    """Attach labels that must be among a fitted model's ``classes``, not all of which need occur."""
    codes, found = _classes(per_row(y, len(table), "y"))
    if (codes < 0).any():
        raise InputError(f"The target is missing in {np.count_nonzero(codes < 0):,} rows. Drop those rows.")
    known = replace(labelled(table, None, weights), classes=classes)
    return replace(known, y=np.array([known.position_of(label) for label in found.tolist()])[codes])


def per_row(values: Any, n: int, name: str) -> Any:
    """Return one value per row, as a NumPy or pandas array."""
    values = values.to_pandas() if hasattr(values, "to_pandas") and not isinstance(values, pd.Series) else values
    values = unmasked(values) if isinstance(values, np.ndarray) else values
    array = array_of(values) if isinstance(values, pd.Series) else np.asarray(values)
    if not isinstance(values, np.ndarray | pd.Series) and array.dtype.kind == "U":
        array = np.asarray(values, object)  # Else NumPy would spell a missing label "nan".
    if array.ndim != 1:
        raise InputError(f"{name} should be a 1d array with one value per row, but has shape {array.shape}.")
    if len(array) != n:
        raise InputError(f"{name} has {len(array):,} values, but the table has {n:,} rows.")
    return array


def _classes(column: Array | pd.api.extensions.ExtensionArray) -> tuple[Array, Array]:
    """Return each row's position among the sorted classes, or -1 where it has no label, and those classes."""
    codes, found = pd.factorize(column)
    classes = np.asarray(found, object if found.dtype.kind == "U" else None)
    if classes.dtype == object and not all(isinstance(label, str) for label in classes):
        classes = np.asarray(pd.Series(classes, dtype=object).infer_objects())
    if classes.dtype.kind not in "biuf" and not all(isinstance(label, str) for label in classes):
        return _classes(np.array([*map(spell, found), None], object)[codes])
    order = np.argsort(classes, kind="stable")
    return np.append(np.argsort(order), -1)[codes], classes[order]


def looks_continuous(values: Array, counts: Array) -> bool:
    """Tell measurements from numbered classes, which are few, or else well and evenly filled."""
    thin = counts.mean() < 5
    if (values != np.round(values)).any():
        return bool(len(values) > 20 or (thin and len(values) > 2))
    return bool((len(values) > 20 and thin) or (len(values) > 50 and counts.max() > 5 * np.median(counts)))


def _weights(column: Array | pd.api.extensions.ExtensionArray) -> Array:
    weights = np.asarray(pd.to_numeric(pd.Series(column), errors="coerce").to_numpy(np.float64, na_value=np.nan))
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
        raise InputError(
            "Sample weights must contain at least one non-zero number, and none that is negative or missing."
        )
    return weights
