"""Reading new rows as the training rows were read. Every file, frame and dict that a model sees comes this way."""

from dataclasses import replace

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.cells.categories import Coded
from featwise.cells.conventions import Conventions
from featwise.cells.dates import DateColumn, no_dates_error, not_dates
from featwise.cells.levels import Levels
from featwise.cells.numeric import NumericColumns
from featwise.cells.reading import Notation
from featwise.cells.source import Block, Source
from featwise.errors import InputError, listed, warn
from featwise.table.schema import Schema
from featwise.table.table import Table, without_infinity


class Converter:
    """Turns a source's blocks into tables of a ``schema``, whose columns stand at ``columns`` in the source.

    No column's kind is guessed again. Call ``finish`` after the last block, for the notes.
    """

    def __init__(self, source: Source, schema: Schema, columns: Array, given: Conventions) -> None:
        self._source, self._schema, self._columns = source, schema, columns
        reading, names = schema.reading, schema.names
        self._conventions = conventions = reading.added_to(given)
        self._numbers = np.delete(np.arange(schema.width), [*schema.categories, *schema.dates])
        self._numeric = NumericColumns(
            source, columns[self._numbers], conventions, self._known(), reading.whole_percent
        )
        self._levels = {
            j: Levels(names[j], levels, conventions, reading.of(names[j]))
            for j, levels in schema.categories.items()
            if j not in schema.text
        }
        self._dates = {j: DateColumn(source, columns[j], conventions, reading.of(names[j])) for j in schema.dates}
        self._not_dates: dict[str, str] = {}
        self.rows = 0

    def table(self, block: Block) -> Table:
        schema, source, columns = self._schema, self._source, self._columns
        numbers = self._read_numbers(block)
        values, categories = numbers, {}
        if len(self._numbers) < schema.width:
            values = np.empty((len(block), schema.width), order="F")
            values[:, self._numbers] = numbers if isinstance(numbers, np.ndarray) else numbers.toarray()
        for j in (stored := [j for j in schema.dates if source.stored_dates[columns[j]]]):
            days = self._dates[j].in_training_zone(block.numbers(columns[[j]])[:, 0], block.zones(columns[j]))
            values[:, j] = self._dates[j].without_codes(days)
        written = sorted({*schema.categories, *schema.dates}.difference(stored))
        for j, column in zip(written, block.coded(columns[written]), strict=True):
            if j in self._dates:
                values[:, j] = self._days(j, column.cleaned(self._conventions.missing))
                continue
            if j in self._levels:
                column = self._levels[j].read(column, in_memory=source.in_memory, typed=source.stored[columns[j]])
            else:  # Free text has no levels to match. It is tidied as in training: in a file, but not in memory.
                column = column if source.in_memory else column.cleaned(self._conventions.missing)
                column = column.renamed(str, schema.categories[j])
            values[:, j], categories[j] = column.floats(), tuple(column.texts)
        self.rows += len(block)
        return without_infinity(Table(values, replace(schema, categories=categories) if categories else schema))

    def finish(self) -> None:
        self._numeric.note(np.ones(len(self._numbers), bool))
        unseen = {self._schema.names[j]: levels.unseen for j, levels in self._levels.items() if levels.unseen}
        for what, found in ("Text among dates is taken as missing", self._not_dates), ("New categories", unseen):
            if found:
                warn(f"{what}: {listed((f'{text[:40]!r} in {name}' for name, text in found.items()), 4)}.")

    def _known(self) -> dict[int, Notation]:
        """Return training's notations by the source's positions: of the numbers wanted, and of others beside them."""
        source, notations, names = self._source, self._schema.reading.notations, self._schema.names
        if not notations:
            return {}
        known = {int(self._columns[j]): notations[names[j]] for j in self._numbers.tolist() if names[j] in notations}
        if (source.separator or source.in_memory) and not source.stored[self._columns[self._numbers]].all():
            beside = ((j, notations.get(source.names[j])) for j in np.flatnonzero(~source.stored).tolist())
            known = {j: notation for j, notation in beside if notation and notation.decimal} | known
        return known

    def _read_numbers(self, block: Block) -> Matrix:
        if not len(self._numbers):
            return np.empty((len(block), 0))
        numbers = self._numeric.read(block)
        for i in () if self.rows else np.flatnonzero(self._numeric.odd).tolist():
            if np.isnan(numbers[:, i]).all():
                name, cell = self._schema.names[self._numbers[i]], self._numeric.examples[i][:40]
                raise InputError(f"Column {name!r} should hold numbers, but holds {cell!r}. Correct or empty the cell.")
        return numbers

    def _days(self, j: int, column: Coded) -> Array:
        days, name = self._dates[j].days(column.texts), self._schema.names[j]
        if odd := not_dates(column.texts, days):
            if not self.rows and np.isnan(days).all():
                raise no_dates_error(name, column.texts[odd[0]])
            self._not_dates.setdefault(name, column.texts[odd[0]])
        return column.values(self._dates[j].without_codes(days))
