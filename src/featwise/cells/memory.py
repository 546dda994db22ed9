"""Frames and matrices as sources of cells."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from featwise.arrays import Array, Matrix
from featwise.cells import typed
from featwise.cells.arrow import Cells, one_chunk, side_by_side
from featwise.cells.categories import Coded
from featwise.cells.source import Block, Kind, Source
from featwise.cells.spelling import spell

_MANY_COLUMNS = 50


class Numbers(Source, Block):
    """A dense or sparse matrix of floats, all of whose columns are wanted."""

    in_memory = True

    def __init__(self, matrix: Matrix, names: Sequence[str]) -> None:
        super().__init__(names)
        self._matrix = matrix
        self.stored[:] = True

    def __len__(self) -> int:
        return int(self._matrix.shape[0])

    def numbers(self, columns: Array) -> Matrix:
        return self._matrix


class Frame(Source, Block):
    """A pandas frame, whose ``wanted`` columns get their kinds from their types."""

    in_memory = True

    def __init__(self, frame: pd.DataFrame, names: Sequence[str], wanted: Array) -> None:
        super().__init__(names)
        self._frame = frame
        dtypes = frame.dtypes.tolist()
        self._plain = np.array([isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in dtypes])
        self.kinds[self._plain] = Kind.NUMERIC
        others = wanted[~self._plain[wanted]]
        self.kinds[others] = [typed.kind_of(column).value for column in self._each(others)]
        # Booleans can serve as numbers. Dates among Python objects may each have their own zone, and are read as text.
        self.stored[others] = [dtypes[j].kind == "b" for j in others.tolist()]
        self.stored |= self.kinds == Kind.NUMERIC.value
        for j in np.flatnonzero(self.kinds == Kind.DATE.value).tolist():
            self.stored_dates[j] = dtypes[j] != np.dtype(object)

    def __len__(self) -> int:
        return len(self._frame)

    def numbers(self, columns: Array) -> Array:
        together = self._plain[columns] & (len(columns) >= _MANY_COLUMNS)
        if len(columns) and together.all():
            return np.asarray(self._frame.iloc[:, columns].to_numpy(np.float64))
        values = np.empty((len(self), len(columns)), order="F")
        if together.any():
            values[:, together] = self._frame.iloc[:, columns[together]].to_numpy()
        for k, column in zip(np.flatnonzero(~together).tolist(), self._each(columns[~together]), strict=True):
            values[:, k] = typed.numbers_of(column)
        return values

    def zones(self, column: int) -> Array:
        return typed.zones_of(next(self._each(np.array([column]))))

    def coded(self, columns: Array) -> Iterator[Coded]:
        return map(typed.coded, self._each(columns))

    def cells(self, columns: Array) -> Cells:
        return side_by_side(list(map(_as_text, self._each(columns))), len(self))

    def _each(self, columns: Array) -> Iterator[pd.Series]:
        if not len(columns) or len(self.names) < len(columns) + _MANY_COLUMNS:
            return (self._columns[j] for j in columns.tolist())
        return (column for _, column in self._frame.iloc[:, columns].items())

    @cached_property
    def _columns(self) -> list[pd.Series]:
        return [column for _, column in self._frame.items()]


def _as_text(column: pd.Series) -> Cells:
    if not isinstance(column.dtype, pd.StringDtype):
        column = column.astype(object).map(lambda cell: spell(cell, to_parse=True), na_action="ignore")
    return one_chunk(pa.array(column, from_pandas=True)).cast(pa.large_string())
