"""Finding the category of training that a new cell stands for."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from featwise.cells.categories import Coded
from featwise.cells.conventions import Conventions
from featwise.cells.reading import Notation
from featwise.cells.spelling import NO_CATEGORY, Matcher, clean
from featwise.cells.values import Value, by_value, value_of
from featwise.errors import InputError, listed, warn

_GAPS_TO_PANDAS = frozenset({"NA", "N/A", "n/a", "None", "NULL", "null", "NaN", "nan", "-NaN", "-nan", "<NA>", "#NA"})


def gap_levels(column: Coded) -> tuple[str, ...]:
    """Return the levels that pandas reads as missing. If there are any, ``""`` stands for the cells that are."""
    found = tuple(text for text in column.texts if text in _GAPS_TO_PANDAS)
    return (*found, "") if found and (column.codes < 0).any() else found


class Levels:
    """Matches a column's cells to the ``known`` levels: as written, or else by their spelling or their value.

    ``unseen`` is the first cell that matched none.
    """

    def __init__(self, name: str, known: Sequence[str], conventions: Conventions, notation: Notation) -> None:
        self._name, self._known, self._conventions, self._gap_levels = name, known, conventions, notation.gap_levels
        self._set = set(known)
        self.unseen: str | None = None

    def read(self, column: Coded, *, in_memory: bool, typed: bool) -> Coded:
        """Return the column with the known levels first. A ``typed`` one held numbers, whose spelling is lost."""
        if typed:
            self._check_distinct(column.texts)
        found = column.renamed(self._find, self._known)
        if len(found.texts) > len(self._known) and self.unseen is None:
            new = np.flatnonzero(found.counts[len(self._known) :])
            self.unseen = found.texts[len(self._known) + new[0]] if len(new) else None
        if not self._gap_levels or not (gaps := found.codes < 0).any():
            return found
        if len(self._gap_levels) == 1 and self._gap_levels[0] in self._set:  # Training had no other kind of gap.
            return Coded(np.where(gaps, self._known.index(self._gap_levels[0]), found.codes), found.texts)
        if in_memory and self._set.isdisjoint(set(self._gap_levels).intersection(column.texts)):
            warn(
                f"Training had the category {self._gap_levels[0]!r} in {self._name}, which pandas reads as missing. "
                "Give pandas keep_default_na=False to tell the two apart."
            )
        return found

    def _find(self, cell: str) -> str | None:
        if cell in self._set:
            return cell
        text = clean(cell)
        if text in self._conventions.missing:
            return None
        if (level := self._matcher.exactly(cell)) is not None or text in NO_CATEGORY:
            return level
        if not self._conventions.exact and (level := self._matcher.loosely(text)) is not None:
            return level
        value = value_of(text) if self._values or self._conventions.missing else None
        if value is not None and len(equal := self._values.get(value, [])) == 1:
            return equal[0]
        is_code = value is not None and value in map(value_of, self._conventions.missing)
        return None if is_code or text in _GAPS_TO_PANDAS else text

    def _check_distinct(self, texts: Sequence[str]) -> None:
        if len(self._values) == len(self._known):
            return
        for text in texts:
            if (value := value_of(text)) is not None and len(equal := self._values.get(value, ())) > 1:
                raise InputError(
                    f"Column {self._name!r} holds {text}, which could be any of the categories "
                    f"{listed(map(repr, equal))}. Load the column as text, as with dtype=str in pandas."
                )

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self._known, genotypes=True)

    @cached_property
    def _values(self) -> dict[Value, list[str]]:
        return by_value(self._known)
