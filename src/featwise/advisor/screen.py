"""Columns that must not be learned from, and columns that look too good."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from featwise.advisor import leaks
from featwise.arrays import Array
from featwise.errors import InputError, listed
from featwise.table import Labelled, Table

_MIN_ROWS = 20
_SMALL_CLASS = 5
_ID_NAME = re.compile(r"(?i:(^|[^a-z])(id|idx|index|key|uuid|unnamed: 0)$|[^a-z](number|no\.?|nr)$)|[a-z](Id|ID)$")


@dataclass(frozen=True, eq=False)
class Screening:
    """A table without the columns that are ``left_out``, by name with the reason.

    ``columns`` are the positions of the rest. ``suspects`` maps each that nearly decides the label alone to the
    columns that could stand in for it.
    """

    data: Labelled
    columns: Array
    left_out: dict[str, str]
    suspects: dict[str, list[str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def summary(self) -> dict[str, Any]:
        classes = dict(zip(map(str, self.data.classes.tolist()), self.data.class_counts.tolist(), strict=True))
        return {"rows": len(self.data), "features": len(self.columns), "classes": classes, "left_out": self.left_out}


def screen(data: Labelled, keep: Collection[int] = (), aside: dict[int, str] | None = None) -> Screening:
    """Leave out the columns set ``aside`` and, unless in ``keep``, empty and constant ones, identifiers and leaks."""
    schema, aside = data.table.schema, aside or {}
    found = {**identifiers(data), **_without_variation(data.table)}
    reasons = {**{j: reason for j, reason in found.items() if j not in keep}, **aside}
    rest = np.setdiff1d(np.arange(schema.width), list(reasons))
    if not len(rest):
        every = listed(f"{schema.names[j]} ({reason})" for j, reason in reasons.items())
        raise InputError(f"No column is left to learn from: {every}. To use one anyway, name it with keep.")
    deciding = leaks.deciding_columns(data, rest)
    restating = [j for j in deciding if j not in keep and leaks.restates_label(data, j)]
    if len(restating) < len(rest):
        reasons.update(dict.fromkeys(restating, "restates the label"))
    columns = np.setdiff1d(rest, list(reasons))
    suspects = {
        schema.names[j]: [schema.names[other] for other in leaks.stand_ins(data, j, columns)]
        for j in deciding
        if j not in reasons
    }
    kept = data if len(columns) == schema.width else data.with_table(data.table.take(columns))
    left_out = {schema.names[j]: reasons[j] for j in sorted(reasons)}
    return Screening(kept, columns, left_out, suspects, _notes(data, left_out))


def identifiers(data: Labelled) -> dict[int, str]:
    """Return the positions of the columns that name or number the rows, each with its reason."""
    table, found = data.table, {}
    if table.is_sparse or len(table) < _MIN_ROWS:
        return {}
    schema, head = table.schema, table.values[:: max(1, len(table) // 50)]
    whole = ((head == np.round(head)) | np.isnan(head)).all(axis=0) & (np.fmax.reduce(table.values) >= _MIN_ROWS - 1)
    for j in np.flatnonzero(whole).tolist():
        cells = table.values[:, j]
        cells = cells[~np.isnan(cells)]
        if j in schema.text or j in schema.dates or len(cells) < _MIN_ROWS:
            continue
        named = bool(_ID_NAME.search(schema.names[j]))
        if schema.nominal[j] or named or j == 0 or np.ptp(cells) < 1.05 * len(cells):
            reason = _identifies(cells, bool(schema.nominal[j]), named, first=j == 0)
            found.update({j: reason} if reason else {})
    return found


def _identifies(cells: Array, nominal: bool, named: bool, first: bool) -> str | None:
    distinct = len(np.unique(cells)) / len(cells)
    if (named and distinct >= 0.45) or (nominal and distinct >= 0.9):
        return "identifier"
    if nominal or (cells != np.round(cells)).any():
        return None
    rising = (np.diff(cells) > 0).mean()
    # Shuffled, the numbers from 1 to n may be a ranking; only the first column is then taken for the row's number.
    if distinct == 1 and np.ptp(cells) < 1.05 * len(cells) and (first or not 0.1 < rising < 0.9):
        return "row number"
    return "identifier" if first and distinct >= 0.9 and 0.75 <= rising < 1 else None


def _without_variation(table: Table) -> dict[int, str]:
    if table.is_sparse:  # Listing its many empty columns would help nobody, and they cost nothing.
        return {}
    low, high = np.fmin.reduce(table.values), np.fmax.reduce(table.values)
    flat = np.flatnonzero(low == high)
    # A tick or nothing is two values.
    constant = flat[~np.isnan(table.values[:, flat]).any(axis=0)]
    return {
        **dict.fromkeys(constant.tolist(), "constant"),
        **dict.fromkeys(np.flatnonzero(np.isnan(low)).tolist(), "empty"),
    }


def _notes(data: Labelled, left_out: dict[str, str]) -> list[str]:
    notes = []
    if restating := [name for name, reason in left_out.items() if reason == "restates the label"]:
        notes.append(
            f"Left out as a possible leak, since it restates the label: {listed(restating)}. Use keep to override."
        )
    small = [f"{label} ({n})" for label, n in zip(data.classes, data.class_counts, strict=True) if n < _SMALL_CLASS]
    if small:
        notes.append(
            f"Some classes have too few rows to be in every fold, so little is known of them: {listed(small)}."
        )
    return notes
