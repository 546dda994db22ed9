"""What every file and frame offers: named columns, and their cells in blocks of rows."""

from collections.abc import Iterator, Sequence
from enum import IntEnum

import numpy as np
import pandas as pd

from featwise.arrays import Array, Matrix
from featwise.cells.arrow import TEXT, Cells
from featwise.cells.categories import Coded, CodedColumns


class Kind(IntEnum):
    UNKNOWN = 0
    NUMERIC = 1
    CATEGORICAL = 2
    TEXT = 3
    DATE = 4
    STRING = 5
    """Text in a container that has types. It may hold any of the other kinds, but a few whole numbers are codes."""


class Block:
    """Some rows of a source."""

    weights: Array | None = None

    def __len__(self) -> int:
        raise NotImplementedError

    def cells(self, columns: Array) -> Cells:
        raise NotImplementedError

    def coded(self, columns: Array) -> Iterator[Coded]:
        """Yield each column as codes into its distinct cells."""
        return iter(CodedColumns(len(columns)).add(self.cells(columns)) if len(columns) else ())

    def numbers(self, columns: Array) -> Matrix:
        """Return columns that the source stores as numbers, or as dates in days since 1970."""
        raise NotImplementedError

    def zones(self, column: int) -> Array:
        """Return the offsets from UTC of a column of stored dates, in minutes, or NaN where they have none."""
        raise NotImplementedError

    def untouched(self, columns: Array) -> list[pd.api.extensions.ExtensionArray]:
        """Return a pandas array for each column, to be written out again as it came in."""
        return [pd.array(self.cells(np.array([j])), dtype=TEXT) for j in columns.tolist()]


class Source:
    """An open file, or a table in memory. Its blocks may be read more than once.

    ``stored`` and ``stored_dates`` mark the columns that ``Block.numbers`` serves. ``levels`` and ``date_formats``
    hold what the format declares.
    """

    named = True
    """Whether the names come from the source."""
    in_memory = False
    sparse = False
    target = -1
    """Where the format keeps its labels."""
    separator: str | None = None
    headers: Sequence[dict[str, str]] = ()
    """The rows that were skipped below the names, each by column."""
    rows = 0
    """A rough count of the rows, if one is known before reading them."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = tuple(names)
        self.kinds = np.full(len(names), Kind.UNKNOWN, np.int8)
        self.stored = np.zeros(len(names), bool)
        self.stored_dates = np.zeros(len(names), bool)
        self.levels: dict[int, tuple[str, ...]] = {}
        self.date_formats: dict[int, str] = {}

    def blocks(self) -> Iterator[Block]:
        """Yield all the rows, in whichever blocks are quickest."""
        raise NotImplementedError

    def batches(self, columns: Array) -> Iterator[Block]:
        """Yield all the rows in blocks of bounded size, of which only ``columns`` will be asked for."""
        return self.blocks()

    def is_readable(self, column: int) -> bool:
        """Tell whether a column's cells can be had as text."""
        return True

    def flag(self, name: str) -> str:
        """Return the end of a note, which names the flag that overrides a guess. A table in memory has no flags."""
        return "." if self.in_memory else f" (--{name})."
