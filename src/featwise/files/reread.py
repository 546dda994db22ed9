"""Reading a new file by a model's schema, a batch at a time. No column's kind is guessed again."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from featwise.arrays import Array
from featwise.errors import InputError, listed, warn
from featwise.files.categories import Coded, CodedColumns
from featwise.files.columns import find_columns
from featwise.files.dates import DateColumn
from featwise.files.formats import open_source
from featwise.files.numbers import is_missing, number
from featwise.files.numeric import NumericColumns
from featwise.files.options import Dialect
from featwise.files.placing import Origin, arrangements, place
from featwise.files.source import NO_ROWS, Block, Expected, Source, as_written
from featwise.files.spelling import NO_CATEGORY, Matcher, clean
from featwise.table import Schema, Table


def reread(
    path: str | os.PathLike[str], schema: Schema, used: Array, dialect: Dialect, origin: Origin, carry: Sequence[str]
) -> Iterator[tuple[Table, Any]]:
    """Yield every row in order: a table of the schema's ``used`` columns, and a frame of the ``carry`` columns."""
    wanted = schema.take(used)
    dialect = replace(dialect, missing=[*dialect.missing, *origin.missing], exact=dialect.exact or origin.exact)
    levels = {level for j, known in schema.categories.items() if j not in schema.text for level in known}
    expected = Expected(wanted.names, arrangements(schema, origin), levels, every_row=True)
    with open_source(path, dialect, expected) as source:
        columns = place(source, schema, wanted.names, origin)
        carried = find_columns(carry, source.names)
        converter = _Converter(source, wanted, columns, dialect)
        for block in source.batches(np.union1d(columns, carried)):
            yield converter.table(block), as_written(block, carried, source.names)
        converter.finish()


class _Converter:
    def __init__(self, source: Source, schema: Schema, columns: Array, dialect: Dialect) -> None:
        self._schema, self._columns, self._dialect = schema, columns, dialect
        self._others = np.array(sorted({*schema.categories, *schema.dates}), np.intp)
        self._numbers = np.delete(np.arange(schema.width), self._others)
        self._numeric = NumericColumns(source, columns[self._numbers], dialect)
        self._levels = {j: _Levels(known, dialect, j in schema.text) for j, known in schema.categories.items()}
        self._dates = {
            j: DateColumn(schema.names[j], dialect.date_order, source.date_formats.get(columns[j]))
            for j in schema.dates
        }
        self._not_dates: dict[str, str] = {}
        self._rows = 0

    def table(self, block: Block) -> Table:
        numbers = self._numeric.read(block)
        first = not self._rows
        self._rows += len(block)
        for i in np.flatnonzero(self._numeric.odd).tolist() if first else ():
            if np.isnan(numbers[:, i]).all():
                name, cell = self._schema.names[self._numbers[i]], self._numeric.examples[i][:40]
                raise InputError(f"Column {name!r} should hold numbers, but holds {cell!r}. Correct or empty the cell.")
        if not len(self._others):
            return Table(numbers, self._schema)
        values = np.empty((len(block), self._schema.width), order="F")
        values[:, self._numbers] = numbers if isinstance(numbers, np.ndarray) else numbers.toarray()
        categories = {}
        texts = CodedColumns(len(self._others)).add(block.cells(self._columns[self._others]))
        for j, column in zip(self._others.tolist(), texts, strict=True):
            if j in self._dates:
                values[:, j] = self._days(j, column.cleaned(self._dialect.missing), first)
            else:
                column = column.renamed(self._levels[j].find)
                values[:, j], categories[j] = column.floats(), tuple(column.texts)
        return Table(values, replace(self._schema, categories=categories))

    def _days(self, j: int, column: Coded, first: bool) -> Array:
        days, name = self._dates[j].days(column.texts), self._schema.names[j]
        if odd := [
            text for text, day in zip(column.texts, days, strict=True) if np.isnan(day) and not is_missing(text)
        ]:
            if first and np.isnan(days).all():
                raise InputError(f"Column {name!r} should hold dates, but holds {odd[0][:40]!r}. Write 2024-12-31.")
            self._not_dates.setdefault(name, odd[0])
        return column.values(days)

    def finish(self) -> None:
        if not self._rows:
            raise InputError(NO_ROWS)
        self._numeric.note_odd_cells(np.ones(len(self._numbers), bool))
        unseen = {self._schema.names[j]: levels.unseen for j, levels in self._levels.items() if levels.unseen}
        for what, found in ("Text among dates is taken as missing", self._not_dates), ("New categories", unseen):
            if found:
                warn(f"{what}: {listed((f'{text[:40]!r} in {name}' for name, text in found.items()), 4)}.")


class _Levels:
    """Finds the level of training that a cell stands for."""

    def __init__(self, known: Sequence[str], dialect: Dialect, free_text: bool) -> None:
        self._matcher = Matcher(known, genotypes=True)
        self._missing, self._loose, self._free_text = dialect.missing, not dialect.exact and not free_text, free_text
        # A spreadsheet turns 007 into 7, and pandas turns 7 into 7.0 in a column with gaps.
        self._by_value: dict[float, str | None] = {}
        for level in known if self._loose else ():
            if len(level) <= 15 and (value := number(level)) is not None:
                self._by_value[value] = None if value in self._by_value else level
        self.unseen: str | None = None

    def find(self, cell: str) -> str | None:
        text = clean(cell)
        if text in self._missing:
            return None
        level = self._matcher.exactly(cell)
        if level is not None or text in NO_CATEGORY:
            return level
        if self._loose:
            level = self._matcher.loosely(text)
            if level is None and self._by_value and (value := number(text)) is not None:
                level = self._by_value.get(value)
        if level is None and not self._free_text:
            self.unseen = self.unseen or text
        return text if level is None else level
