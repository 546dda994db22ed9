"""The shares of the classes among the rows with each value of a feature."""

from dataclasses import dataclass

import numpy as np

from featwise.arrays import Array
from featwise.evaluation.task import task_of
from featwise.methods.score.cells import Cells, in_classes
from featwise.methods.score.counts import Counts
from featwise.methods.score.target import Target, table_and_target
from featwise.operations.bins import interval_names
from featwise.table import Labelled, Table


@dataclass(frozen=True)
class ValueShares:
    """p(Y | X) for one value of a feature. ``None`` stands for a missing one."""

    value: str | None
    rows: float
    shares: list[float]


@dataclass(frozen=True)
class ClassShares:
    """p(Y) as ``overall``, and p(Y | X) for each of a feature's ``values`` that occurs."""

    feature: str
    classes: list[str]
    rows: float
    overall: list[float]
    values: list[ValueShares]


def class_shares(data: Labelled, column: int) -> ClassShares:
    """Count the classes by value. Numbers are cut by the MDL rule, or at equal frequencies if it finds no cut."""
    table, target = table_and_target(data.with_table(data.table.take([column])))
    classes = [str(label) for label in data.classes.tolist()]
    if not task_of(data).has_classes:
        measured, target = target.y, in_classes(target, 4)
        classes = list(interval_names(np.array([measured[target.y == k].max() for k in range(target.n_classes - 1)])))
    levels, counts = _levels_by_classes(table, target)
    sizes = counts.sum(axis=1)
    values = [
        ValueShares(level, size.item(), (row / size).tolist())
        for level, size, row in zip((*levels, None), sizes, counts, strict=True)
        if size
    ]
    overall = counts.sum(axis=0) / sizes.sum()
    return ClassShares(table.schema.names[0], classes, sizes.sum().item(), overall.tolist(), values)


def _levels_by_classes(table: Table, target: Target) -> tuple[tuple[str, ...], Array]:
    schema = table.schema
    if schema.categories:
        return schema.categories[0], Counts.of(table.values, schema.levels, target).table(0)
    cells = Cells.of(table.dense(), target)
    marks = cells.mdl_marks(target)
    marks = marks if marks.any() else cells.quantile_marks(min(target.n_bins, 5))
    return interval_names(cells.cuts(marks)[0], dates=bool(schema.dates)), cells.counts(marks).table(0)
