"""Finding the table among the first rows of a sheet: titles, column names, units and the first example."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice

import numpy as np

from featwise.files.dates import looks_like_date
from featwise.files.numbers import is_missing, number
from featwise.files.source import Expected
from featwise.files.spelling import fold

Row = list[str]

_COLUMNS_EXAMINED = 60
_MOST_UNIT_ROWS = 3


@dataclass(frozen=True)
class Layout:
    """Positions among the rows given. Rows between ``header`` and ``first`` hold units."""

    header: int | None
    first: int
    doubtful: bool = False


def find_layout(rows: list[Row], header: bool | None, at_top: bool, expected: Expected) -> Layout:
    """Lay out non-empty rows. ``at_top`` says that there are no titles."""
    body = _Body(rows, expected.levels)
    full = [i for i, row in enumerate(rows) if body.is_full(row) or (at_top and i == 0)] or [0]
    first = next((i for i in full if body.is_example(rows[i])), None)
    above = full[:1] if first is None else [i for i in full if i < first]
    if at_top:
        above = above[:1]
    if header is False:
        return Layout(None, body.start(rows, full[0]))
    candidates = [0] if at_top else [*above, *([] if first is None else [first])]
    found = _by_names(rows, candidates, first, expected.names)
    if found is None and above:
        found = max(above, key=lambda i: _variety(rows[i]))
    if found is not None:
        return Layout(found, body.after_units(rows, found))
    if header or body.could_be_names(rows[full[0]]):
        return Layout(full[0], full[0] + 1, doubtful=not header)
    return Layout(None, body.start(rows, full[0]))


def is_value(cell: str) -> bool:
    return number(cell) is not None or looks_like_date(cell)


def filled(row: Row) -> int:
    return len(row) - row.count("")


def _variety(row: Row) -> int:
    """Count distinct names. The corner above row names is often empty."""
    return len(set(row[1:]) - {""} | {row[0]})


def _by_names(rows: list[Row], candidates: list[int], example: int | None, names: Collection[str]) -> int | None:
    known = set(map(fold, names))
    matches = {i: known.intersection(map(fold, rows[i])) for i in candidates} if known else {}
    if example in matches:  # An example may hold a column's name by chance.
        found = matches[example]
        if len(found) < len(known) / 2 or (len(found) < 3 and all(map(is_value, found))):
            del matches[example]
    best = max(matches, key=lambda i: (len(matches[i]), _variety(rows[i])), default=None)
    return best if best is not None and matches[best] else None


class _Body:
    """What the examples look like, judged by the later rows."""

    def __init__(self, rows: list[Row], levels: Collection[str]) -> None:
        self.levels = levels
        later = rows[len(rows) // 2 :] if len(rows) > 8 else rows[1:] or rows
        lengths = Counter(map(len, later))
        self.width = max(lengths, key=lambda length: (lengths[length], length))
        self.shortest = min(length for length in lengths if lengths[length] > 1 or length == self.width)
        self.filled = sorted(map(filled, later))[(len(later) - 1) // 2]
        self.numeric: dict[int, list[str]] = {}
        self.repeating: dict[int, Counter[str]] = {}
        half = _COLUMNS_EXAMINED // 2
        for j in sorted({*range(self.width)[:half], *range(self.width)[-half:]}):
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

    def start(self, rows: list[Row], first_full: int) -> int:
        """Return where a table without names starts, as its first examples may be mostly empty."""
        start = first_full
        while start and len(rows[start - 1]) == self.width and self.is_example(rows[start - 1]):
            start -= 1
        return start

    def after_units(self, rows: list[Row], header: int) -> int:
        first = header + 1
        while first < min(len(rows) - 1, header + 1 + _MOST_UNIT_ROWS):
            values, words, usual, _ = self._votes(rows[first])
            if values or usual or not (words or not "".join(rows[first]).strip("-")):
                break
            first += 1
        return first

    def could_be_names(self, row: Row) -> bool:
        """Tell whether a row that is mostly numbers names the columns, as years and wavelengths do."""
        _, words, usual, new = self._votes(row)
        if usual or len(set(row)) < len(row):
            return False
        numbers = np.array([value for j in self.numeric if j < len(row) and (value := number(row[j])) is not None])
        steps = np.diff(numbers)
        if not words and not new:
            counting = row in ([str(j + base) for j in range(len(row))] for base in (0, 1))
            return (counting and len(row) > (3 if row[0] == "1" else 2)) or (len(steps) > 7 and bool(all(steps > 0)))
        whole = all(row[j].isdigit() or not is_value(row[j]) for j in self.numeric if j < len(row))
        fractions = any(not cell.isdigit() for cells in self.numeric.values() for cell in cells[:5])
        ordered = len(steps) > 0 and bool(all(steps > 0) or all(steps < 0))
        return (ordered and len(steps) > 4) or (whole and (ordered or fractions or words > 0))

    def _votes(self, row: Row) -> tuple[int, int, int, int]:
        """Count the numbers and words in numeric columns, and the usual and new cells in columns of categories."""
        values = [is_value(row[j]) for j in self.numeric if j < len(row) and not is_missing(row[j])]
        usual = [counts[row[j]] > 1 for j, counts in self.repeating.items() if j < len(row) and not is_missing(row[j])]
        if known := [True for cell in row[:_COLUMNS_EXAMINED] if cell in self.levels and not is_value(cell)]:
            usual = [*known, *filter(None, usual)]
        return sum(values), values.count(False), sum(usual), usual.count(False)
