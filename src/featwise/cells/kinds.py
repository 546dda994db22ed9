"""Deciding, once, whether a column of text holds numbers, dates, free text or categories."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from featwise.arrays import Array
from featwise.cells.arrow import Cells, side_by_side
from featwise.cells.categories import Coded
from featwise.cells.conventions import Conventions
from featwise.cells.dates import AmbiguousDateError, DateColumn, looks_like_date, no_dates_error, not_dates
from featwise.cells.levels import gap_levels
from featwise.cells.numbers import is_missing, is_number, parse_numbers, without_limits
from featwise.cells.numeric import NumericColumns, without_gaps
from featwise.cells.reading import UNKNOWN, Notation
from featwise.cells.scripts import count_words
from featwise.cells.source import Block, Kind, Source
from featwise.errors import listed, warn

_ODD_SHARE = 0.05
"""A column of numbers or dates may have this share of other text, or one such cell."""
_MANY_NUMBERS = 25
_HEAD_ROWS = 300
_DIGITS = frozenset("0123456789")
_TEXT_WORDS = 4
_TEXT_LEVELS = 20


@dataclass(frozen=True)
class Column:
    """What training keeps of a column, and the way to its values, which take more memory than its cells' codes.

    A nominal column's values are positions in ``levels``.
    """

    kind: Kind
    values: Callable[[], Array]
    levels: tuple[str, ...] = ()
    notation: Notation = UNKNOWN


def mostly_numbers(block: Block, columns: Array, conventions: Conventions) -> Array:
    """Return a mask of the columns that begin with at least as many numbers as words."""
    if not len(columns):
        return np.zeros(0, bool)
    cells = without_gaps(block.cells(columns)[: _HEAD_ROWS * len(columns)], conventions.missing)
    values, odd = (part.reshape(-1, len(columns)) for part in parse_numbers(without_limits(cells)[0]))
    return np.asarray((~np.isnan(values)).sum(axis=0) >= odd.sum(axis=0))


def not_numbers(source: Source, numeric: NumericColumns, kinds: Array, values_of: Callable[[int], Array]) -> Array:
    """Return a mask of the columns that were read as numbers, but hold codes such as 007, ranges or too much text."""
    kinds, rejected = kinds[numeric.columns], np.zeros(len(numeric.columns), bool)
    doubtful = (numeric.codes | (numeric.odd > 0) | (numeric.limited > 0)) & (kinds == Kind.UNKNOWN)
    codes, mixed = [], []
    for i in np.flatnonzero(doubtful | (kinds == Kind.STRING)).tolist():
        values = values_of(i)
        values = values[~np.isnan(values)]
        whole = (values == np.round(values)).all()
        few = whole and len(np.unique(values)) <= min(_MANY_NUMBERS, len(values) / 2)
        # As numbers, 3 and >3 would be one answer.
        ranges = few and np.isin(values, list(numeric.limits.get(i, ()))).sum() > numeric.limited[i]
        if ranges or numeric.limited[i] == len(values) > 0 or (kinds[i] == Kind.STRING and few):
            rejected[i] = True
        elif numeric.codes[i] and whole:
            rejected[i] = True
            if kinds[i] == Kind.UNKNOWN:
                codes.append(source.names[numeric.columns[i]])
        elif numeric.odd[i] > (0 if few else max(1, _ODD_SHARE * len(values))):
            rejected[i] = True
            mixed.append(numeric.describe(i))
    flag = source.flag("numeric")
    if codes:
        warn(f"Codes with leading zeros or over 15 digits are read as categories: {listed(codes, 4)}{flag}")
    if mixed:
        warn(f"Columns with both numbers and text are read as categories: {listed(mixed, 4)}{flag}")
    numeric.note(~rejected)
    return rejected


def learn_columns(source: Source, texts: Mapping[int, Coded], kinds: Array, given: Conventions) -> dict[int, Column]:
    """Read the columns of text that are not plainly numbers, by their positions in the source.

    A file's categories are tidied. Those of a table in memory are a program's own values, and stay as they are.
    """
    kind_of = dict(zip(texts, kinds[list(texts)].tolist(), strict=True))
    columns = _numbers_among(source, {j: texts[j] for j in texts if kind_of[j] == Kind.STRING}, kinds, given)
    slips: list[str] = []
    for j in (j for j in texts if j not in columns):
        column, kind = texts[j], kind_of[j]
        guess = kind in (Kind.UNKNOWN, Kind.STRING)
        if j in source.levels and kind == Kind.CATEGORICAL:
            column = column.renamed(lambda text: None if text in given.missing else text, source.levels[j])
        elif not source.in_memory:
            column = column.cleaned(given.missing)
        if (kind == Kind.DATE or (guess and _mostly(looks_like_date, column.texts))) and (
            dates := _dates(source, j, column, given, guess)
        ):
            columns[j] = dates
        elif kind == Kind.TEXT or (guess and _looks_like_text(column)):
            columns[j] = Column(Kind.TEXT, column.floats, tuple(column.texts))
        elif source.in_memory:
            column = _without_twins(column) if kind == Kind.STRING else column
            columns[j] = Column(Kind.CATEGORICAL, column.floats, tuple(column.texts))
        else:
            column, merged = (column, {}) if given.exact or j in source.levels else column.merged()
            slips += [f"{slip!r} into {usual!r} in {source.names[j]}" for slip, usual in merged.items()]
            notation = Notation(gap_levels=gaps) if (gaps := gap_levels(column)) else UNKNOWN
            columns[j] = Column(Kind.CATEGORICAL, column.floats, tuple(column.texts), notation)
    if slips:
        warn(f"Spellings merged: {listed(slips, 4)} (--exact).")
    return columns


@dataclass
class _CodedBlock(Block):
    columns: Mapping[int, Coded]

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())).codes)

    def cells(self, columns: Array) -> Cells:
        parts = (self.columns[j] for j in columns.tolist())
        texts = [pa.array(p.texts, pa.large_string()).take(pa.array(p.codes, mask=p.codes < 0)) for p in parts]
        return side_by_side(texts, len(self))


def _numbers_among(source: Source, texts: Mapping[int, Coded], kinds: Array, given: Conventions) -> dict[int, Column]:
    """Return the columns that a container with types holds as text, although they are measurements."""
    likely = {j: column for j, column in texts.items() if not _are_codes(column) and _mostly(is_number, column.texts)}
    if not likely or source.sparse:
        return {}
    numeric = NumericColumns(source, np.array(list(likely), np.intp), given)
    values = numeric.read(_CodedBlock(likely))
    rejected = not_numbers(source, numeric, kinds, lambda i: values[:, i])
    notations = numeric.notations()
    return {
        j: Column(Kind.NUMERIC, values[:, i].view, (), notations[j]) for i, j in enumerate(likely) if not rejected[i]
    }


def _without_twins(column: Coded) -> Coded:
    """Merge the levels that differ only in spaces at their ends, since no file would keep them apart."""
    stripped = Counter(text.strip() for text in column.texts)
    if len(stripped) == len(column.texts):
        return column
    return column.renamed(lambda text: text.strip() if stripped[text.strip()] > 1 else text)


def _are_codes(column: Coded) -> bool:
    """Rule out, at little cost, the usual columns of a few words or a few digits."""
    few = len(column.texts) <= min(_MANY_NUMBERS, len(column.codes) / 2)
    return few and all(text.isalnum() for text in column.texts)


def _mostly(test: Callable[[str], bool], texts: Sequence[str]) -> bool:
    """Tell whether most of a sample of the distinct cells pass a test that needs digits."""
    sample = texts[:: max(1, len(texts) // 20)]
    if _DIGITS.isdisjoint("".join(sample)):
        return False
    sample = [text.strip() for text in sample if not is_missing(text)]
    return sum(map(test, sample)) > len(sample) / 2


def _dates(source: Source, j: int, column: Coded, given: Conventions, guess: bool) -> Column | None:
    name, reader = source.names[j], DateColumn(source, j, given)
    column = column.cleaned(given.missing) if source.in_memory else column
    try:
        days = reader.days(column.texts)
    except AmbiguousDateError as error:
        if not source.in_memory:
            raise
        warn(f"{error} Until then it is read as categories.")
        return None
    odd = not_dates(column.texts, days)
    example = column.texts[odd[0]][:40] if odd else None
    if guess and column.counts[odd].sum() > max(1, _ODD_SHARE * len(column.codes)):
        warn(f"{name} holds both dates and text such as {example!r}: read as categories{source.flag('date')}")
        return None
    if odd and np.isnan(days).all():
        if guess:
            return None
        raise no_dates_error(name, column.texts[odd[0]])
    if odd:
        warn(f"Text among dates is taken as missing: {example!r} in {name}.")
    days = reader.without_codes(days)
    return Column(Kind.DATE, partial(column.values, days), notation=reader.notation(days))


def _looks_like_text(column: Coded) -> bool:
    """Tell free text from categories: it has several words to a cell, and few cells repeat."""
    texts = column.texts
    if len(texts) < _TEXT_LEVELS or len(texts) < np.count_nonzero(column.codes >= 0) / 5:
        return False
    sample = texts[:: max(1, len(texts) // 200)]
    return sum(map(count_words, sample)) >= (_TEXT_WORDS - 0.5) * len(sample)
