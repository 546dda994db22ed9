"""Rows that come from other rows: which of them stay, and which must share a fold."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from featwise.arrays import Array
from featwise.errors import listed
from featwise.evaluation.task import task_of
from featwise.screening.copies import Copies
from featwise.screening.geometry import SLAB_ROWS, Points, slab
from featwise.screening.interpolated import interpolated_rows, oversampled_classes
from featwise.screening.links import first_rows, groups_of, links_within
from featwise.screening.near_copies import near_copies
from featwise.screening.result import Decision
from featwise.table import Labelled, Table

FLAG = "--independent"
_OVERSAMPLED = 1.35
_LEAST_EXTRA_ROWS = 10


@dataclass(frozen=True, eq=False)
class Derived:
    """``groups`` numbers each row's set of copies, and ``kept`` marks the rows that stay.

    ``distinct`` marks those of them that do not repeat an earlier row's cells, all or nearly all.
    """

    groups: Array
    kept: Array
    distinct: Array
    decisions: list[Decision]


def derived_rows(data: Labelled) -> tuple[Derived, Derived]:
    """Find copies and interpolated rows. The second result also groups the rows that merely lie close.

    Those may be one patient's or sensor's rows, on which groups or a time have the say where they are known. So the
    first result has them only if they pad a class.
    """
    n = len(data)
    y = task_of(data).strata(data.y)
    copies = Copies(data.table, y)
    exact = copies.exact()
    groups = wider = groups_of([exact, copies.partial()], n)
    distinct = first_rows(groups, y)
    kept, decisions = np.ones(n, bool), []
    rows = np.flatnonzero(distinct & copies.first_of_equals())
    if _may_have_derived_rows(data.table, rows, y) and (points := Points.of(data.table, rows)) is not None:
        if (made := interpolated_rows(points, y[rows], np.bincount(y))).any():
            kept = ~np.isin(groups, groups[rows[made]])
            classes = listed(data.classes[np.unique(y[~kept])].tolist())
            sentence = f"{n - kept.sum():,} rows of {classes} lie between others, as SMOTE makes them, and are left out"
            decisions.append(Decision.of("made rows", [], sentence, FLAG))
        elif len(near := near_copies(points, y[rows])):
            wider = groups_of([links_within(groups), _agreeing(data, points, rows[near])], n)
    strict = _with_copies(Derived(groups, kept, distinct & kept, decisions), y, len(exact))
    if wider is groups:
        return strict, strict
    loose = _with_copies(Derived(wider, kept, distinct, decisions), y, len(exact))
    return strict if loose.kept.all() else loose, loose


def _may_have_derived_rows(table: Table, rows: Array, y: Array) -> bool:
    """Tell from a slab of a tall table whether it has close or made rows. Many of their lines leave the slab."""
    if len(rows) <= SLAB_ROWS or table.is_sparse:
        return True
    points = Points.of(table, part := slab(table, rows, y))
    if points is None:
        return False
    return bool(oversampled_classes(points, y[part], np.bincount(y), leniency=6) or len(near_copies(points, y[part])))


def _with_copies(found: Derived, y: Array, n_exact: int) -> Derived:
    """Add the decision on the copies among the rows that stay, and leave them out too if they pad a class."""
    groups, kept = found.groups, found.kept
    if not (count := int(kept.sum()) - len(pd.unique(groups[kept]))):
        return found
    several, one = ("duplicates", "duplicate") if count <= n_exact else ("duplicates or near copies", "near copy")
    counted = f"{count:,} rows are {several} of other rows" if count > 1 else f"One row is a {one} of another"
    outcome = "No row is scored by a fit that saw its copy"
    if _are_oversampled(y[kept], (first := first_rows(groups, y))[kept]):
        kept, outcome = kept & first, "They would distort the class shares, and are left out"
    decision = Decision.of("copies", [], f"{counted}. {outcome}", FLAG)
    return Derived(groups, kept, found.distinct & kept, [*found.decisions, decision])


def _agreeing(data: Labelled, points: Points, links: Array) -> Array:
    """Keep the links whose rows also agree in nearly all the columns that hold no measurements."""
    if points.share >= 0.8:
        return links
    others = np.delete(np.arange(data.table.schema.width), points.columns)[:200]
    one, other = (np.nan_to_num(data.table.values[np.ix_(side, others)], nan=np.inf) for side in links.T)
    return np.asarray(links[(one != other).sum(axis=1) <= max(1, len(others) // 20)])


def _are_oversampled(y: Array, first: Array) -> bool:
    """Tell whether some class has clearly more copies for each row than the largest class has."""
    counts, distinct = np.bincount(y), np.bincount(y, first)
    usual = distinct * counts[distinct.argmax()] / distinct.max()
    return bool((counts >= np.maximum(_OVERSAMPLED * usual, usual + _LEAST_EXTRA_ROWS)).any())
