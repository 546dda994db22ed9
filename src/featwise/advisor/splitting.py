"""Folds that respect the structure of the user's rows."""

from dataclasses import dataclass, replace

import numpy as np

from featwise.advisor.settings import Settings
from featwise.arrays import Array
from featwise.errors import InputError
from featwise.evaluation.sampling import reweighted, sample_rows
from featwise.evaluation.splits import Fold, folds_from, purged, time_folds
from featwise.evaluation.task import make_folds
from featwise.methods.base import check_number, seed_of
from featwise.table import Labelled

N_FOLDS = 5
_SMALL_ROWS = 300
_FEWER_FOLDS_FROM_ROWS = 10_000


@dataclass(frozen=True, eq=False)
class Splitting:
    """The user's own folds if ``given``, else folds in the order of ``times``, else stratified ones."""

    seed: int
    given: list[Fold] | None = None
    n_folds: int | None = None
    times: Array | None = None
    gap: float = 0.0
    repeats: bool = False
    """Go through the folds of a small table twice."""

    def nests(self, data: Labelled, folds: list[Fold]) -> bool:
        """Tell whether a table is so small that a choice needs inner folds, and has folds that can give them."""
        return len(data) < _SMALL_ROWS and self.given is None and self.times is None and 3 <= len(folds) <= N_FOLDS

    def sample(self, data: Labelled, size: int) -> tuple[Labelled, list[Fold]]:
        """Return about ``size`` of the rows, weighted to stand for all, and their folds."""
        data, folds = self._sample(data, size)
        tested = np.concatenate([test for _, test in folds])
        present = np.unique(data.y[tested if data.weights is None else tested[data.weights[tested] > 0]])
        if len(present) < 2:
            found = f"only the class {data.classes.tolist()[present[0]]!r}" if len(present) else "no class"
            raise InputError(f"The rows that can be tested hold {found}. Check the weights, the time or the folds.")
        return data, folds

    def within(self, rows: Array, n_rows: int) -> "Splitting":
        """Return the same splitting for some of ``n_rows`` rows."""
        if self.given is None:
            return self if self.times is None else replace(self, times=self.times[rows])
        place = np.full(n_rows, -1)
        place[rows] = np.arange(len(rows))
        parts = [(place[train], place[test]) for train, test in self.given]
        folds = [(train[train >= 0], test[test >= 0]) for train, test in parts]
        if not (folds := [fold for fold in folds if len(fold[0]) and len(fold[1])]):
            raise InputError("cv gave no fold with both training and test rows.")
        return replace(self, given=folds)

    def _sample(self, data: Labelled, size: int) -> tuple[Labelled, list[Fold]]:
        rows, stands_for = sample_rows(data.y, size, self.seed)
        within = self.within(rows, len(data))
        if len(rows) < len(data):
            data = data.rows(rows)
            if np.ptp(stands_for) > 0.1 * stands_for.min():
                data = reweighted(data, stands_for)
        if within.given is not None:
            return data, within.given
        n_folds = self.n_folds or (N_FOLDS if len(rows) < _FEWER_FOLDS_FROM_ROWS else 3)
        if within.times is not None:
            return data, purged(time_folds(within.times, n_folds, self.gap), data.groups)
        repeats = 2 if self.repeats and len(rows) < _SMALL_ROWS and not self.n_folds else 1
        return data, [fold for i in range(repeats) for fold in make_folds(data, n_folds, self.seed + i)]


def make_splitting(settings: Settings, data: Labelled, times: Array | None) -> Splitting:
    seed, cv = seed_of(settings.random_state or 0), settings.cv
    check_number("random_state", seed, 0, 2**32 - 2, whole=True)
    check_number("gap", settings.gap, 0)
    if settings.gap and times is None:
        raise InputError("A gap needs a time column.")
    if cv is None or isinstance(cv, int | np.integer):
        check_number("cv", 2 if cv is None else cv, 2, whole=True)
        return Splitting(seed, None, None if cv is None else int(cv), times, settings.gap)
    if times is not None:
        raise InputError("Give a time column or your own splitter, not both.")
    return Splitting(seed, folds_from(cv, data))
