"""From a mixed table to plain numbers."""

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.operations.base import Operation, mask_of, require, require_indices
from featwise.table import Schema, Table
from featwise.table.schema import distinct

NUMBER = -2
MISSING = -1


class Encode(Operation, kind="encode"):
    """Output column i reads input column ``origins[i]``, then becomes ``(value - center[i]) * gain[i]``.

    ``levels[i]`` says what is read: the number itself, whether the cell is missing, or whether it has that code.
    Missing numbers become ``fill``, unless that is ``None``. With ``sparse`` set, the result is sparse and is only
    scaled.
    """

    origins: Array
    levels: Array
    center: Array
    gain: Array
    fill: Array | None
    sparse: bool = False

    @classmethod
    def scaling(
        cls, origins: Array, center: Array | float = 0, gain: Array | float = 1, sparse: bool = False
    ) -> "Encode":
        """Return the operation that only shifts and scales the numeric columns ``origins``."""
        ones = np.ones(len(origins))
        return cls(origins, np.full(len(origins), NUMBER), center * ones, gain * ones, None, sparse)

    def output(self, schema: Schema) -> Schema:
        require_indices(self.origins, schema.width, "an encoded column")
        parts = (self.levels, self.center, self.gain, self.gain if self.fill is None else self.fill)
        require(all(part.shape == self.origins.shape for part in parts), "an encoding has parts of unequal length")
        require(self.levels.dtype.kind == "i", "an encoding has levels that are not whole numbers")
        require((self.levels >= NUMBER).all() and (self.levels < schema.levels[self.origins]).all(), "unknown level")
        if self._in_place(schema.width):
            return Schema(schema.width, schema.given_names)
        names = [schema.names[j] for j in self.origins.tolist()]
        for i in np.flatnonzero(self.levels != NUMBER).tolist():
            level = self.levels[i]
            names[i] += " is missing" if level == MISSING else f"={schema.categories[self.origins[i]][level]}"
        return Schema.numeric(distinct(names))

    def compute(self, table: Table) -> Matrix:
        if self.sparse:
            return self._scaled_sparse(table)
        if self._in_place(table.schema.width):
            out = np.subtract(table.dense(), self.center, dtype=np.float64, order="C")
        else:
            out = np.take(table.dense(), self.origins, axis=1).astype(np.float64, copy=False)
            if (coded := self.levels >= 0).any():
                np.copyto(out, out == self.levels, where=coded)
            if (flags := self.levels == MISSING).any():
                np.copyto(out, np.isnan(out), where=flags)
            out -= self.center
        if self.fill is not None and table.has_missing:
            np.copyto(out, self.fill - self.center, where=np.isnan(out))
        out *= self.gain
        return out

    def needs(self, schema: Schema, wanted: Array) -> Array:
        return mask_of(self.origins[wanted & (self.gain != 0)], schema.width)

    def _in_place(self, width: int) -> bool:
        return np.array_equal(self.origins, np.arange(width)) and bool((self.levels == NUMBER).all())

    def _scaled_sparse(self, table: Table) -> Matrix:
        from scipy import sparse

        out = sparse.csr_array(table.values, dtype=np.float64)[:, self.origins]
        out.data = np.nan_to_num(out.data) * self.gain[out.indices]
        return out
