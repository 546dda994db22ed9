"""A table that is too large for memory, as parts whose results add up."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any, Protocol

import numpy as np
import pandas as pd

from featwise.arrays import Array
from featwise.cells.spelling import spell
from featwise.errors import InputError
from featwise.table.labelled import Labelled
from featwise.table.schema import Schema
from featwise.table.table import Table

MAX_LEVELS = 250_000

Runner = Callable[[Callable[..., Any], Sequence[tuple[Any, ...]]], Any]
"""Calls a function with each tuple of arguments, anywhere, and returns the results :func:`added` in their order."""


class Reader(Protocol):
    """Reads one part, in batches of bounded size. It is sent to the workers."""

    def labels(self, part: Any) -> Iterator[pd.Series]:
        """Yield the labels."""

    def pick(self, part: Any, choose: Callable[[pd.Series], Array]) -> list[Any]:
        """Return the rows, as they are stored, that ``choose`` marks when given each batch's labels in turn."""

    def tables(self, part: Any, schema: Schema, used: Array) -> Iterator[Table]:
        """Yield the ``used`` columns of a schema that ends in the target. Each table may have its own levels."""


@dataclass(frozen=True, eq=False)
class Parts:
    """The parts, how one is read, and where that happens."""

    items: Sequence[Any]
    reader: Reader
    run: Runner

    def total(self, function: Callable[..., Any], *each: Sequence[Any]) -> Any:
        """Add up ``function(reader, part, ...)``, which also gets the part's own entry of ``each``."""
        return self.run(partial(function, self.reader), list(zip(self.items, *each, strict=True)))


@dataclass(frozen=True, eq=False)
class PartitionedTable:
    """A table whose ``rows`` labelled rows stay in their parts. Its ``sample`` gives the schema and the classes."""

    parts: Parts
    sample: Labelled
    target: str
    rows: int

    @property
    def in_memory(self) -> bool:
        """Whether the sample is the whole table."""
        return len(self.sample) == self.rows

    def with_all_levels(self) -> "PartitionedTable":
        """Return this table, with the levels that the sample lacks listed after its own."""
        table, schema = self.sample.table, self.sample.table.schema
        if not schema.categories:
            return self
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "New categories")
            found = self.parts.total(partial(_levels, self._schema(), np.flatnonzero(schema.nominal)))
        categories = {
            j: (*known, *sorted(found[schema.names[j]].difference(known))) for j, known in schema.categories.items()
        }
        return replace(self, sample=self.sample.with_table(Table(table.values, replace(schema, categories=categories))))

    def total(self, function: Callable[[Labelled], Any]) -> Any:
        """Add up ``function`` over batches of all the labelled rows. A level that the sample lacks is missing."""
        return self.parts.total(partial(_over_batches, function, self._schema(), self.sample.classes))

    def _schema(self) -> Schema:
        classes = tuple(map(spell, self.sample.classes.tolist()))
        return self.sample.table.schema.join(Schema(1, (self.target,), {0: classes} if classes else {}))


def added(results: Iterable[Any]) -> Any:
    """Add with ``+``, and tuples entry by entry. ``None`` is the result of no rows."""
    return reduce(_add, results, None)


def _add(first: Any, second: Any) -> Any:
    if first is None or second is None:
        return second if first is None else first
    return tuple(map(_add, first, second)) if isinstance(first, tuple) else first + second


class _Levels(dict[str, set[str]]):
    """Each nominal column's levels, by its name."""

    def __add__(self, other: "_Levels") -> "_Levels":
        both = _Levels({name: levels | other[name] for name, levels in self.items()})
        for name, levels in both.items():
            if len(levels) > MAX_LEVELS:
                raise InputError(
                    f"Column {name!r} has over {MAX_LEVELS:,} levels, too many to count part by part. Leave it out."
                )
        return both


def _levels(schema: Schema, used: Array, reader: Reader, part: Any) -> Any:
    return added(
        _Levels({table.schema.names[j]: set(levels) for j, levels in table.schema.categories.items()})
        for table in reader.tables(part, schema, used)
    )


def _over_batches(
    function: Callable[[Labelled], Any], schema: Schema, classes: Array, reader: Reader, part: Any
) -> Any:
    codes = {j: {level: code for code, level in enumerate(levels)} for j, levels in schema.categories.items()}
    features = schema.take(range(schema.width - 1))

    def result(table: Table) -> Any:
        values = table.values  # With nominal columns it is the reader's own copy.
        for j, levels in table.schema.categories.items():
            common = np.array([*(codes[j].get(level, np.nan) for level in levels), np.nan])
            values[:, j] = common[np.nan_to_num(values[:, j], nan=-1).astype(np.intp)]
        known = ~np.isnan(values[:, -1])
        values = values if known.all() else values[known]
        y = values[:, -1].astype(np.intp if len(classes) else np.float64)
        return function(Labelled(Table(values[:, :-1], features), y, classes)) if len(y) else None

    return added(map(result, reader.tables(part, schema, np.arange(schema.width))))
