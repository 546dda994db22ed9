"""What screening found."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from featwise.arrays import Array
from featwise.screening.links import groups_of, links_within
from featwise.table import Labelled

IDENTIFIERS = ("identifier", "row number")
GIVES_GROUPS = "gives the groups"
RESTATES_LABEL = "restates the label"
"""Reasons for leaving a column out."""
_STRETCHES = 12


@dataclass(frozen=True)
class Decision:
    """One finding about ``columns``, as a sentence, with the ``flag`` that overrides it.

    ``kind`` is ``identifier``, ``copies``, ``made rows``, ``groups``, ``time`` or ``leak``.
    """

    kind: str
    columns: list[str]
    text: str
    flag: str

    @classmethod
    def of(cls, kind: str, columns: list[str], sentence: str, flag: str) -> "Decision":
        return cls(kind, columns, f"{sentence} ({flag}).", flag)


@dataclass(frozen=True, eq=False)
class Screening:
    """The ``rows`` and ``columns`` of a table that may be learned from, as ``data`` with its groups.

    Attributes
    ----------
    left_out : the other columns by name, each with its reason
    suspects : the columns that may leak the label, each with those that could stand in for it
    copies : a number for each row, the same for copies; ``None`` if there are none
    entities : the name of each row's patient or customer, if a column that holds them was found
    times : each row's time, if folds must go forwards
    if_independent : the table with that column and without its groups, if it may be a category after all
    """

    data: Labelled
    rows: Array
    columns: Array
    left_out: dict[str, str]
    decisions: list[Decision]
    notes: list[str]
    suspects: dict[str, list[str]]
    copies: Array | None
    entities: Array | None
    times: Array | None
    if_independent: Labelled | None

    @property
    def warnings(self) -> list[str]:
        """What bears on the score: every decision but those on identifiers, and the notes."""
        return [*(decision.text for decision in self.decisions if decision.kind != "identifier"), *self.notes]

    @property
    def doubtful(self) -> list[str]:
        """The suspects and their stand-ins."""
        return with_stand_ins(self.suspects)

    @property
    def entity_columns(self) -> list[str]:
        return [name for decision in self.decisions if decision.kind == "groups" for name in decision.columns]

    def without_suspects(self, data: Labelled) -> Labelled | None:
        """Return screened ``data`` without the doubtful columns, if there are both such columns and others."""
        schema = data.table.schema
        rest = np.delete(np.arange(schema.width), schema.find(self.doubtful))
        return data.with_table(data.table.take(rest)) if self.suspects and len(rest) else None

    def grouped(self) -> Labelled:
        """Return the data for work whose folds cannot go forwards: stretches of time are groups too."""
        if self.times is None:
            return self.data
        keys = stretches(self.times, _STRETCHES), self.data.groups
        groups = groups_of([links_within(key) for key in keys if key is not None], len(self.rows))
        return replace(self.data, groups=groups) if groups.max() >= 2 else self.data

    def summary(self) -> dict[str, Any]:
        classes = dict(zip(map(str, self.data.classes.tolist()), self.data.class_counts.tolist(), strict=True))
        return {"rows": len(self.data), "features": len(self.columns), "classes": classes, "left_out": self.left_out}


def with_stand_ins(suspects: Mapping[str, list[str]]) -> list[str]:
    return list(dict.fromkeys([*suspects, *(name for others in suspects.values() for name in others)]))


def stretches(times: Array, count: int) -> Array:
    """Number up to ``count`` stretches of time with about equally many rows."""
    return np.asarray(np.searchsorted(np.quantile(times, np.arange(1, count) / count, method="higher"), times, "right"))
