"""Correlation-based feature selection."""

from dataclasses import KW_ONLY
from typing import NamedTuple

import numpy as np

from featwise.arrays import Array
from featwise.methods.base import check_number, estimator
from featwise.methods.select.coded import Coded
from featwise.methods.select.greedy import add_survivors
from featwise.methods.select.search.best_first import Children, expand_best_first
from featwise.methods.select.stepwise import SubsetFilter, descending, rounded
from featwise.methods.selector import Request
from featwise.operations.base import mask_of
from featwise.table import Labelled

_LEAST_GAIN = 1e-5
_UNRELATED = 1e-6


@estimator
class CFS(SubsetFilter):
    """Choose columns that relate to the target and not to each other (Hall 1998).

    A best-first forward search maximises the merit Σ SU(i, Y) / √(k + 2 Σ SU(i, j)) of k columns, where SU is
    symmetrical uncertainty. As in Weka, an SU below 1e-6 between two columns counts as 1.

    Parameters
    ----------
    locally_predictive : bool
        Then add, best first, each column that relates to no chosen one more than it does to the target.
    patience : int
        The search ends after this many expansions in a row that find no better subset.
    missing : "spread", "separate" or "drop"
        As in :class:`InfoGain`.

    The other parameters are those of :class:`SubsetFilter`.

    Attributes
    ----------
    merit_ : the merit of the subset that the search found, before any locally predictive columns

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from featwise import CFS
    >>> CFS().fit(*load_iris(return_X_y=True, as_frame=True)).get_feature_names_out().tolist()
    ['petal length (cm)', 'petal width (cm)']
    """

    _: KW_ONLY
    locally_predictive: bool = True
    patience: int = 5
    missing: str = "spread"

    def _choose(self, data: Labelled, request: Request) -> list[int]:
        check_number("patience", self.patience, 1, whole=True)
        coded = self._code(data, self.missing)
        relevance = coded.against(coded.classes).symmetrical_uncertainty
        self._set_relevance(coded.columns, relevance)
        merit = _Merit(coded, relevance, request)
        start = _Subset((), 0.0, 0.0, np.zeros(len(merit.units)))
        for unit in np.flatnonzero(mask_of(request.kept, request.n_units)[merit.units]).tolist():
            start = merit.add(start, unit)
        # Kept units of no relevance are left out of the merit, but take up room.
        outside = len(request.kept) - len(start.members)
        best = _search(merit, start, request.most - outside, self.patience)
        while len(best.members) < min(request.least - outside, len(merit.units)):
            best = merit.add(best, int(np.argmax(merit.additions(best))))
        self.merit_ = best.merit
        units = list(dict.fromkeys(request.kept.tolist() + merit.units[list(best.members)].tolist()))
        if not self.locally_predictive:
            return units

        def survives(column: int, rest: Array) -> Array:
            return rounded(merit.overlap(column, rest)) <= rounded(merit.relevance[rest])

        return add_survivors(units, descending(merit.relevance), merit.units[merit.unit_of], survives, request.most)


class _Subset(NamedTuple):
    """Units, the top and the squared bottom of their merit, and each unit's summed overlap with them."""

    members: tuple[int, ...]
    top: float
    bottom: float
    overlaps: Array

    @property
    def merit(self) -> float:
        return float(self.top / np.sqrt(self.bottom)) if self.members else 0.0


_Step = tuple[_Subset, tuple[int, ...]]
"""A subset and the unit to add to it, if any. The sums of the result wait until it is expanded."""


class _Merit:
    """The merit of subsets of the relevant columns, in units. Both are numbered from 0 here."""

    def __init__(self, coded: Coded, relevance: Array, request: Request) -> None:
        self.coded, self.useful = coded, np.flatnonzero(relevance > 0)
        self.relevance = relevance[self.useful]
        self.units, self.unit_of = np.unique(request.unit_of[coded.columns[self.useful]], return_inverse=True)
        self.tops = np.bincount(self.unit_of, self.relevance)
        self.bottoms = np.bincount(self.unit_of).astype(np.float64)
        self._rows: dict[int, Array] = {}
        for column in np.flatnonzero(self.bottoms[self.unit_of] > 1).tolist():
            mates = np.flatnonzero(self.unit_of == self.unit_of[column])
            self.bottoms[self.unit_of[column]] += self.overlap(column, mates[mates != column]).sum()

    def overlap(self, column: int, others: Array) -> Array:
        if column in self._rows:
            return self._rows[column][others]
        tables = self.coded.against(self.coded.variable(self.useful[column]), self.useful[others])
        values = tables.symmetrical_uncertainty
        return np.where(values < _UNRELATED, 1.0, values)

    def add(self, subset: _Subset, unit: int) -> _Subset:
        overlaps = subset.overlaps
        for column in (self.unit_of == unit).nonzero()[0].tolist():
            self._rows[column] = self.overlap(column, np.arange(len(self.useful)))
            overlaps = overlaps + np.bincount(self.unit_of, self._rows[column])
        bottom = subset.bottom + self.bottoms[unit] + 2 * subset.overlaps[unit]
        return _Subset((*subset.members, unit), subset.top + self.tops[unit], bottom, overlaps)

    def additions(self, subset: _Subset) -> Array:
        """Return the merit of the subset with each further unit, and −∞ for its members."""
        merits = rounded((subset.top + self.tops) / np.sqrt(subset.bottom + self.bottoms + 2 * subset.overlaps))
        merits[list(subset.members)] = -np.inf
        return merits


def _search(merit: _Merit, start: _Subset, most: int, patience: int) -> _Subset:
    """Return the best subset of up to ``most`` units that a forward best-first search finds."""
    best = start

    def children(parent: _Subset, merits: Array) -> Children[_Step]:
        while len(merits) and merits[unit := int(merits.argmax())] > -np.inf:
            yield (-merits[unit],), (parent, (unit,))
            merits[unit] = -np.inf

    def expand(step: _Step) -> tuple[bool, Children[_Step]]:
        nonlocal best
        parent, added = step
        subset = best if best.members == parent.members + added else merit.add(parent, *added)
        merits = merit.additions(subset) if len(subset.members) < most else np.empty(0)
        record, winner = best.merit, None
        for unit in (merits > record + _LEAST_GAIN).nonzero()[0].tolist():
            if merits[unit] > record + _LEAST_GAIN:
                record, winner = merits[unit], unit
        if winner is not None:
            best = merit.add(subset, winner)
        return winner is not None, children(subset, merits)

    first: _Step = start, ()
    expand_best_first(first, lambda step: frozenset(step[0].members + step[1]), expand, patience)
    return best
