"""What the readers of files share: what the caller expects, rows of text, and the names of columns."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from featwise.arrays import Array
from featwise.cells.arrow import Cells
from featwise.cells.source import Block
from featwise.errors import listed, warn
from featwise.table.schema import distinct, unnamed

EMPTY = "The file is empty. It should hold a table with one row per example."
NO_ROWS = "The file has column names but no rows."


@dataclass(frozen=True)
class Expected:
    """What the caller knows of a file beforehand, which helps to find the table in it."""

    names: Collection[str] = ()
    widths: Collection[int] = ()
    levels: Collection[str] = ()
    target: str | None = None
    headers: Sequence[Mapping[str, str]] = ()
    """The rows that stood below the names in training, such as units, each by column."""
    every_row: bool = False
    """Whether each row is owed an answer. Then a row of empty cells counts, and so does any row that is in doubt."""


@dataclass
class TextBlock(Block):
    """Rows of text: row ``i`` is the ``lengths[i]`` values from ``starts[i]`` on."""

    values: Cells
    starts: Array
    lengths: Array
    weights: Array | None = None

    @classmethod
    def of(cls, rows: list[list[str]] | pa.ListArray) -> "TextBlock":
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

    def rows(self, rows: Array | slice) -> "TextBlock":
        return TextBlock(self.values, self.starts[rows], self.lengths[rows])

    def row(self, row: int) -> list[str]:
        return [cell.strip() for cell in self.values.slice(self.starts[row], self.lengths[row]).to_pylist()]

    def join(self, other: "TextBlock") -> "TextBlock":
        starts = np.concatenate([self.starts, other.starts + len(self.values)])
        return TextBlock(pa.concat_arrays([self.values, other.values]), starts, np.r_[self.lengths, other.lengths])


def column_names(given: Sequence[str]) -> tuple[str, ...]:
    """Return a distinct name for each column, with a note on those that had none."""
    names = distinct([name or unnamed(j) for j, name in enumerate(given)])
    if changed := [new for new, old in zip(names, given, strict=True) if new != old]:
        warn(f"Columns with an empty or repeated name are now called {listed(changed)}.")
    return names


def as_written(block: Block, columns: Array, names: Sequence[str]) -> pd.DataFrame:
    """Return some columns as a pandas frame of the file's own cells."""
    cells = dict(zip((names[j] for j in columns.tolist()), block.untouched(columns), strict=True))
    return pd.DataFrame(cells, index=pd.RangeIndex(len(block)))
