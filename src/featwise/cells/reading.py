"""What training learned about how its table was written. A model keeps it, to read new rows in the same way."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from featwise.cells.conventions import Conventions, DateOrder, Decimal

Span = tuple[float, float]

DATE_PATTERN = re.compile(r"([^%]|%%|%([YyBbmdHIMSfpaAz])(?!.*%\2)){0,200}")
"""A pattern that ``strptime`` takes: it has known parts, and none twice."""


@dataclass(frozen=True)
class Notation:
    """How one column was written. A default says that training showed nothing about it.

    Attributes
    ----------
    decimal : the decimal mark
    marks : those of the point and the comma that occurred in the column's numbers
    overruled : the user gave the decimal mark, against what the cells suggested
    literal : the codes for missing were ordinary numbers here, as in a column that was added to a file's frame
    percent : the numbers had percent signs
    span : the usual sizes of the numbers, by which 12 is told from 12%
    date_order : the order of day and month
    dotted : the dates were written with points
    zones : the offsets from UTC, in minutes, that the times had; the commonest first
    date_pattern : the ``strptime`` pattern that the file declared
    last_year : the latest year for which two digits stand
    gap_levels : the categories that pandas reads as missing, such as ``None``, and ``""`` if cells were missing too
    """

    decimal: Decimal | None = None
    marks: str = ""
    overruled: bool = False
    literal: bool = False
    percent: bool = False
    span: Span | None = None
    date_order: DateOrder | None = None
    dotted: bool = False
    zones: tuple[int, ...] = ()
    date_pattern: str | None = None
    last_year: int | None = None
    gap_levels: tuple[str, ...] = ()

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> "Notation":
        """Rebuild a notation, raising ``ValueError`` or ``TypeError`` if it is not one."""
        values: dict[str, Any] = {name: tuple(item) if isinstance(item, list) else item for name, item in saved.items()}
        found = cls(**values)
        low, high = found.span or (1, 1)
        checks = (
            found.decimal in (None, "point", "comma"),
            found.marks in ("", ".", ",", ".,"),
            0 < low <= high < 1e308,
            found.date_order in (None, "dmy", "mdy"),
            all(zone in range(-6000, 6000) for zone in found.zones),
            DATE_PATTERN.fullmatch(found.date_pattern or ""),
            found.last_year is None or found.last_year in range(10_100),
            all(isinstance(level, str) for level in found.gap_levels),
        )
        if not all(checks):
            raise ValueError("not a notation")
        return found


UNKNOWN = Notation()


@dataclass(frozen=True, eq=False)
class Reading:
    """The columns' ``notations`` by name, the user's codes for ``missing``, and whether letter case is ``exact``.

    ``whole_percent`` is what a cell of 100% counts as.
    """

    notations: Mapping[str, Notation] = field(default_factory=dict)
    missing: tuple[str, ...] = ()
    exact: bool = False
    whole_percent: int = 1

    def of(self, name: str) -> Notation:
        return self.notations.get(name, UNKNOWN)

    def added_to(self, given: Conventions) -> Conventions:
        """Return what the user says of new rows, together with what they said of the training rows."""
        return replace(given, missing=[*given.missing, *self.missing], exact=given.exact or self.exact)

    def to_json(self) -> dict[str, Any]:
        """Return plain values, with each distinct notation once and without its defaults."""
        columns = defaultdict(list)
        for name, notation in self.notations.items():
            columns[notation].append(name)
        notations = [
            {"columns": names, **{key: value for key, value in vars(notation).items() if value}}
            for notation, names in columns.items()
        ]
        return {**vars(self), "notations": notations}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> "Reading":
        """Rebuild a reading, raising ``LookupError``, ``ValueError`` or ``TypeError`` if it is not one."""
        notations: dict[str, Notation] = {}
        for entry in saved["notations"]:
            notation = Notation.from_json({key: value for key, value in entry.items() if key != "columns"})
            notations.update(dict.fromkeys(entry["columns"], notation))
        return cls(notations, tuple(map(str, saved["missing"])), bool(saved["exact"]), int(saved["whole_percent"]))


PLAIN = Reading()
"""The reading of a table that was never written as text."""
