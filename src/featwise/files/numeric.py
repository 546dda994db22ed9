"""Reading the numeric columns of a file, all at once and block by block."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featwise.arrays import Array, Matrix
from featwise.errors import InputError, listed, warn
from featwise.files.numbers import looks_like_code, number, parse_numbers
from featwise.files.options import Dialect
from featwise.files.source import Block, Cells, Source, mask

# Numbers in which the first mark can only be the decimal one, or the second can only part thousands.
_DECIMAL_MARK = r"{0}(\d\d?|\d{{4,}})([^\d,.]|$)|(^|[^\d,.])0?{0}\d|\d{{4}}{0}|[\d ] \d{{3}}{0}|{1}\d{{3}}[.,]"


class NumericColumns:
    """Reads ``columns`` as numbers, and keeps count of the cells that are not."""

    def __init__(self, source: Source, columns: Array, dialect: Dialect) -> None:
        self.columns = columns
        self._source, self._dialect = source, dialect
        self._written = ~source.stored[columns]
        self._comma: Array | None = None
        self._gaps = [value for text in dialect.missing if (value := number(text)) is not None]
        self.odd = np.zeros(len(columns), np.int64)
        self.codes = np.zeros(len(columns), bool)
        self.examples: dict[int, str] = {}

    def read(self, block: Block) -> Matrix:
        if self._written.all():
            values = self._parse(block)
        elif self._written.any():
            stored = block.numbers(self.columns[~self._written])
            values = np.empty((len(block), len(self.columns)))
            values[:, ~self._written] = stored if isinstance(stored, np.ndarray) else stored.toarray()
            values[:, self._written] = self._parse(block)
        else:
            values = block.numbers(self.columns)
        if self._gaps:
            cells = values if isinstance(values, np.ndarray) else values.data
            cells[np.isin(cells, np.array(self._gaps, cells.dtype))] = np.nan
        return values

    def note_odd_cells(self, among: Array) -> None:
        """Say which cells were read as missing in the columns of the mask ``among``."""
        if found := [self.describe(i) for i in np.flatnonzero(among & (self.odd > 0)).tolist()]:
            warn(f"Text in columns of numbers is taken as missing: {listed(found, 4)}.")

    def describe(self, i: int) -> str:
        more = f" and {self.odd[i] - 1:,} more" if self.odd[i] > 1 else ""
        return f"{self._source.names[self.columns[i]]} ({self.examples[i][:40]!r}{more})"

    def _parse(self, block: Block) -> Array:
        places = np.flatnonzero(self._written)
        if not len(places):
            return np.empty((len(block), 0))
        if self._comma is None:
            self._comma = self._decimal_commas(block, self.columns[places])
        if not self._comma.any() or self._comma.all():
            return self._parse_alike(block, places, bool(self._comma[0]))
        values = np.empty((len(block), len(places)))
        for comma in (False, True):
            values[:, self._comma == comma] = self._parse_alike(block, places[self._comma == comma], comma)
        return values

    def _parse_alike(self, block: Block, places: Array, comma: bool) -> Array:
        cells = without_gaps(block.cells(self.columns[places]), self._dialect)
        values, odd = (part.reshape(-1, len(places)) for part in parse_numbers(cells, comma))
        if (whole := ~(values > np.floor(values)).any(axis=0) & ~self.codes[places]).any():
            digits = cells if whole.all() else block.cells(self.columns[places[whole]])
            self.codes[places[whole]] = looks_like_code(digits).reshape(len(block), -1).any(axis=0)
        if odd.any():
            self.odd[places] += odd.sum(axis=0)
            for k in np.flatnonzero(odd.any(axis=0)).tolist():
                self.examples.setdefault(places[k], cells[int(odd[:, k].argmax()) * len(places) + k].as_py())
        return values

    def _decimal_commas(self, block: Block, columns: Array) -> Array:
        """Return a mask of the columns whose decimal mark is the comma, by their own cells or else the others'."""
        if self._dialect.decimal:
            return np.full(len(columns), self._dialect.decimal == "comma")
        cells = block.cells(columns)

        def count(flags: Cells) -> Array:
            return np.asarray(mask(flags).reshape(-1, len(columns)).sum(axis=0))

        def names(which: Array) -> str:
            return listed((self._source.names[j] for j in columns[which]), 4)

        if (percent := count(pc.ends_with(cells, "%")) > 0).any():
            warn(f"Percent signs are dropped in {names(percent)}: 12% is read as 12.")
        if self._source.separator == "," and not pc.any(pc.match_substring(cells, ",")).as_py():
            return np.zeros(len(columns), bool)
        cells = pc.if_else(pa.array(~np.isnan(parse_numbers(cells)[0])), cells, None)
        has_comma, has_point = (count(pc.match_substring(cells, mark)) > 0 for mark in ",.")
        points = count(pc.match_substring_regex(cells, _DECIMAL_MARK.format(r"\.", ",")))
        commas = count(pc.match_substring_regex(cells, _DECIMAL_MARK.format(",", r"\.")))
        comma, point = commas > points, points > commas
        doubtful = ~comma & ~point
        if comma.any() and not point.any():
            comma |= doubtful
        elif comma.any() or not point.any():
            self._doubt(cells, columns, doubtful & has_comma, doubtful & has_point)
        if comma.any():
            warn(f"Reading decimal commas in {names(comma & (has_comma | has_point))} (--decimal).")
        return np.asarray(comma)

    def _doubt(self, cells: Cells, columns: Array, commas: Array, points: Array) -> None:
        """Speak of numbers such as 1,234, when nothing else in the file tells what the mark means."""
        separator = self._source.separator
        doubtful = commas if commas.any() or separator != ";" else points
        if not doubtful.any():
            return
        k = int(doubtful.argmax())
        cell = next(text for text in cells[k :: len(columns)].to_pylist() if text and set(text) & set(",."))
        where = f"{cell!r} in column {self._source.names[columns[k]]!r}"
        if commas.any() and separator != ",":
            raise InputError(
                f"{where} could be {number(cell):g} or {number(cell, True):g}. "
                "Give --decimal point or --decimal comma to say which mark is the decimal one."
            )
        warn(f"Reading {where} as {number(cell):g} (--decimal).")


def without_gaps(cells: Cells, dialect: Dialect) -> Cells:
    """Empty the cells that the user calls missing."""
    if not dialect.missing:
        return cells
    return pc.if_else(pc.is_in(pc.utf8_trim_whitespace(cells), pa.array(list(dialect.missing))), None, cells)
