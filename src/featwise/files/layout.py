"""Finding the table among the first rows of a sheet: titles, column names and the first example."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice, pairwise, zip_longest

import numpy as np

from featwise.cells.dates import looks_like_date
from featwise.cells.numbers import is_missing, is_number, number
from featwise.cells.spelling import fold
from featwise.files.source import Expected

Row = list[str]

WRAPPING = " \t\"'#"
"""What may stand around a name where a header is repeated."""

_COLUMNS_EXAMINED = 60
_MADE_UP_NAME = re.compile(r"(column_|x)\d+")


@dataclass(frozen=True)
class Layout:
    """The position among the rows given at which the table starts, and whether that row holds the names."""

    top: int
    named: bool
    doubtful: bool = False


def find_layout(rows: list[Row], header: bool | None, at_top: bool, expected: Expected) -> Layout:
    """Lay out non-empty rows. ``at_top`` says that there are no titles."""
    body = _Body(rows, expected)
    full = [i for i, row in enumerate(rows) if body.is_full(row) or (at_top and i == 0)] or [0]
    first = next((i for i in full if body.is_example(rows[i])), None)
    above = full[:1] if first is None else [i for i in full if i < first]
    if at_top:
        above = above[:1]
    if header is False:
        return Layout(body.start(rows, full[0]), named=False)
    candidates = [0] if at_top else [*above, *([] if first is None else [first])]
    found = _by_names(rows, candidates, first, expected.names)
    if found is not None:
        return Layout(found, named=True)
    # A model that has no names of its own goes by position, so nothing else would show that a row was lost.
    by_position = expected.every_row and not header and all(map(_MADE_UP_NAME.fullmatch, expected.names))
    if by_position and above and body.could_be_example(rows[above[-1]]):
        return Layout(body.start(rows, above[-1]), named=False)
    if above:
        return Layout(max(above, key=lambda i: _variety(rows[i])), named=True, doubtful=by_position)
    if header or body.could_be_names(rows[full[0]]):
        return Layout(full[0], named=True, doubtful=not header)
    return Layout(body.start(rows, full[0]), named=False)


def is_value(cell: str) -> bool:
    return is_number(cell) or looks_like_date(cell)


def filled(row: Row) -> int:
    return len(row) - row.count("")


def bare(cell: str) -> str:
    return fold(cell.strip(WRAPPING))


def same_row(row: Row, other: Row) -> bool:
    return all(a == b or bare(a) == bare(b) for a, b in zip_longest(row, other, fillvalue=""))


def examined(width: int) -> list[int]:
    """Return the columns that a row is judged by: all, or those at both ends of a wide table."""
    half = _COLUMNS_EXAMINED // 2
    return sorted({*range(width)[:half], *range(width)[-half:]})


def _variety(row: Row) -> int:
    """Count distinct names. The corner above row names is often empty."""
    return len(set(row[1:]) - {""} | {row[0]})


def _by_names(rows: list[Row], candidates: list[int], example: int | None, names: Collection[str]) -> int | None:
    known = set(map(fold, names))
    matches = {i: known.intersection(map(fold, rows[i])) for i in candidates} if known else {}
    if example in matches:  # An example may hold a column's name by chance.
        found = matches[example]
        if len(found) < len(known) / 2 or (len(found) < min(3, max(2, len(known))) and all(map(is_value, found))):
            del matches[example]
    best = max(matches, key=lambda i: (len(matches[i]), _variety(rows[i])), default=None)
    return best if best is not None and matches[best] else None


class _Body:
    """What the examples look like, judged by the later rows."""

    def __init__(self, rows: list[Row], expected: Expected) -> None:
        self.rows = rows
        self.levels, self.every_row = expected.levels, expected.every_row
        later = rows[len(rows) // 2 :] if len(rows) > 8 else rows[1:] or rows
        lengths = Counter(map(len, later))
        self.width = max(lengths, key=lambda length: (lengths[length], length))
        self.shortest = min(length for length in lengths if lengths[length] > 1 or length == self.width)
        self.filled = sorted(map(filled, later))[(len(later) - 1) // 2]
        self.numeric: dict[int, list[str]] = {}
        self.repeating: dict[int, Counter[str]] = {}
        for j in examined(self.width):
            rest = (row[j] for row in later if j < len(row) and not is_missing(row[j]))
            cells = list(islice(rest, 12))
            if sum(map(is_value, cells)) > len(cells) / 2:
                self.numeric[j] = cells
            elif (cells := [*cells, *rest]) and len(set(cells)) <= 0.75 * len(cells):
                self.repeating[j] = Counter(row[j] for row in rows if j < len(row))

    def is_full(self, row: Row) -> bool:
        """Tell a row of the table from a title, which fills few of its columns."""
        if len(row) < self.shortest - 1 or (row[0].startswith("#") and len(row) != self.width):
            return False
        corner = len(row) == 2 == self.width and not row[0]
        return corner or filled(row) >= max(self.filled / 2, min(2, self.filled))

    def is_example(self, row: Row) -> bool:
        values, words, usual, new = self._votes(row)
        return values + usual > words + new or (values > 0 and not words)

    def has_known_cell(self, row: Row) -> bool:
        values, _, usual, _ = self._votes(row)
        return values + usual > 0

    def could_be_example(self, row: Row) -> bool:
        values, words, usual, _ = self._votes(row)
        return values + usual > 0 or not words

    def start(self, rows: list[Row], first_full: int) -> int:
        """Return where a table without names starts, as its first examples may be mostly empty."""
        start = first_full
        belongs = self.has_known_cell if self.every_row else self.is_example
        while start and len(rows[start - 1]) == self.width and belongs(rows[start - 1]):
            start -= 1
        return start

    def could_be_names(self, row: Row) -> bool:
        """Tell whether a row that is mostly numbers names the columns, as years and wavelengths do."""
        _, words, usual, new = self._votes(row)
        if usual or len(set(row)) < len(row):
            return False
        numbers = np.array([value for j in self.numeric if j < len(row) and (value := number(row[j])) is not None])
        steps = np.diff(numbers)
        fractions = any(not cell.isdigit() for cells in self.numeric.values() for cell in cells[:5])
        if not words and not new:
            counting = row in ([str(j + base) for j in range(len(row))] for base in (0, 1))
            # pandas numbers columns from 0, and they may since have been put in another order.
            positions = self.every_row and fractions and len(row) > 1 and set(row) == set(map(str, range(len(row))))
            return (
                positions
                or (counting and len(row) > (3 if row[0] == "1" else 2))
                or (len(steps) > 7 and bool(all(steps > 0)))
            )
        whole = all(row[j].isdigit() or not is_value(row[j]) for j in self.numeric if j < len(row))
        ordered = len(steps) > 0 and bool(all(steps > 0) or all(steps < 0))
        return (ordered and len(steps) > 4) or (whole and (ordered or fractions or words > 0))

    def _votes(self, row: Row) -> tuple[int, int, int, int]:
        """Count the numbers and words in numeric columns, and the usual and new cells in columns of categories."""
        values = [is_value(row[j]) for j in self.numeric if j < len(row) and not is_missing(row[j])]
        own = self._own_cells(row, wordy=bool(values) and not any(values))
        usual = [seen[row[j]] > own for j, seen in self.repeating.items() if j < len(row) and not is_missing(row[j])]
        if known := [True for cell in row[:_COLUMNS_EXAMINED] if cell in self.levels and not is_value(cell)]:
            usual = [*known, *filter(None, usual)]
        return sum(values), values.count(False), sum(usual), usual.count(False)

    def _own_cells(self, row: Row, wordy: bool) -> int:
        """Count a row with those of its copies that may head joined files, and so do not make its cells usual."""
        copies = [i for i, other in enumerate(self.rows) if same_row(other, row)]
        far_apart = len(copies) <= len(self.rows) / 10 and all(b - a > 1 for a, b in pairwise(copies))
        return len(copies) if wordy or far_apart else 1
