"""What an aggregation makes of a single row."""

from dataclasses import replace

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.operations.base import Operation, mask_of, require, require_indices
from featwise.table import Schema, Table


class GroupOfOne(Operation, kind="group_of_one"):
    """Output column i is input column ``origins[i]``, or where ``counted`` is set whether that cell is known.

    One more name than there are origins adds the group's size, which is 1.
    """

    origins: Array
    counted: Array
    names: tuple[str, ...]

    def output(self, schema: Schema) -> Schema:
        require_indices(self.origins, schema.width, "an aggregated column")
        require(self.counted.shape == self.origins.shape and self.counted.dtype == bool, "counts do not fit")
        require(len(set(self.names)) == len(self.names) in (len(self.origins), len(self.origins) + 1), "wrong names")
        taken, counts = schema.take(self.origins), set(np.flatnonzero(self.counted).tolist())
        return replace(
            Schema.numeric(self.names),
            categories={i: levels for i, levels in taken.categories.items() if i not in counts},
            text=taken.text - counts,
            dates=taken.dates - counts,
        )

    def compute(self, table: Table) -> Matrix:
        values = table.dense()[:, self.origins]
        out = np.ones((len(table), len(self.names)))
        out[:, : len(self.origins)] = np.where(self.counted, ~np.isnan(values), values)
        return out

    def needs(self, schema: Schema, wanted: Array) -> Array:
        return mask_of(self.origins[wanted[: len(self.origins)]], schema.width)
