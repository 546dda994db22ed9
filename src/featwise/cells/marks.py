"""Deciding whether a column's decimal mark is the point or the comma."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featwise.arrays import Array
from featwise.cells.arrow import Cells, mask, possible_signs
from featwise.cells.conventions import Decimal
from featwise.cells.numbers import number, parse_numbers, without_limits
from featwise.cells.reading import UNKNOWN, Notation
from featwise.cells.source import Block, Source
from featwise.errors import InputError, listed, warn

POINT, COMMA = 1, -1
_CODES = {"point": POINT, "comma": COMMA, None: 0}
_WITNESSES = 200
# Numbers in which the first mark can only be the decimal one, or the second can only part thousands.
_DECIMAL_MARK = r"{0}(\d\d?|\d{{4,}})([^\d,.]|$)|(^|[^\d,.])0?{0}\d|\d{{4}}{0}|[\d ] \d{{3}}{0}|{1}\d{{3}}[.,]"


class DecimalMarks:
    """The decimal marks of a source's ``columns``. One is 0 until a block settles it, and then stays.

    A column's own cells come first. Where they all look like 1.234, training's mark holds, unless the other columns
    show that this table is written in another way. ``known`` has training's notations, by the source's positions.
    """

    def __init__(self, source: Source, columns: Array, given: Decimal | None, known: Mapping[int, Notation]) -> None:
        self._source, self._columns, self._given, self._known = source, columns, _CODES[given], known
        self.marks = np.zeros(len(columns), np.int8)
        self._has = {mark: np.zeros(len(columns), bool) for mark in ".,"}
        self._overruled = np.zeros(len(columns), bool)

    def learned(self) -> list[tuple[Decimal | None, str, bool]]:
        """Return each column's decimal mark, the marks that it held, and whether its cells were overruled."""
        names: dict[int, Decimal | None] = {POINT: "point", COMMA: "comma", 0: None}
        marks = np.where(self.marks, self.marks, self._given).tolist()
        held = ("." * a + "," * b for a, b in zip(self._has["."].tolist(), self._has[","].tolist(), strict=True))
        return list(zip(map(names.get, marks), held, self._overruled.tolist(), strict=True))

    def settle(self, block: Block, cells: Cells) -> None:
        """Settle what a block can, given its ``cells`` in all the columns."""
        unsettled = self.marks == 0
        if not unsettled.any() or not (signs := possible_signs(cells, ".,")):
            return
        notations = [self._known.get(j, UNKNOWN) for j in self._columns.tolist()]
        remembered = np.array([_CODES[notation.decimal] for notation in notations])
        if self._source.separator == "," and signs == {"."} and COMMA not in (self._given, *set(remembered.tolist())):
            self._has["."] |= _counts(pc.match_substring(cells, "."), len(unsettled)) > 0
            self.marks[unsettled] = POINT
            return
        cells = _numbers_only(cells)
        shown, has = _evidence(cells, len(unsettled))
        self._has = {mark: self._has[mark] | has[mark] for mark in has}
        if self._given:
            self.marks[:], self._overruled = self._given, shown == -self._given
            return
        shown = np.where([notation.overruled for notation in notations], remembered, shown)
        common, changed = self._of_the_table(block, shown, remembered)
        decided = np.where(shown, shown, np.where((remembered == 0) | (changed and common != 0), common, remembered))
        marked = unsettled & (has["."] | has[","])
        unsure = marked & (shown == 0) & (common == 0)
        unsure[unsure] = [not self._is_familiar(notations[k], has, k) for k in np.flatnonzero(unsure).tolist()]
        decided[marked & (decided == 0)] = POINT
        # Memory alone settles only the columns that need it now, as a later block may show another mark.
        self.marks = np.where(marked | (unsettled & (common != 0)), decided, self.marks).astype(np.int8)
        self._doubt(cells, unsure & has[","], unsure & has["."])
        if (news := marked & (self.marks == COMMA) & (remembered != COMMA)).any():
            names = listed((self._source.names[j] for j in self._columns[news]), 4)
            warn(f"Reading decimal commas in {names}{self._source.flag('decimal')}")

    def _of_the_table(self, block: Block, shown: Array, remembered: Array) -> tuple[int, bool]:
        """Return the mark on which all columns that show one agree, or 0, and whether any differs from training's."""
        others = np.setdiff1d(np.array(list(self._known), np.intp), self._columns)[:_WITNESSES]
        if len(others) and not shown.all():
            shown = np.r_[shown, _evidence(_numbers_only(without_limits(block.cells(others))[0]), len(others))[0]]
            remembered = np.r_[remembered, [_CODES[self._known[j].decimal] for j in others.tolist()]]
        found = set(shown.tolist()) - {0}
        return found.pop() if len(found) == 1 else 0, bool(((shown != 0) & (shown != remembered)).any())

    def _is_familiar(self, notation: Notation, has: Mapping[str, Array], k: int) -> bool:
        """Tell whether training leaves no doubt: it saw these marks, or its own is the usual one for this separator."""
        usual = "comma" if self._source.separator == ";" else "point"
        return notation.decimal == usual or all(mark in notation.marks for mark in has if has[mark][k])

    def _doubt(self, cells: Cells, commas: Array, points: Array) -> None:
        """Speak of numbers such as 1,234, when nothing tells what the mark means."""
        source = self._source
        doubtful = commas if commas.any() else points & ((source.separator == ";") | (self.marks == COMMA))
        if not doubtful.any():
            return
        k = int(doubtful.argmax())
        cell = next(text for text in cells[k :: len(commas)].to_pylist() if text and set(text) & set(",."))
        where, comma = f"{cell!r} in column {source.names[self._columns[k]]!r}", self.marks[k] == COMMA
        if commas.any() and not comma and source.separator != "," and not source.in_memory:
            raise InputError(
                f"{where} could be {number(cell):g} or {number(cell, True):g}. "
                "Give --decimal point or --decimal comma to say which mark is the decimal one."
            )
        warn(f"Reading {where} as {number(cell, comma):g}{source.flag('decimal')}")


def _numbers_only(cells: Cells) -> Cells:
    return pc.if_else(pa.array(~np.isnan(parse_numbers(cells)[0])), cells, None)


def _evidence(cells: Cells, width: int) -> tuple[Array, dict[str, Array]]:
    """Return the mark that most of each column's telling cells show, or 0, and the columns that hold each mark."""
    points = _counts(pc.match_substring_regex(cells, _DECIMAL_MARK.format(r"\.", ",")), width)
    commas = _counts(pc.match_substring_regex(cells, _DECIMAL_MARK.format(",", r"\.")), width)
    return np.sign(points - commas), {mark: _counts(pc.match_substring(cells, mark), width) > 0 for mark in ".,"}


def _counts(flags: Cells, width: int) -> Array:
    return np.asarray(mask(flags).reshape(-1, width).sum(axis=0))
