"""What a search needs of a criterion."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from featwise.arrays import Array
from featwise.operations.base import mask_of
from featwise.table import Labelled, Table
from featwise.table.frames import to_pandas

Subset = frozenset[int]
"""Units: columns, or groups of columns that move as one."""
Move = tuple[int, ...]
"""The units that a step adds to a subset if they are absent, and removes if they are present."""


@dataclass(frozen=True)
class Batch:
    """Several subsets and the base that they are near, as masks over the ``units`` that any of them has."""

    units: Array
    base: Array
    masks: Array

    @classmethod
    def of(cls, base: Subset, moves: Sequence[Move]) -> "Batch":
        units, places = np.unique(np.fromiter(chain(base, *moves), np.intp), return_inverse=True)
        start = mask_of(places[: len(base)], len(units))
        masks = np.tile(start, (len(moves), 1))
        masks[np.repeat(np.arange(len(moves)), list(map(len, moves))), places[len(base) :]] ^= True
        return cls(units, start, masks)

    def over(self, unit_of: Array, n_units: int) -> tuple[Array, Array, Array]:
        """Given each column's unit, return the columns concerned, and the base and the masks over those."""
        columns = np.flatnonzero(mask_of(self.units, n_units)[unit_of])
        places = np.searchsorted(self.units, unit_of[columns])
        return columns, self.base[places], self.masks.take(places, axis=1)


class Criterion:
    """Scores subsets; higher is better, and NaN means that a subset could not be scored."""

    block = 1
    """How many moves to score at once. Progress is reported, and an interrupt loses work, by the block."""
    failure: Exception | None = None
    """The first error that made a score NaN."""

    def __init__(self, data: Labelled, unit_of: Array, penalty: float) -> None:
        self.data, self.unit_of, self.penalty = data, unit_of, penalty
        self.n_units = int(unit_of.max()) + 1

    def scores(self, base: Subset, moves: Sequence[Move]) -> Array:
        """Return the score after each move from ``base``. No move leaves the subset empty."""
        raise NotImplementedError

    def baseline(self) -> float:
        """Return the score with no columns, or NaN if there is none."""
        return np.nan

    def objective(self, score: float, size: int) -> float:
        """Return what makes subsets of different sizes comparable."""
        return score - self.penalty * size

    def columns(self, units: Array) -> Array:
        return np.flatnonzero(mask_of(units, self.n_units)[self.unit_of])


class Custom(Criterion):
    """A user's ``function(X, y)`` of the chosen columns and the labels."""

    def __init__(self, function: Callable[..., float], data: Labelled, unit_of: Array, penalty: float) -> None:
        super().__init__(data, unit_of, penalty)
        self.function = function

    def scores(self, base: Subset, moves: Sequence[Move]) -> Array:
        data, batch = self.data, Batch.of(base, moves)
        given = {"sample_weight": data.weights, "groups": data.groups}
        extras = {name: values for name, values in given.items() if values is not None}
        tables = (data.table.take(self.columns(batch.units[mask])) for mask in batch.masks)
        named = data.table.schema.given_names is not None
        return np.array([float(self.function(for_user(t, named), data.classes[data.y], **extras)) for t in tables])


def for_user(table: Table, named: bool) -> object:
    """Return a frame if the columns have names or levels, and otherwise an array."""
    return to_pandas(table) if named or table.schema.categories else table.values


def by_width(masks: Array) -> list[tuple[Array, Array]]:
    """Group subsets for stacked linear algebra: for each number of columns, those subsets and their columns."""
    widths = masks.sum(axis=1)
    groups = [np.flatnonzero(widths == width) for width in sorted(set(widths.tolist()))]
    return [(group, np.nonzero(masks[group])[1].reshape(len(group), -1)) for group in groups]
