"""One column for each group of columns."""

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.errors import listed
from featwise.operations.base import Operation, require, require_indices
from featwise.table import Schema, Table
from featwise.table.schema import distinct


class GroupMeans(Operation, kind="group_means"):
    """Output column g is the mean of the columns in group g, each times its sign. A sign of 0 leaves a column out."""

    groups: Array
    signs: Array

    def output(self, schema: Schema) -> Schema:
        require(self.groups.shape == self.signs.shape == (schema.width,), "a grouping has the wrong size")
        require_indices(self.groups, schema.width, "a group of columns")
        members: list[list[str]] = [[] for _ in range(int(self.groups.max(initial=0)) + 1)]
        for name, group, sign in zip(schema.names, self.groups.tolist(), self.signs.tolist(), strict=True):
            if sign:
                members[group].append(name if sign > 0 else f"-{name}")
        return Schema.numeric(distinct([each[0] if len(each) == 1 else f"mean({listed(each, 3)})" for each in members]))

    def compute(self, table: Table) -> Matrix:
        return table.dense() @ self.weights()

    def weights(self) -> Matrix:
        """Return the sparse matrix of each input column's weight in each output column."""
        from scipy import sparse

        groups = self.groups.astype(np.intp)
        sizes = np.maximum(np.bincount(groups, self.signs != 0), 1)
        return sparse.csr_array((self.signs / sizes[groups], (np.arange(len(groups)), groups)))

    def needs(self, schema: Schema, wanted: Array) -> Array:
        return np.asarray(wanted[self.groups] & (self.signs != 0))
