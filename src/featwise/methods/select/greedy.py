"""Forward selection: by gains that are brought up to date as each column is taken, or in a fixed order."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from featwise.arrays import Array
from featwise.methods.select.stepwise import rounded
from featwise.methods.selector import Request
from featwise.operations.base import mask_of


class Gains(Protocol):
    """A criterion over candidate columns, numbered from 0."""

    def take(self, candidate: int, rest: Array) -> None:
        """Count a candidate as selected. Only the ``rest`` will be asked about again."""

    def gains(self, rest: Array, *, optional: bool) -> Array:
        """Return how good each of the ``rest`` would be next. If ``optional``, one not worth adding gets −∞."""


def greedy(criterion: Gains, columns: Array, request: Request, most: int) -> list[int]:
    """Return up to ``most`` units, the kept ones first. The best of the candidate ``columns`` brings its whole unit."""
    unit_of = request.unit_of[columns]
    chosen: list[int] = request.kept.tolist()
    rest, entering = np.arange(len(columns)), mask_of(request.kept, request.n_units)[unit_of]
    while True:
        for candidate in np.flatnonzero(entering).tolist():
            rest = rest[rest != candidate]
            criterion.take(candidate, rest if len(chosen) < most else rest[entering[rest]])
        if len(chosen) >= most or not len(rest):
            return chosen
        gains = rounded(criterion.gains(rest, optional=len(chosen) >= request.least))
        if gains.max() == -np.inf:
            return chosen
        chosen.append(int(unit_of[rest[np.argmax(gains)]]))
        entering = unit_of == chosen[-1]


def add_survivors(
    units: list[int], rest: Array, unit_of: Array, survives: Callable[[int, Array], Array], most: int
) -> list[int]:
    """Extend ``units`` by the unit of each of the ``rest``, in turn, that survives every column chosen before it."""
    units, entering = list(units), np.isin(unit_of, units)
    while len(units) < most:
        rest = rest[~entering[rest]]
        for candidate in np.flatnonzero(entering).tolist():
            rest = rest[survives(candidate, rest)] if len(rest) else rest
        if not len(rest):
            break
        units.append(int(unit_of[rest[0]]))
        entering = unit_of == units[-1]
    return units
