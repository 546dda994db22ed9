"""What every format's reader gives: named columns, and their cells in blocks of rows."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from featwise.arrays import Array, Matrix
from featwise.errors import listed, warn
from featwise.table.schema import distinct

NO_ROWS = "The file has column names but no rows."

Cells: TypeAlias = Any
"""An Arrow array of text, null where the file has no cell. Several columns are laid out row after row, so that one
call serves them all, however many they are."""


class Kind(IntEnum):
    UNKNOWN = 0
    NUMERIC = 1
    CATEGORICAL = 2
    TEXT = 3
    DATE = 4
    STRING = 5
    """Not numbers, but any of the other kinds."""


@dataclass(frozen=True)
class Expected:
    """What the caller knows of a file beforehand, which helps to find the table in it."""

    names: Collection[str] = ()
    widths: Collection[int] = ()
    levels: Collection[str] = ()
    every_row: bool = False
    """Whether each row is owed an answer. Then a row of empty cells counts, and so does any row that is in doubt."""


class Block:
    """Some rows of a file."""

    weights: Array | None = None

    def __len__(self) -> int:
        raise NotImplementedError

    def cells(self, columns: Array) -> Cells:
        raise NotImplementedError

    def numbers(self, columns: Array) -> Matrix:
        """Return columns that the file stores as numbers."""
        raise NotImplementedError

    def untouched(self, columns: Array) -> list[Any]:
        """Return a pandas array for each column, to be written out again as it came in."""
        return [pd.array(self.cells(np.array([j])), dtype="str") for j in columns.tolist()]


@dataclass
class TextBlock(Block):
    """Rows of text: row ``i`` is the ``lengths[i]`` values from ``starts[i]`` on."""

    values: Cells
    starts: Array
    lengths: Array
    weights: Array | None = None

    @classmethod
    def of(cls, rows: Any) -> "TextBlock":
        """Build from lists of text, Python's or Arrow's."""
        lists = pa.array(rows, pa.list_(pa.string())) if isinstance(rows, list) else rows
        offsets = lists.offsets.to_numpy()
        return cls(lists.values, offsets[:-1], np.diff(offsets))

    def __len__(self) -> int:
        return len(self.starts)

    def cells(self, columns: Array) -> Cells:
        short = len(columns) and len(self) and self.lengths.min() <= columns.max()
        absent = (columns >= self.lengths[:, None]).ravel() if short else None
        return self.values.take(pa.array((self.starts[:, None] + columns).ravel(), mask=absent))

    def rows(self, rows: Any) -> "TextBlock":
        return TextBlock(self.values, self.starts[rows], self.lengths[rows])

    def row(self, row: int) -> list[str]:
        return [cell.strip() for cell in self.values.slice(self.starts[row], self.lengths[row]).to_pylist()]

    def join(self, other: "TextBlock") -> "TextBlock":
        starts = np.concatenate([self.starts, other.starts + len(self.values)])
        return TextBlock(pa.concat_arrays([self.values, other.values]), starts, np.r_[self.lengths, other.lengths])


class Source:
    """An open file. Its blocks may be read more than once."""

    named = True
    """Whether the names come from the file."""
    sparse = False
    target = -1
    """Where the format keeps its labels."""
    separator: str | None = None
    rows = 0
    """A rough count of the rows, if one is known before reading them."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self.names = names
        self.kinds = np.full(len(names), Kind.UNKNOWN, np.int8)
        self.stored = np.zeros(len(names), bool)
        self.levels: dict[int, tuple[str, ...]] = {}
        self.date_formats: dict[int, str] = {}

    def blocks(self) -> Iterator[Block]:
        """Yield all the rows, in whichever blocks are quickest."""
        raise NotImplementedError

    def batches(self, columns: Array) -> Iterator[Block]:
        """Yield all the rows in blocks of bounded size, of which only ``columns`` will be asked for."""
        return self.blocks()


def unnamed(position: int) -> str:
    return f"column_{position + 1}"


def column_names(given: Sequence[str]) -> tuple[str, ...]:
    """Return a distinct name for each column, with a note on those that had none."""
    names = distinct([name or unnamed(j) for j, name in enumerate(given)])
    if changed := [new for new, old in zip(names, given, strict=True) if new != old]:
        warn(f"Columns with an empty or repeated name are now called {listed(changed)}.")
    return names


def as_written(block: Block, columns: Array, names: Sequence[str]) -> Any:
    """Return some columns as a pandas frame of the file's own cells."""
    cells = dict(zip((names[j] for j in columns.tolist()), block.untouched(columns), strict=True))
    return pd.DataFrame(cells, index=pd.RangeIndex(len(block)))


def side_by_side(columns: Sequence[Cells], rows: int) -> Cells:
    """Lay out columns of text row after row."""
    if len(columns) == 1:
        return columns[0]
    return pa.concat_arrays(columns).take(np.arange(len(columns) * rows).reshape(len(columns), rows).T.ravel())


def mask(flags: Any) -> Array:
    """Return Arrow's booleans as NumPy's, with null as false."""
    return np.asarray(flags.fill_null(False).to_numpy(zero_copy_only=False))
