"""Features that average the ranks of other features."""

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.operations.base import Operation, mask_of, require, require_indices
from featwise.table import Schema, Table
from featwise.table.schema import distinct


class RankFusion(Operation, kind="rank_fusion"):
    """Output column i is the mean rank of the members listed in ``subsets[i]``.

    Member j reads input column ``columns[j]`` and ranks it against the sorted training values ``references[j]``,
    from the top if ``descending[j]``. A nominal cell first becomes its entry of ``rates[j]`` (see
    :func:`level_slots`), which is empty for a numeric column.
    """

    columns: Array
    references: tuple[Array, ...]
    descending: Array
    rates: tuple[Array, ...]
    subsets: tuple[Array, ...]

    def output(self, schema: Schema) -> Schema:
        require_indices(self.columns, schema.width, "a fused column")
        size = len(self.columns)
        aligned = self.descending.shape == (size,) and len(self.references) == len(self.rates) == size
        require(aligned, "a fusion has parts of unequal length")
        for column, reference, rates in zip(self.columns, self.references, self.rates, strict=True):
            require(reference.ndim == 1 and reference.size and reference.dtype.kind == "f", "a ranking has no values")
            require((reference[:-1] <= reference[1:]).all(), "a ranking is not sorted")
            require(rates.ndim == 1 and (rates.size >= 2) == schema.nominal[column], "a ranking is of the wrong kind")
        require(self.subsets and all(subset.size for subset in self.subsets), "a fusion is empty")
        for subset in self.subsets:
            require_indices(subset, size, "a member of a fusion")
        names = [f"fuse({', '.join(self._name(schema, j) for j in subset)})" for subset in self.subsets]
        return Schema.numeric(distinct(names))

    def compute(self, table: Table) -> Matrix:
        cells = table.take(self.columns).dense().T
        pairs = zip(cells, self.rates, strict=True)
        return self.fuse([r[level_slots(column, len(r) - 2)] if r.size >= 2 else column for column, r in pairs])

    def fuse(self, values: list[Array]) -> Array:
        """Return the output, given each member's numbers."""
        ranks = np.array([rank_against(*pair) for pair in zip(self.references, values, strict=True)])
        ranks = np.where(self.descending[:, None], 1 - ranks, ranks)
        # Rounding restores the ties that floating-point sums break.
        return np.column_stack([ranks[subset].mean(axis=0) for subset in self.subsets]).round(12)

    def needs(self, schema: Schema, wanted: Array) -> Array:
        members = [j for subset, used in zip(self.subsets, wanted, strict=True) if used for j in subset]
        return mask_of(self.columns[members], schema.width)

    def _name(self, schema: Schema, member: int) -> str:
        column = int(self.columns[member])
        end = "high" if self.descending[member] else "low"
        return schema.names[column] if schema.nominal[column] else f"{end} {schema.names[column]}"


def rank_against(reference: Array, values: Array) -> Array:
    """Return the share of the sorted ``reference`` below each value, counting equals as half. Missing gives ½."""
    with np.errstate(over="ignore"):  # A number ties with its float32 copy that training saw.
        values = values.astype(reference.dtype, copy=False)
    doubled = np.searchsorted(reference, values, "left") + np.searchsorted(reference, values, "right")
    return np.where(np.isnan(values), 0.5, doubled / (2 * len(reference)))


def level_slots(codes: Array, n_levels: int) -> Array:
    """Return each nominal cell's place in a list of: missing, the ``n_levels`` known levels, any other level."""
    return np.asarray(np.clip(np.nan_to_num(codes, nan=-1), -1, n_levels).astype(np.intp) + 1)
