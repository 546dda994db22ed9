"""Header rows besides the column names: units, types, roles or questions below them, and the header again further down.

One rule tells these from examples: no cell of theirs fits its column. A rare value fits no better, so they must also
hold something that an example does not, which is called a sign here.
"""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featwise.arrays import Array
from featwise.cells.arrow import Cells, mask
from featwise.cells.numbers import is_missing
from featwise.errors import InputError
from featwise.files.layout import WRAPPING, Row, bare, examined, is_value, same_row
from featwise.files.source import Expected, TextBlock

_MOST_EXTRA_ROWS = 3
_SAMPLE_CELLS = 20
_CLEAR_SIGNS = 3
_RULED = re.compile(r":?-{3,}:?")


def extra_rows(names: Row, rows: list[Row], expected: Expected) -> int:
    """Count the header rows among ``rows``, which stand below the ``names``."""
    later = _without_repeats(names, rows)
    count, signs = 0, 0
    for i, row in enumerate(later[:-1][:_MOST_EXTRA_ROWS]):
        ruled = all(map(_RULED.fullmatch, filter(None, row)))  # Markdown draws a line below the names.
        if ruled or any(_repeats(names, row, header) for header in expected.headers):
            count = i + 1
            continue
        found = _judge(row, later[i + 1 :], expected.levels)
        if found.fits and found.fits >= found.signs:
            break
        # A file to predict may have no labels to vouch for its first row.
        if expected.every_row and not _has_labels(names, row, later[i + 1], expected.target):
            clear = found.signs >= _CLEAR_SIGNS and len(set(row)) > 1
            found.signs = found.signs if clear else 0
        signs += found.signs
        # A row of roles marks only a few columns, and is known by the row of types above it.
        roles = signs and found.strange and ("" in row or len(row) < len(names))
        if not found.fits and (found.signs or roles):
            count = i + 1
    return count


def _repeats(names: Row, row: Row, header: Mapping[str, str]) -> bool:
    """Tell whether a row is one that stood below the names in training."""
    pairs = [(cell, header[name]) for name, cell in zip(names, row, strict=False) if name in header]
    return any(cell for cell, _ in pairs) and all(cell == known for cell, known in pairs)


def _has_labels(names: Row, row: Row, below: Row, target: str | None) -> bool:
    """Tell whether the target has a word of its own in this row, and a label in the next."""
    cells = dict(zip(names, zip(row, below, strict=False), strict=False)).get(target or "")
    return cells is not None and bool(cells[1]) and not is_missing(cells[0])


@dataclass
class _Evidence:
    """Counts of a row's cells."""

    fits: int = 0
    strange: int = 0
    """Cells that occur nowhere else in a column of categories."""
    signs: int = 0


def _judge(row: Row, below: list[Row], levels: Collection[str]) -> _Evidence:
    if any(map(is_value, row)):
        return _Evidence(fits=len(row))
    found, strange = _Evidence(), []
    for j in examined(len(row)):
        cell, column = row[j], [other[j] for other in below if j < len(other) and other[j]]
        if not cell or not column:
            continue
        distinct = set(column)
        sample = list(islice((other for other in column if not is_missing(other)), _SAMPLE_CELLS))
        numeric = _is_numeric(sample)
        if is_missing(cell) and (numeric or not cell.isalpha()):
            found.signs += set(row) <= {"", "-"}  # A dash stands for no unit.
        elif distinct == {cell} and len(column) < len(below):
            continue  # A survey's tick box holds its own heading, or nothing.
        elif cell in distinct or cell in levels or _is_code_like(cell, sample):
            found.fits += 1
        elif numeric or (len(distinct) > 1 and distinct <= set(cell.split())):
            found.signs += 1  # A word among numbers or dates, or the list of a column's categories.
        elif len(distinct) <= 0.75 * len(column) or all(other in levels for other in distinct):
            strange.append(cell)
    # One new word over several columns, such as Response, is a sign too.
    shared = max(Counter(word for cell in strange for word in set(re.findall(r"\w+", cell))).values(), default=0)
    if shared > 1 and (shared == len(strange) or "" in row):
        found.signs += shared
    found.strange = len(strange)
    return found


def _is_numeric(sample: list[str]) -> bool:
    """Tell whether cells are numbers or dates, but for those of further header rows."""
    words = len(sample) - sum(map(is_value, sample))
    return words < len(sample) and words <= min(len(sample) / 2, _MOST_EXTRA_ROWS)


def _is_code_like(cell: str, sample: list[str]) -> bool:
    """Tell whether a cell differs from another only in its digits, as identifiers do."""
    shape = re.sub(r"\d+", "0", cell)
    return "0" in shape and any(re.sub(r"\d+", "0", other) == shape for other in sample)


def _without_repeats(names: Row, rows: list[Row]) -> list[Row]:
    """Leave out the repeats of what may be the header, since they would make its cells look usual."""
    repeats = Repeats([names, *rows[:_MOST_EXTRA_ROWS]], ())
    return [row for row in rows if not repeats.follow(row)]


class Repeats:
    """Finds the header among the rows, where files were joined. It is given the rows in order."""

    def __init__(self, header: list[Row], levels: Collection[str]) -> None:
        self._header, self._levels = header, levels
        self._matched = 0
        """How many of the header's rows the latest rows have repeated."""

    def follow(self, row: Row) -> bool:
        """Tell whether the next row begins a repeat or continues one."""
        if 0 < self._matched < len(self._header) and same_row(row, self._header[self._matched]):
            self._matched += 1
        else:
            self._matched = int(same_row(row, self._header[0]))
        return self._matched > 0

    def find(self, block: TextBlock) -> list[int]:
        """Return the positions of the repeats in the next block, which has no blank rows."""
        found: list[int] = []
        unfinished = [0] if self._matched else []
        for start in unfinished + self._names_in(block):
            i = max(start, found[-1] + 1 if found else 0)
            while i < len(block) and self.follow(block.row(i)):
                found.append(i)
                i += 1
        return found

    def _names_in(self, block: TextBlock) -> list[int]:
        """Return the rows of column names, unless the names are also the columns' values, as A and B may be."""
        names = self._header[0]
        if not self._ends:
            return []
        starts = self._holds_name(block, self._ends[0])
        if not starts.any():
            return []
        ends = self._holds_name(block, self._ends[1])
        found: list[int] = np.flatnonzero(starts & ends).tolist()
        if min(starts.sum(), ends.sum()) > len(found):
            return []
        for row in map(block.row, found):
            if _words(row) != _words(names) or all(cell in self._levels for cell in row):
                return []
        for row in map(block.row, found):
            if not same_row(row, names):
                raise InputError(
                    f"The column names are repeated among the rows in another order, from {row[0]!r} on. "
                    "Give the joined files the same order of columns; if that row is an example, give --all-rows."
                )
        return found

    @cached_property
    def _ends(self) -> tuple[int, int] | None:
        """The first column whose name is a word, and the last with a name. Only these are searched."""
        names = self._header[0]
        first = next((j for j, name in enumerate(names) if name and not is_value(name)), None)
        if first is None or len(names) < 2:
            return None
        return first, next(j for j in reversed(range(len(names))) if names[j])

    @cached_property
    def _names(self) -> Cells:
        names = self._header[0]
        return _plain(pa.array([names[j] for j in (*examined(len(names)), *(self._ends or ()))], pa.string()))

    def _holds_name(self, block: TextBlock, j: int) -> Array:
        return mask(pc.is_in(_plain(block.cells(np.array([j]))), self._names))


def _words(row: Row) -> list[str]:
    return sorted(filter(None, map(bare, row)))


def _plain(cells: Cells) -> Cells:
    return pc.utf8_lower(pc.ascii_trim(cells, WRAPPING))
