"""Operations that route columns: pick some, chain steps, or run steps side by side."""

from functools import reduce
from itertools import accumulate, islice

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.operations.base import Operation, mask_of, require, require_indices
from featwise.table import Schema, Table


class TakeColumns(Operation, kind="take"):
    columns: Array

    def output(self, schema: Schema) -> Schema:
        require_indices(self.columns, schema.width, "a selected column")
        return schema.take(self.columns)

    def compute(self, table: Table) -> Matrix:
        return table.values[:, self.columns]

    def needs(self, schema: Schema, wanted: Array) -> Array:
        return mask_of(self.columns[wanted], schema.width)


class Chain(Operation, kind="chain"):
    """Each step works on the result of the one before. With no steps, the table passes unchanged."""

    steps: tuple[Operation, ...]

    def output(self, schema: Schema) -> Schema:
        return reduce(lambda current, step: step.output(current), self.steps, schema)

    def apply(self, table: Table) -> Table:
        return reduce(lambda current, step: step.apply(current), self.steps, table)

    def inputs(self, schema: Schema) -> list[Schema]:
        schemas = accumulate(self.steps, lambda current, step: step.output(current), initial=schema)
        return list(islice(schemas, len(self.steps)))

    def flattened(self) -> list[Operation]:
        """Return the steps, with those of inner chains in their place."""
        return [inner for step in self.steps for inner in (step.flattened() if isinstance(step, Chain) else [step])]

    def needs(self, schema: Schema, wanted: Array) -> Array:
        for step, before in zip(self.steps[::-1], self.inputs(schema)[::-1], strict=True):
            wanted = step.needs(before, wanted)
        return wanted


class SideBySide(Operation, kind="side_by_side"):
    """Each branch works on the same input, and their columns are joined in order."""

    branches: tuple[Operation, ...]

    def output(self, schema: Schema) -> Schema:
        require(self.branches, "a union has no branches")
        return reduce(Schema.join, (branch.output(schema) for branch in self.branches))

    def apply(self, table: Table) -> Table:
        return reduce(Table.join, (branch.apply(table) for branch in self.branches))

    def needs(self, schema: Schema, wanted: Array) -> Array:
        ends = np.cumsum([branch.output(schema).width for branch in self.branches])
        parts = zip(self.branches, np.split(wanted, ends[:-1]), strict=True)
        masks = (branch.needs(schema, part) for branch, part in parts if part.any())
        return reduce(np.logical_or, masks, np.zeros(schema.width, bool))


def columns_of(table: Table, columns: Array) -> Table:
    """Return these columns, without a copy if they are the whole table in its order."""
    return table if np.array_equal(columns, np.arange(table.schema.width)) else table.take(columns)
