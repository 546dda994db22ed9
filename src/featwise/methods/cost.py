"""How long a fit takes, estimated from the table's size and the method's parameters.

Each method declares its own formula in ``cost``. The search plans with it, and the time limit samples by it. Neither
reads the clock, so results repeat.
"""

from dataclasses import dataclass, replace
from math import inf, log2, sqrt
from typing import Self

from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from featwise.table import Labelled


@dataclass(frozen=True)
class Size:
    """A table's size. ``columns`` counts a category's indicators; ``filled`` is a sparse row's mean number of cells.

    ``zeros`` is about the share of a dense table's cells that are 0.
    """

    rows: float
    columns: float
    classes: float = 2
    filled: float | None = None
    zeros: float = 0

    @classmethod
    def of(cls, data: Labelled) -> Self:
        table = data.table
        if table.is_sparse:
            return cls(len(data), table.schema.width, data.n_classes, table.values.nnz / max(1, len(data)))
        indicators = int((table.schema.levels - 2).clip(0, 100).sum())
        sample = table.values[:: 1 + len(data) // 16]
        return cls(
            len(data), table.schema.width + indicators, data.n_classes, zeros=(sample == 0).sum() / (sample.size or 1)
        )

    @property
    def width(self) -> float:
        """The number of dense columns that would take as long."""
        return self.columns if self.filled is None else min(self.columns, 10 * self.filled + 1)

    @property
    def cells(self) -> float:
        return self.rows * self.width

    @property
    def sorting_cost(self) -> float:
        """The seconds that it takes to sort every column."""
        return 5e-4 + 5e-6 * self.width + 3e-9 * self.cells * log2(self.rows + 1)

    def depth(self, max_depth: int | None) -> float:
        """Return about how deep a tree grows. A column of mostly zeros sets few rows apart, so a split tells little."""
        most = min(max(self.zeros, 0.5), 0.995)
        bits = -most * log2(most) - (1 - most) * log2(1 - most)
        return min(max_depth or inf, log2(self.rows + 1) / bits)

    def extracted(self, n_components: int | None) -> Self:
        """Return the size of what an extractor makes."""
        return replace(self, columns=min(self.width, n_components or self.rows), filled=None, zeros=0)

    def seen_by(self, model: BaseEstimator) -> Self:
        """Return the size on which a method works, which for many means every cell of a sparse table."""
        return self if getattr(model, "keeps_sparse", False) else replace(self, filled=None)


def seconds(model: BaseEstimator | list[BaseEstimator], size: Size) -> float:
    """Estimate the time of fitting an estimator, a pipeline or a list of steps, on one thread."""
    total = 0.0
    for step in model if isinstance(model, list) else steps_of(model):
        size = size.seen_by(step)
        try:
            total += step.cost(size) if hasattr(step, "size_after") else unknown_cost(size)
            size = step.size_after(size) if hasattr(step, "size_after") else size
        except TypeError:  # A parameter is wrong, and the fit will say which.
            pass
    return total


def unknown_cost(size: Size) -> float:
    """Guess the time of an estimator that declares none. It is about that of a forest."""
    return 0.07 + 2.5e-6 * size.rows * log2(size.rows + 1) * sqrt(size.width)


def steps_of(model: BaseEstimator) -> list[BaseEstimator]:
    return [step for _, step in model.steps] if isinstance(model, Pipeline) else [model]
