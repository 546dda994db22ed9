"""Linear combinations of columns."""

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.operations.base import Operation, require
from featwise.table import Schema, Table


class Affine(Operation, kind="affine"):
    """``values @ weights + offset``, in columns called ``prefix`` and a number from 1. Sparse input stays so."""

    weights: Array
    offset: Array
    prefix: str = "component"

    def output(self, schema: Schema) -> Schema:
        require(self.offset.ndim == 1, "an affine map's offset is not a vector")
        require(self.weights.shape == (schema.width, len(self.offset)), "an affine map has the wrong size")
        return Schema.numeric(f"{self.prefix}{i + 1}" for i in range(len(self.offset)))

    def compute(self, table: Table) -> Matrix:
        out = np.asarray(table.values @ self.weights)
        out += self.offset
        return out
