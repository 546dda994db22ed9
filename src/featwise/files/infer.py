"""Deciding what kind each column is, and building the table."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.errors import InputError, listed, warn
from featwise.files.categories import Coded, CodedColumns
from featwise.files.dates import DateColumn, looks_like_date
from featwise.files.limits import check_memory
from featwise.files.numbers import is_missing, parse_numbers
from featwise.files.numeric import NumericColumns, without_gaps
from featwise.files.options import Options
from featwise.files.source import NO_ROWS, Block, Kind, Source
from featwise.table import Schema, Table
from featwise.table.cells import looks_like_text

_ODD_SHARE = 0.05
"""A column of numbers or dates may have this share of other text, or one such cell."""
_MANY_NUMBERS = 25


@dataclass
class Scan:
    """A file's columns: some as blocks of numbers, and the others as text."""

    numeric: NumericColumns
    numbers: list[Matrix] = field(default_factory=list)
    texts: dict[int, Coded] = field(default_factory=dict)
    rows: int = 0
    weights: Array | None = None


def scan(source: Source, columns: Array, kinds: Array, options: Options) -> Scan:
    """Read ``columns``. The first block says which may be numbers; those that prove otherwise are read again."""
    blocks = source.blocks()
    first = next(blocks, None)
    if first is None:
        raise InputError(NO_ROWS)
    unknown = columns[kinds[columns] == Kind.UNKNOWN]
    numeric = np.union1d(columns[kinds[columns] == Kind.NUMERIC], unknown[_mostly_numbers(first, unknown, options)])
    result = Scan(NumericColumns(source, numeric, options))
    others = np.setdiff1d(columns, numeric, assume_unique=True)
    texts, weights = CodedColumns(len(others)), []
    for block in chain([first], blocks):
        result.rows += len(block)
        check_memory(max(result.rows, source.rows), len(columns) * (not source.sparse), 4 if source.stored.any() else 8)
        result.numbers.append(result.numeric.read(block))
        weights.append(np.ones(len(block)) if block.weights is None else block.weights)
        if len(others):
            texts.add(block.cells(others))
    result.texts = dict(zip(others.tolist(), texts, strict=True))
    result.weights = np.concatenate(weights) if any((part != 1).any() for part in weights) else None
    if len(late := _not_numbers(result, source, kinds)):
        texts = CodedColumns(len(late))
        for block in source.blocks():
            texts.add(block.cells(late))
        result.texts.update(zip(late.tolist(), texts, strict=True))
    return result


def _mostly_numbers(block: Block, columns: Array, options: Options) -> Array:
    if not len(columns):
        return np.zeros(0, bool)
    cells = without_gaps(block.cells(columns)[: 300 * len(columns)], options)
    values, odd = (part.reshape(-1, len(columns)) for part in parse_numbers(cells))
    return np.asarray((~np.isnan(values)).sum(axis=0) >= odd.sum(axis=0))


def _not_numbers(found: Scan, source: Source, kinds: Array) -> Array:
    """Return the columns that began as numbers but hold codes such as 007, or too much text."""
    numeric = found.numeric
    rejected = np.zeros(len(numeric.columns), bool)
    codes, mixed = [], []
    for i in np.flatnonzero((numeric.codes | (numeric.odd > 0)) & (kinds[numeric.columns] == Kind.UNKNOWN)).tolist():
        values = np.concatenate([block[:, i] for block in found.numbers])
        values = values[~np.isnan(values)]
        whole = (values == np.round(values)).all()
        many = len(np.unique(values)) > min(_MANY_NUMBERS, len(values) / (2 if whole else 4))
        if numeric.codes[i] and whole:
            rejected[i] = True
            codes.append(source.names[numeric.columns[i]])
        elif numeric.odd[i] > (max(1, _ODD_SHARE * len(values)) if many or not whole else 0):
            rejected[i] = True
            mixed.append(numeric.describe(i))
    if codes:
        warn(f"Codes with leading zeros or over 15 digits are read as categories: {listed(codes, 4)} (--numeric).")
    if mixed:
        warn(f"Columns with both numbers and text are read as categories: {listed(mixed, 4)} (--numeric).")
    numeric.note_odd_cells(~rejected)
    return np.asarray(numeric.columns[rejected])


def build_table(found: Scan, source: Source, columns: Array, kinds: Array, keep: Array, options: Options) -> Table:
    """Return the table of ``columns`` and of the rows in the mask ``keep``. This empties ``found``."""
    names = tuple(source.names[j] for j in columns.tolist())
    if not found.texts and (source.sparse or len(found.numbers) == 1):
        values = found.numbers[0]
        return Table(values if keep.all() else values[keep], Schema.numeric(names))
    check_memory(found.rows, len(columns))
    words = _Words(source, kinds, options)
    others = {j: words.read(j, column if keep.all() else column.rows(keep)) for j, column in found.texts.items()}
    words.report()
    single = found.numbers[0].dtype == np.float32 and not words.dates and found.rows < 2**24
    values = np.empty((np.count_nonzero(keep), len(columns)), np.float32 if single else np.float64)
    numeric = np.searchsorted(columns, found.numeric.columns) if others else slice(None)
    for rows, block in _kept(found.numbers, keep):
        values[rows, numeric] = block
    place = dict(zip(others, np.searchsorted(columns, list(others)).tolist(), strict=True))
    for j, (column, per_text) in others.items():
        values[:, place[j]] = column.values(per_text)
    categories = {place[j]: tuple(others[j][0].texts) for j in sorted(others) if j not in words.dates}
    text, dates = (frozenset(place[j] for j in group) for group in (words.text, words.dates))
    return Table(values, Schema(len(names), names, categories, text, dates))


def _kept(blocks: list[Matrix], keep: Array) -> Iterator[tuple[slice, Array]]:
    """Yield the kept rows of each block and their place in the table, letting go of the block."""
    start = placed = 0
    while blocks:
        block = blocks.pop(0)
        rows = keep[start : start + block.shape[0]]
        block = block if rows.all() else block[rows]
        yield slice(placed, placed + block.shape[0]), block if isinstance(block, np.ndarray) else block.toarray()
        start, placed = start + len(rows), placed + block.shape[0]


class _Words:
    """Sorts columns of text into dates, free text and categories."""

    def __init__(self, source: Source, kinds: Array, options: Options) -> None:
        self._source, self._kinds, self._options = source, kinds, options
        self.text: set[int] = set()
        self.dates: set[int] = set()
        self._slips: list[str] = []

    def read(self, j: int, column: Coded) -> tuple[Coded, Array]:
        """Return the tidied column, and the value that stands for each of its texts."""
        kind, name = self._kinds[j], self._source.names[j]
        guess = kind in (Kind.UNKNOWN, Kind.STRING)
        if j in self._source.levels and kind == Kind.CATEGORICAL:
            gaps = self._options.missing
            column = column.renamed(lambda text: None if text in gaps else text, self._source.levels[j])
            return column, np.arange(len(column.texts))
        column = column.cleaned(self._options.missing)
        if (kind == Kind.DATE or guess) and (days := self._days(j, column, guess)) is not None:
            self.dates.add(j)
            return column, days
        if kind == Kind.TEXT or (guess and looks_like_text(column.texts, int(column.counts.sum()))):
            self.text.add(j)
        elif not self._options.exact:
            column, slips = column.merged()
            self._slips += [f"{slip!r} into {usual!r} in {name}" for slip, usual in slips.items()]
        return column, np.arange(len(column.texts))

    def _days(self, j: int, column: Coded, guess: bool) -> Array | None:
        sample = [text for text in column.texts[:: max(1, len(column.texts) // 20)] if not is_missing(text)]
        if guess and sum(map(looks_like_date, sample)) <= len(sample) / 2:
            return None
        name = self._source.names[j]
        days = DateColumn(name, self._options.date_order, self._source.date_formats.get(j)).days(column.texts)
        odd = [i for i in np.flatnonzero(np.isnan(days)).tolist() if not is_missing(column.texts[i])]
        if guess and column.counts[odd].sum() > max(1, _ODD_SHARE * len(column.codes)):
            warn(f"{name} holds both dates and text such as {column.texts[odd[0]]!r}: read as categories (--date).")
            return None
        if odd and np.isnan(days).all():
            if guess:
                return None
            raise InputError(
                f"Column {name!r} should hold dates, but holds {column.texts[odd[0]]!r}. Write 2024-12-31."
            )
        if odd:
            warn(f"Text among dates is taken as missing: {column.texts[odd[0]][:40]!r} in {name}.")
        return days

    def report(self) -> None:
        if self._slips:
            warn(f"Spellings merged: {listed(self._slips, 4)} (--exact).")
