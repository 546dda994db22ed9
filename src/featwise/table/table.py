"""The table that every method works on."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.errors import InputError, listed, warn
from featwise.table.schema import Schema

MAX_DENSE_CELLS = 250_000_000
"""A sparse table past this size is never made dense."""


@dataclass(frozen=True, eq=False)
class Table:
    """A float32 or float64 matrix, in either memory order or sparse (CSR), and its schema.

    A missing cell is NaN, and no cell is infinite. A nominal cell holds the position of its level in
    ``schema.categories``. Levels that training never saw are listed after the known ones, so a fitted step must
    expect codes past those it learned. Sparse tables are all numeric. ``values`` may be the user's own array:
    never write to it.
    """

    values: Matrix
    schema: Schema
    ignored: Mapping[str, Array] = field(default_factory=dict)
    """Codes of the columns that the reader left out. They may still tell which rows belong together."""

    def __len__(self) -> int:
        return int(self.values.shape[0])

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.schema.width

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.values, np.ndarray)

    @cached_property
    def has_missing(self) -> bool:
        cells = self.values.data if self.is_sparse else self.values
        with np.errstate(over="ignore", invalid="ignore"):  # A sum is the quickest way to rule them out.
            return not np.isfinite(cells.sum()) and not np.isfinite(cells).all()

    @cached_property
    def learned(self) -> dict[Any, Any]:
        """What was learned from these very rows, kept so that several methods can share it."""
        return {}

    @property
    def nbytes(self) -> int:
        return int(self.values.data.nbytes * 2 if self.is_sparse else self.values.nbytes)

    def dense(self) -> Array:
        """Return the values as a NumPy array, refusing a sparse table that is too large for it."""
        if not self.is_sparse:
            return np.asarray(self.values)
        self.check_dense()
        return np.asarray(self.values.toarray())

    def check_dense(self) -> None:
        rows, width = self.shape
        if self.is_sparse and rows * width > MAX_DENSE_CELLS:
            raise InputError(
                f"This method needs dense values, and the sparse table has {rows:,} × {width:,} cells. "
                "Reduce it first with a method that keeps it sparse, such as anova(k=1000) or svd(k=100)."
            )

    def rows(self, rows: Any) -> "Table":
        return Table(self.values[rows], self.schema)

    def take(self, columns: Any) -> "Table":
        positions = np.asarray(columns, np.intp)
        return Table(self.values[:, positions], self.schema.take(positions))

    def join(self, other: "Table") -> "Table":
        """Return this table's columns followed by ``other``'s. The result is sparse if that is possible and one is."""
        schema = self.schema.join(other.schema)
        if (self.is_sparse or other.is_sparse) and not schema.categories:
            from scipy import sparse

            return Table(sparse.hstack([sparse.csr_array(self.values), sparse.csr_array(other.values)], "csr"), schema)
        return Table(np.hstack([self.dense(), other.dense()]), schema)

    def strings(self, column: int) -> Array:
        """Return a nominal column's cells as an object array of text, with ``None`` where missing."""
        levels = np.array([*self.schema.categories[column], None], object)
        return np.asarray(levels[np.nan_to_num(self.values[:, column], nan=-1).astype(np.intp)])


def without_infinity(table: Table) -> Table:
    """Turn infinite cells into missing ones, with a warning."""
    if not table.has_missing:
        return table
    infinite = np.isinf(table.values.data if table.is_sparse else table.values)
    if not infinite.any():
        return table
    values = table.values.copy()
    (values.data if table.is_sparse else values)[infinite] = np.nan
    columns = np.unique(values.indices[infinite]) if table.is_sparse else np.flatnonzero(infinite.any(axis=0))
    warn(f"Infinite values in {listed(table.schema.take(columns).names)} are treated as missing.")
    return Table(values, table.schema)
