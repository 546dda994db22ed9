"""From numbers to the intervals that hold them."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.cells.typed import SECONDS_PER_DAY
from featwise.operations.base import Columnwise, require, require_indices
from featwise.table import Schema, Table

_LAST_DAY = 2_900_000
_FEW_CUTS = 32


class Bins(Columnwise, kind="bins"):
    """Make ``columns`` nominal, with one level per interval. The other columns and missing cells stay as they are.

    ``cuts`` holds each column's ascending cuts in turn, and ``sizes`` how many each has. A value equal to a cut falls
    in the lower interval, and the outer intervals are unbounded.
    """

    columns: Array
    sizes: Array
    cuts: Array

    @classmethod
    def at(cls, cuts: Mapping[int, Array]) -> "Bins":
        """Build the operation from each column's ascending, distinct cuts."""
        sizes = np.array([len(points) for points in cuts.values()], np.intp)
        return cls(np.array(list(cuts), np.intp), sizes, np.concatenate([np.empty(0), *cuts.values()]))

    def by_column(self) -> dict[int, Array]:
        ends = pairwise([0, *self.sizes.cumsum().tolist()])
        return {j: self.cuts[start:stop] for j, (start, stop) in zip(self.columns.tolist(), ends, strict=True)}

    def output(self, schema: Schema) -> Schema:
        require_indices(self.columns, schema.width, "a binned column")
        require(self.cuts.ndim == 1 and self.cuts.dtype.kind == "f", "cuts are not a list of numbers")
        require_indices(self.sizes, len(self.cuts) + 1, "a number of cuts")
        require(len(self.sizes) == len(self.columns) and self.sizes.sum() == len(self.cuts), "cuts do not fit columns")
        require(np.isfinite(self.cuts).all(), "a cut is not finite")
        require(not schema.nominal[self.columns].any(), "a nominal column is binned")
        levels = {j: interval_names(cuts, dates=j in schema.dates) for j, cuts in self.by_column().items()}
        categories = dict(sorted({**schema.categories, **levels}.items()))
        return replace(schema, categories=categories, dates=schema.dates - set(levels))

    def compute(self, table: Table) -> Matrix:
        values = table.dense()
        out = np.array(values, order="F")
        for j, cuts in self.by_column().items():
            out[:, j] = bin_numbers(out[:, j], cuts)
        if table.has_missing:
            out[np.isnan(values)] = np.nan
        return out


def bin_numbers(values: Array, cuts: Array) -> Array:
    """Return how many of the cuts lie below each value. What NaN gets is not defined."""
    if len(cuts) > _FEW_CUTS:
        return np.searchsorted(cuts, values)
    # Comparing with every cut has no branches to mispredict, so it beats a search.
    return np.asarray((values > cuts[:, None]).sum(axis=0, dtype=np.uint8))


def interval_names(cuts: Array, *, dates: bool = False) -> tuple[str, ...]:
    """Name the intervals between ascending cuts: ``<= 2``, ``(2, 5]`` and ``> 5``, or ``all`` if there is no cut."""
    if not len(cuts):
        return ("all",)
    require(all(low < high for low, high in pairwise(cuts.tolist())), "cuts do not ascend")
    ends = _spell(cuts, dates)
    return f"<= {ends[0]}", *(f"({low}, {high}]" for low, high in pairwise(ends)), f"> {ends[-1]}"


def _spell(cuts: Array, dates: bool) -> list[str]:
    """Write the cuts no more exactly than it takes to tell them apart."""
    points = cuts.tolist()
    largest = max(-points[0], points[-1])
    if dates and largest < _LAST_DAY:
        for unit, per_day in (("D", 1), ("s", SECONDS_PER_DAY)):
            ends = [str(moment) for moment in np.floor(cuts * per_day).astype(np.int64).astype(f"datetime64[{unit}]")]
            if len(set(ends)) == len(ends):
                return ends
    whole_digits = len(f"{largest:.0f}")
    for digits in range(min(max(6, whole_digits + 1), 17), 18):
        ends = [f"{cut:.{digits}g}" for cut in points]
        if len(set(ends)) == len(ends):
            break
    return ends
