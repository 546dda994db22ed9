"""The screening step, which puts the findings together."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from featwise.arrays import Array
from featwise.errors import InputError, listed
from featwise.evaluation.splits import time_folds
from featwise.evaluation.task import task_of
from featwise.operations.structure import columns_of
from featwise.screening import leaks
from featwise.screening.drift import find_drift
from featwise.screening.entities import Entity, find_entity, group_names
from featwise.screening.identifiers import identifiers
from featwise.screening.links import first_rows, groups_of, links_within
from featwise.screening.related import FLAG, Derived, derived_rows
from featwise.screening.result import GIVES_GROUPS, IDENTIFIERS, RESTATES_LABEL, Decision, Screening, with_stand_ins
from featwise.table import Labelled, Table

_SMALL_CLASS = 5
_NESTED_ENTITIES = 2


def screen(
    data: Labelled,
    keep: Collection[int] = (),
    aside: Mapping[int, str] | None = None,
    *,
    folds_given: bool = False,
    independent: bool = False,
) -> Screening:
    """Screen a table. The columns in ``keep`` stay whatever they hold, and those set ``aside`` never do.

    Entities and time are not looked for if the data has groups, or with ``folds_given`` by the user. If the rows are
    ``independent``, neither are copies. A continuous target is screened for identifiers and copies alone.
    """
    found = _Findings(data, keep, dict(aside or {}))
    has_classes = task_of(data).has_classes
    found.leave_out(_without_variation(data.table))
    found.leave_out(identifiers(data.table))
    if not independent:
        with_close_rows = found.find_derived_rows()
        if not folds_given and data.groups is None:
            if has_classes:
                found.find_entities()
            found.derived = found.derived if found.entities else with_close_rows
    if has_classes:
        found.find_leaks()
        if not independent and not folds_given:
            found.find_drift(act=data.groups is None)
    return found.result()


class _Findings:
    """What has been found so far. Rows and columns are positions in the whole table."""

    def __init__(self, data: Labelled, keep: Collection[int], aside: dict[int, str]) -> None:
        self.data, self.keep, self.reasons = data, keep, aside
        self.names = data.table.schema.names
        self.derived = Derived(np.arange(len(data)), np.ones(len(data), bool), np.ones(len(data), bool), [])
        self.links = [] if data.groups is None else [links_within(data.groups)]
        self.decisions: list[Decision] = []
        self.entities: list[Entity] = []
        self.suspects: dict[str, list[str]] = {}
        self.times: Array | None = None

    @property
    def columns(self) -> Array:
        return np.delete(np.arange(len(self.names)), list(self.reasons))

    def leave_out(self, reasons: Mapping[int, str]) -> list[str]:
        """Leave out what the user neither kept nor set aside, and return the names."""
        new = {j: reason for j, reason in reasons.items() if j not in self.keep and j not in self.reasons}
        self.reasons.update(new)
        if not len(self.columns):
            every = listed(f"{self.names[j]} ({reason})" for j, reason in sorted(self.reasons.items()))
            raise InputError(f"No column is left to learn from: {every}. To use one anyway, name it with keep.")
        return [self.names[j] for j in new]

    def find_derived_rows(self) -> Derived:
        """Take in the copies and made rows, and return the same with the rows that merely lie close."""
        self.derived, with_close_rows = derived_rows(_with_columns(self.data, self.columns))
        if self.derived.distinct.mean() < 0.9:  # An identifier may have been copied with its row.
            self.leave_out(identifiers(self.data.table.rows(self.derived.distinct)))
        return with_close_rows

    def find_entities(self) -> None:
        """Find the finest entity, and then any that holds several of those, as a family does its patients."""
        rows = np.flatnonzero(self.derived.distinct)
        while len(self.entities) < _NESTED_ENTITIES and (entity := find_entity(self.data, self.columns, rows)):
            links = [*self.links, links_within(entity.values)]
            if self.entities and np.bincount(groups_of(links, len(self.data))).max() > len(self.data) / 4:
                break
            self.links = links
            self.entities.append(entity)
            self.decisions.append(Decision.of("groups", [entity.name], entity.sentence, FLAG))
            if entity.column is not None and not entity.is_measurement and len(self.columns) > 1:
                if self.reasons.get(entity.column) in IDENTIFIERS:
                    del self.reasons[entity.column]
                self.leave_out({entity.column: GIVES_GROUPS})
            rows = self.unrelated_rows()

    def groups(self) -> Array:
        return groups_of([*self.links, links_within(self.derived.groups)], len(self.data))

    def unrelated_rows(self) -> Array:
        """Return one row of each group."""
        rows = np.random.default_rng(0).permutation(np.flatnonzero(self.derived.kept))
        return np.sort(rows[first_rows(self.groups()[rows], np.zeros(len(rows), np.intp))])

    def find_drift(self, *, act: bool) -> None:
        # A leak would score perfectly in any folds, and hide the drift.
        doubtful = self.data.table.schema.find(with_stand_ins(self.suspects))
        drift = find_drift(self.data, np.setdiff1d(self.columns, doubtful, assume_unique=True), self.unrelated_rows)
        if drift is None:
            return
        name, kept = self.names[drift.column], self.derived.kept
        found = f"Earlier rows predict later ones, by {name}, clearly worse than shuffled rows do"
        if not act or not _can_go_forwards(drift.times[kept], self.groups()[kept]):
            sentence = f"{found}. The folds follow the groups, so the score may not hold for later rows"
            self.decisions.append(Decision.of("time", [name], sentence, "--time"))
            return
        self.times = drift.times
        sentence = f"{found}, so rows are not shuffled, and advice is scored forwards in time"
        self.decisions.append(Decision.of("time", [name], sentence, FLAG))
        useless = (not drift.helps or name in self.suspects) and not drift.cohorts and len(self.columns) > 1
        if useless and self.leave_out({drift.column: "gives the time"}):
            self.suspects = {k: [o for o in others if o != name] for k, others in self.suspects.items() if k != name}
            self.decisions = [one for one in self.decisions if (one.kind, one.columns) != ("leak", [name])]

    @cached_property
    def staying(self) -> tuple[Array, Array | None, Labelled]:
        """The rows that stay, their sets of copies if they have any, and their data with all its groups."""
        rows = np.flatnonzero(self.derived.kept)
        copies = self.derived.groups[rows] if self.derived.decisions else None
        copies = None if copies is None or np.bincount(copies).max() == 1 else copies
        groups = self.groups() if self.links or copies is not None else None
        data = replace(self.data, groups=groups)
        return rows, copies, data if len(rows) == len(data) else data.rows(rows)

    def find_leaks(self) -> None:
        found = leaks.find_leaks(self.staying[2], self.columns, self.keep)
        self.leave_out(dict.fromkeys(found.restating, RESTATES_LABEL))
        self.suspects = found.suspects
        self.decisions += found.decisions

    def result(self) -> Screening:
        rows, copies, data = self.staying
        widest = self.entities[-1] if self.entities else None
        return Screening(
            _with_columns(data, self.columns),
            rows,
            self.columns,
            {self.names[j]: reason for j, reason in sorted(self.reasons.items())},
            [*self._identifiers(), *self.derived.decisions, *self.decisions],
            _notes(data),
            self.suspects,
            copies,
            None if widest is None else group_names(self.data.table, widest.column, widest.values)[rows],
            None if self.times is None else self.times[rows],
            self._if_independent(data, copies),
        )

    def _identifiers(self) -> list[Decision]:
        names = [self.names[j] for j, reason in sorted(self.reasons.items()) if reason in IDENTIFIERS]
        sentence = f"Identifiers say nothing about new rows, and are not learned from: {listed(names)}"
        return [Decision.of("identifier", names, sentence, "--keep")] if names else []

    def _if_independent(self, data: Labelled, copies: Array | None) -> Labelled | None:
        if not self.entities or self.entities[0].sure:
            return None
        keys = [j for j, reason in self.reasons.items() if reason == GIVES_GROUPS]
        return _with_columns(replace(data, groups=copies), np.union1d(self.columns, np.array(keys, np.intp)))


def _with_columns(data: Labelled, columns: Array) -> Labelled:
    return data.with_table(columns_of(data.table, columns))


def _can_go_forwards(times: Array, groups: Array) -> bool:
    """Tell whether most earlier rows are left to learn from once those of the tested groups are taken away."""
    train, test = time_folds(times, 5, 0)[-1]
    return bool(np.isin(groups[train], groups[test]).mean() < 0.6)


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


def _notes(data: Labelled) -> list[str]:
    counts = zip(data.classes, data.class_counts, strict=True) if task_of(data).has_classes else ()
    if small := [f"{label} ({n})" for label, n in counts if n < _SMALL_CLASS]:
        return [f"Some classes have too few rows to be in every fold, so little is known of them: {listed(small)}."]
    return []
