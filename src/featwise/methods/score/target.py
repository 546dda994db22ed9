"""The target and the row weights, in the form that scores need."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from featwise.arrays import Array
from featwise.evaluation.task import Classification, Task, task_of
from featwise.table import Labelled, Table

_MOST_TABULATED = 1 << 22


@dataclass(frozen=True, eq=False)
class Target:
    """Class positions or measurements, as the task has them, with a positive weight per row."""

    y: Array
    task: Task
    weights: Array

    @classmethod
    def of_codes(cls, codes: Array, count: int, weights: Array) -> "Target":
        """Return a target whose classes are the numbers below ``count``."""
        return cls(codes, Classification(np.arange(count)), weights)

    @property
    def n_classes(self) -> int:
        return len(self.task.classes) if isinstance(self.task, Classification) else 0

    @property
    def n_bins(self) -> int:
        """How many equal-frequency bins this many rows can fill."""
        return int(np.clip(np.cbrt(self.weights.sum()) + 1e-9, 2, 10))

    @cached_property
    def xlogx(self) -> Array:
        """x log x for every possible count, or nothing if the counts are not small whole numbers."""
        total = self.weights.sum()
        if total > _MOST_TABULATED or not _whole(self.weights):
            return np.empty(0)
        counts = np.arange(total + 1)
        return np.asarray(counts * np.log2(np.maximum(counts, 1)))


def weighted_rows(data: Labelled) -> Labelled:
    """Return the rows whose weight is not zero."""
    return data if data.weights is None or data.weights.all() else data.rows(data.weights > 0)


def table_and_target(data: Labelled) -> tuple[Table, Target]:
    """Drop the rows of weight 0, and make the weights counts of rows.

    Whole weights are counts already. Others say only how rows compare, so they are scaled to add up to Kish's
    effective number of rows: tests and cuts must not depend on their unit.
    """
    data, task = weighted_rows(data), task_of(data)
    weights = np.ones(len(data)) if data.weights is None else np.array(data.weights, np.float64)
    if data.weights is not None and not _whole(weights):
        weights /= weights.max()
        weights *= weights.sum() / (weights @ weights)
    return data.table, Target(np.array(data.y, np.intp if task.has_classes else np.float64), task, weights)


def _whole(weights: Array) -> bool:
    return bool((weights == np.floor(weights)).all())
