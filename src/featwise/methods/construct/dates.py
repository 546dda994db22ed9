"""Features from dates."""

from collections.abc import Sequence
from itertools import combinations, pairwise

import numpy as np

from featwise.arrays import Array
from featwise.errors import InputError
from featwise.methods.base import estimator
from featwise.methods.cost import Size
from featwise.methods.prepare.columns import ColumnStep, date_mask, one_or_more
from featwise.operations.arithmetic import Formula
from featwise.operations.base import Operation, mask_of
from featwise.operations.calendar import PARTS, DateParts
from featwise.operations.structure import Chain, SideBySide, TakeColumns
from featwise.table import Labelled, Table

_MAX_COMPARED = 5
"""With more date columns than this, only neighbouring ones are subtracted, since pairs grow as the square."""


@estimator
class DateFeatures(ColumnStep):
    """Replace each date column by its calendar parts, which follow the other columns.

    Parameters
    ----------
    parts : "auto", or some of "days", "year", "month", "day", "weekday" and "hour"
        ``days`` counts from 1970. The month and weekday are nominal. ``"auto"`` takes the parts that vary.
    differences : bool
        Add the days between date columns: each pair of up to five columns, and neighbours beyond that.
    columns : names, positions or a mask
        The default is every date column.

    Examples
    --------
    >>> import pandas as pd
    >>> from featwise import DateFeatures
    >>> sales = pd.DataFrame({"sold": pd.to_datetime(["2024-02-29", "2024-03-02"])})
    >>> DateFeatures(["day", "weekday"]).fit_transform(sales).to_numpy().tolist()
    [[29.0, 'Thu'], [2.0, 'Sat']]
    """

    parts: str | Sequence[str] = "auto"
    differences: bool = True

    keeps_sparse = True
    decodes_columns = True

    def cost(self, size: Size) -> float:
        return 2e-7 * size.rows + super().cost(size)

    def _learn(self, data: Labelled) -> Operation:
        schema = data.table.schema
        dates = self._chosen(schema, date_mask(schema))
        if others := set(dates.tolist()) - schema.dates:
            raise InputError(f"Column {schema.names[min(others)]!r} does not hold dates. Write them as 2024-12-31.")
        parts = PARTS if self.parts == "auto" else one_or_more("part of a date", self.parts, PARTS)
        if not len(dates):
            return Chain(())
        split = DateParts(np.repeat(dates, len(parts)), parts * len(dates))
        branches: list[Operation] = [_varying(split, data.table) if self.parts == "auto" else split]
        if len(dates) < schema.width:
            branches.insert(0, TakeColumns(np.flatnonzero(~mask_of(dates, schema.width))))
        for first, second in _pairs(dates) if self.differences else ():
            name = f"{schema.names[second]} - {schema.names[first]}"
            branches.append(Formula(name, ("column", "column", "-"), np.array([second, first]), np.empty(0)))
        return SideBySide(tuple(branches))


def _varying(split: DateParts, table: Table) -> DateParts:
    """Keep the parts that vary, and ``days`` in any case, so that no date column vanishes."""
    values, parts = split.compute(table), np.array(split.parts)
    kept = (np.fmax.reduce(values, axis=0) > np.fmin.reduce(values, axis=0)) | (parts == "days")
    return DateParts(split.columns[kept], tuple(parts[kept].tolist()))


def _pairs(dates: Array) -> list[tuple[int, int]]:
    positions = dates.tolist()
    return list(combinations(positions, 2) if len(dates) <= _MAX_COMPARED else pairwise(positions))
