"""Reading a source's numeric columns, all at once and block by block."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featwise.arrays import Array, Matrix
from featwise.cells.arrow import Cells, mask, possible_signs
from featwise.cells.conventions import Conventions
from featwise.cells.marks import COMMA, DecimalMarks
from featwise.cells.numbers import looks_like_code, number, parse_numbers, without_limits
from featwise.cells.percent import Percentages, usual_spans
from featwise.cells.reading import UNKNOWN, Notation, Span
from featwise.cells.source import Block, Source
from featwise.errors import InputError, listed, warn


class NumericColumns:
    """Reads ``columns`` as numbers, and keeps count of the cells that are not plain ones.

    ``known`` has training's notations by the source's positions, or is ``None`` during training. For each column,
    ``odd`` counts the words, ``codes`` tells of digits such as 007, and ``limits`` holds the values of cells such as
    ``<5``, which ``limited`` counts.
    """

    def __init__(
        self,
        source: Source,
        columns: Array,
        conventions: Conventions,
        known: Mapping[int, Notation] | None = None,
        whole_percent: int = 1,
    ) -> None:
        self.columns = columns
        self._source, self._missing, self._known = source, conventions.missing, known
        self._written = np.flatnonzero(~source.stored[columns])
        self._marks = DecimalMarks(source, columns[self._written], conventions.decimal, known or {})
        self._whole_percent = whole_percent
        self._percentages: dict[int, Percentages] = {}
        self._grouped: dict[int, Span | None] = {}
        self._literal = np.zeros(len(columns), bool)
        for i, j in enumerate(columns.tolist() if known else ()):
            notation = (known or {}).get(j, UNKNOWN)
            self._literal[i] = notation.literal
            if notation.percent:
                self._percentages[i] = Percentages(source.names[j], True, notation.span)
            elif (notation.decimal, notation.marks) == ("comma", ".") and source.stored[j]:
                self._grouped[i] = notation.span
        self.odd = np.zeros(len(columns), np.int64)
        self.examples: dict[int, str] = {}
        self.codes = np.zeros(len(columns), bool)
        self.limited = np.zeros(len(columns), np.int64)
        self.limits: dict[int, set[float]] = defaultdict(set)

    def read(self, block: Block) -> Matrix:
        signs: dict[int, Array] = {}
        if len(self._written) == len(self.columns):
            values = self._parse(block, signs)
        elif len(self._written):
            stored = self._source.stored[self.columns]
            numbers = block.numbers(self.columns[stored])
            values = np.empty((len(block), len(self.columns)))
            values[:, stored] = numbers if isinstance(numbers, np.ndarray) else numbers.toarray()
            values[:, self._written] = self._parse(block, signs)
        else:
            values = block.numbers(self.columns)
            if self._source.in_memory and (self._missing or self._percentages):  # They may be the user's own.
                values = values.copy()
        if gaps := [value for text in self._missing if (value := number(text)) is not None]:
            cells, places = (values, slice(None)) if isinstance(values, np.ndarray) else (values.data, values.indices)
            cells[np.isin(cells, np.array(gaps, cells.dtype)) & ~self._literal[places]] = np.nan
        if isinstance(values, np.ndarray):
            for i in sorted({*signs, *self._percentages}):
                self._rescale(i, values[:, i], signs.get(i, np.zeros(len(block), bool)))
            for i, span in self._grouped.items():
                _check_thousands(values[:, i], self._source.names[self.columns[i]], span)
        return values

    def notations(self) -> dict[int, Notation]:
        """Return how each column of text was written, by its position in the source."""
        shared = cache(Notation)  # A wide table has many columns, and few ways to write them.
        found = dict(zip(self._written.tolist(), (shared(*marks) for marks in self._marks.learned()), strict=True))
        for i, percentages in self._percentages.items():
            found[i] = replace(found[i], percent=True, span=percentages.span)
        return {int(self.columns[i]): notation for i, notation in found.items()}

    def note(self, among: Array) -> None:
        """Say which cells were not read as written, in the columns of the mask ``among``."""
        if found := [self.describe(i) for i in np.flatnonzero(among & (self.odd > 0)).tolist()]:
            warn(f"Text in columns of numbers is taken as missing: {listed(found, 4)}.")
        if self._known is not None:
            return
        if names := [self._source.names[self.columns[i]] for i in self._percentages if among[i]]:
            warn(f"Percentages are read as fractions in {listed(names, 4)}: 12% is 0.12.")
        if names := [self._source.names[j] for j in self.columns[among & (self.limited > 0)]]:
            warn(f"Cells such as <5 are read as their limit in {listed(names, 4)}{self._source.flag('categorical')}")

    def describe(self, i: int) -> str:
        more = f" and {self.odd[i] - 1:,} more" if self.odd[i] > 1 else ""
        return f"{self._source.names[self.columns[i]]} ({self.examples[i][:40]!r}{more})"

    def _parse(self, block: Block, signs: dict[int, Array]) -> Array:
        """Return the numbers in the columns of text, and put the mask of each one's percent signs into ``signs``."""
        places, width = self._written, len(self._written)
        if not width:
            return np.empty((len(block), 0))
        words = [code for code in self._missing if number(code) is None] if self._literal.any() else self._missing
        written = without_gaps(block.cells(self.columns[places]), words)
        cells, limited = without_limits(written)
        self._marks.settle(block, cells)
        commas = self._marks.marks == COMMA
        values, odd = np.empty((len(block), width)), np.empty((len(block), width), bool)
        if commas.all() or not commas.any():
            values, odd = (part.reshape(-1, width) for part in parse_numbers(cells, bool(commas[0])))
        else:
            for comma, alike in ((False, ~commas), (True, commas)):
                parsed = parse_numbers(_columns(cells, alike), comma)
                values[:, alike], odd[:, alike] = (part.reshape(len(block), -1) for part in parsed)
        if self._known is None and (whole := ~(values > np.floor(values)).any(axis=0) & ~self.codes[places]).any():
            self.codes[places[whole]] = looks_like_code(_columns(cells, whole)).reshape(len(block), -1).any(axis=0)
        for k in np.flatnonzero(odd.any(axis=0)).tolist():
            self.odd[places[k]] += odd[:, k].sum()
            self.examples.setdefault(places[k], written[int(odd[:, k].argmax()) * width + k].as_py())
        if limited is not None:
            limited = limited.reshape(-1, width) & ~np.isnan(values)
            for k in np.flatnonzero(limited.any(axis=0)).tolist():
                self.limited[places[k]] += limited[:, k].sum()
                self.limits[places[k]].update(values[limited[:, k], k].tolist())
        if possible_signs(cells, "%％"):
            signed = mask(pc.match_substring_regex(cells, "[%％]")).reshape(-1, width) & ~np.isnan(values)
            signs.update({int(places[k]): signed[:, k] for k in np.flatnonzero(signed.any(axis=0)).tolist()})
        return values

    def _rescale(self, i: int, values: Array, signs: Array) -> None:
        if self._whole_percent != 1:
            values[signs] = np.round(values[signs] * self._whole_percent, 12)
            return
        if i not in self._percentages:
            j = int(self.columns[i])
            span = usual_spans(values[signs, None])[0] if self._known is None else self._known.get(j, UNKNOWN).span
            self._percentages[i] = Percentages(self._source.names[j], self._known is None, span)
        self._percentages[i].rescale(values, signs)


def without_gaps(cells: Cells, missing: Collection[str]) -> Cells:
    """Empty the cells that the user calls missing."""
    if not missing:
        return cells
    return pc.if_else(pc.is_in(pc.utf8_trim_whitespace(cells), pa.array(list(missing))), None, cells)


def _check_thousands(values: Array, name: str, span: Span | None) -> None:
    """Refuse what pandas makes by default of whole numbers that were written as 2.750 or 3.000."""
    values = values[np.abs(values) >= 1]
    too_small = span is not None and (np.abs(values) < min(span[0] / 8, span[1] / 500)).all()
    odd = values if too_small else values[values != np.round(values)]
    if len(odd) and (np.abs(values) < 1000).all() and np.allclose(odd, odd.round(3), 1e-7, 0):
        cell = odd[0]
        raise InputError(
            f"Column {name!r} holds {cell:g}, but in training {cell:.3f} meant {1000 * cell:.0f}. "
            "Load the file with thousands='.' and decimal=',' in pandas, or load the column as text."
        )


def _columns(cells: Cells, wanted: Array) -> Cells:
    return cells if wanted.all() else cells.filter(np.tile(wanted, len(cells) // len(wanted)))
