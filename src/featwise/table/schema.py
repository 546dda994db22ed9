"""Names and kinds of a table's columns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from featwise.arrays import Array
from featwise.cells.kinds import Column
from featwise.cells.reading import PLAIN, UNKNOWN, Reading
from featwise.cells.source import Kind
from featwise.errors import InputError, unknown


@dataclass(frozen=True, eq=False)
class Schema:
    """What each column is. A column is numeric unless ``categories`` lists its levels.

    ``text`` marks nominal columns whose levels are free text. ``dates`` marks numeric columns that count days
    since 1970. Without ``given_names`` the columns are called ``x0``, ``x1`` and so on, and ``labels`` spells a
    frame's own labels if they were not text. ``reading`` is how the user's cells became these values.
    """

    width: int
    given_names: tuple[str, ...] | None = None
    categories: Mapping[int, tuple[str, ...]] = field(default_factory=dict)
    text: frozenset[int] = frozenset()
    dates: frozenset[int] = frozenset()
    labels: tuple[str, ...] | None = None
    reading: Reading = PLAIN

    @classmethod
    def numeric(cls, names: Iterable[str]) -> "Schema":
        given = tuple(names)
        return cls(len(given), given)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(f"x{j}" for j in range(self.width)) if self.given_names is None else self.given_names

    @cached_property
    def nominal(self) -> Array:
        """Mask of the nominal columns."""
        mask = np.zeros(self.width, bool)
        mask[list(self.categories)] = True
        return mask

    @cached_property
    def levels(self) -> Array:
        """Number of declared levels per column; 0 for a numeric one."""
        counts = np.zeros(self.width, np.int64)
        counts[list(self.categories)] = [len(levels) for levels in self.categories.values()]
        return counts

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: j for j, name in enumerate(self.names)}

    def find(self, columns: Any) -> Array:
        """Return the positions of columns given as ``None``, a name, a position, several of these, or a mask."""
        if columns is None:
            return np.empty(0, np.intp)
        items: list[Any] = [columns] if isinstance(columns, str | int | np.integer) else list(columns)
        if items and all(isinstance(item, bool | np.bool_) for item in items):
            if len(items) != self.width:
                raise InputError(f"A mask of columns needs {self.width} entries, not {len(items)}.")
            return np.flatnonzero(items)
        return np.array([self._position(item) for item in items], np.intp)

    def _position(self, column: object) -> int:
        if isinstance(column, int | np.integer) and 0 <= column < self.width:
            return int(column)
        if isinstance(column, str) and column in self._positions:
            return self._positions[column]
        if str(column) in (self.labels or ()):
            return (self.labels or ()).index(str(column))
        raise unknown("column", column, self.names)

    def named(self, input_features: Any) -> "Schema":
        """Return the schema under the names that scikit-learn passes to ``get_feature_names_out``."""
        names = tuple(input_features)
        if len(names) != self.width:
            raise InputError(f"input_features should have length equal to {self.width}, not {len(names)}.")
        if self.given_names not in (None, names):
            raise InputError("input_features is not equal to feature_names_in_.")
        return Schema(self.width, names, self.categories, self.text, self.dates)

    def take(self, columns: Array | Sequence[int]) -> "Schema":
        old = np.asarray(columns, np.intp).tolist()
        names = self.given_names
        return Schema(
            len(old),
            tuple(f"x{j}" for j in old) if names is None else tuple(names[j] for j in old),
            {new: self.categories[j] for new, j in enumerate(old) if j in self.categories},
            frozenset(new for new, j in enumerate(old) if j in self.text),
            frozenset(new for new, j in enumerate(old) if j in self.dates),
            reading=self.reading,
        )

    def with_columns(self, columns: Mapping[int, Column]) -> "Schema":
        """Return the schema with the kinds, levels and notations that were learned for these columns."""
        ordered, reading = sorted(columns.items()), self.reading
        notations = {self.names[j]: column.notation for j, column in ordered if column.notation is not UNKNOWN}
        return replace(
            self,
            categories={j: column.levels for j, column in ordered if column.kind in (Kind.CATEGORICAL, Kind.TEXT)},
            text=frozenset(j for j, column in ordered if column.kind == Kind.TEXT),
            dates=frozenset(j for j, column in ordered if column.kind == Kind.DATE),
            reading=replace(reading, notations={**notations, **reading.notations}) if notations else reading,
        )

    def extends(self, other: "Schema") -> bool:
        """Tell whether the columns have ``other``'s kinds, and its levels before any of their own."""
        alike = self.dates == other.dates and self.categories.keys() == other.categories.keys()
        return alike and all(self.categories[j][: len(known)] == known for j, known in other.categories.items())

    def join(self, other: "Schema") -> "Schema":
        """Return this schema's columns followed by ``other``'s."""
        shift = self.width
        return Schema(
            shift + other.width,
            distinct(self.names + other.names),
            {**self.categories, **{j + shift: levels for j, levels in other.categories.items()}},
            self.text | {j + shift for j in other.text},
            self.dates | {j + shift for j in other.dates},
            reading=self.reading,
        )


def unnamed(position: int) -> str:
    """Return the name of a file's column that has none."""
    return f"column_{position + 1}"


def distinct(labels: Iterable[object]) -> tuple[str, ...]:
    """Return column labels of any type as distinct names: the second ``a`` becomes ``a_2``."""
    names = tuple(map(str, labels))
    taken = set(names)
    if len(taken) == len(names):
        return names
    last: dict[str, int] = {}
    result = []
    for name in names:
        new = name
        while name in last and new in taken:
            last[name] += 1
            new = f"{name}_{last[name]}"
        last.setdefault(name, 1)
        taken.add(new)
        result.append(new)
    return tuple(result)
