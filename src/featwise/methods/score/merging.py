"""Scoring a table in parts: the counts or moments of each batch of rows add up to those of the whole."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import numpy as np

from featwise.arrays import Array
from featwise.errors import warn
from featwise.methods.score.target import Target
from featwise.partitions.parts import PartitionedTable
from featwise.partitions.sampling import describe
from featwise.table import Labelled, Table

Summariser = Callable[[Table, Target], Any]
"""Gives the sums of some rows, in a form that ``partitions.parts.added`` takes."""


class Merging(Protocol):
    """A ranker whose scores follow from sums."""

    def table_and_target(self, data: Labelled) -> tuple[Table, Target]: ...

    def summariser(self, sample: Table, target: Target) -> Summariser: ...

    def cuts_numbers(self, sample: Labelled) -> bool: ...


@dataclass(frozen=True, eq=False, kw_only=True)
class Summed(Labelled):
    """A sample that carries the sums of the whole table: the positions of its columns of each kind, with theirs."""

    sums: list[tuple[Array, Any]]
    n_rows: int


def sum_parts(rankers: Sequence[Merging], partitioned: PartitionedTable, names: Sequence[str]) -> list[Summed]:
    """Return what each ranker is to learn from. One pass over the rows serves them all."""
    partitioned = partitioned.with_all_levels()
    sample, nominal = partitioned.sample, partitioned.sample.table.schema.nominal
    kinds = [np.flatnonzero(mask) for mask in (~nominal, nominal) if mask.any()]
    plans = []
    for ranker, name in zip(rankers, names, strict=True):
        table, target = ranker.table_and_target(sample)
        plans.append([ranker.summariser(_part(table, columns), target) for columns in kinds])
        if ranker.cuts_numbers(sample):
            warn(f"{name} counts every row, but cuts numbers into intervals that come from {describe(partitioned)}.")
    totals = partitioned.total(partial(_sums, rankers, plans, kinds))
    summed = partial(Summed, sample.table, sample.y, sample.classes, n_rows=partitioned.rows)
    return [summed(sums=list(zip(kinds, sums, strict=True))) for sums in totals]


def _sums(rankers: Sequence[Merging], plans: list[list[Summariser]], kinds: list[Array], data: Labelled) -> object:
    tables = [_part(data.table, columns) for columns in kinds]
    targets = [ranker.table_and_target(data)[1] for ranker in rankers]
    return tuple(
        tuple(summarise(table, target) for summarise, table in zip(plan, tables, strict=True))
        for plan, target in zip(plans, targets, strict=True)
    )


def _part(table: Table, columns: Array) -> Table:
    return table if len(columns) == table.schema.width else table.take(columns)
