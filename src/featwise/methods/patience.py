"""The guard against fits that would seem to hang: past about a minute, a method learns from a sample or refuses.

Times are estimated from the table's size and the parameters, never taken from the clock, so results repeat. Methods
that are not listed here take time in proportion to the table, or have a limit of their own.
"""

import os
from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import replace
from math import inf, log2
from typing import Any, NamedTuple

from featwise.errors import InputError, warn
from featwise.evaluation.splits import sample_rows
from featwise.table import Labelled

VARIABLE = "FEATWISE_MAX_SECONDS"
_USUAL_SECONDS = 60.0
FEWEST_ROWS = 5_000
"""No sample is smaller than this."""
_HOPELESS = 10
"""A fit that is still this many times over the limit on the smallest sample is refused."""


class Size(NamedTuple):
    """A table's rows and columns. For a sparse one, ``filled`` is the mean number of cells that a row stores."""

    rows: float
    width: float
    filled: float | None = None

    def levels(self, model: Any) -> float:
        """Return about how deep a model's trees grow."""
        return float(min(model.max_depth or inf, log2(self.rows + 1)))


def _tree(model: Any, size: Size) -> float:
    if size.filled is not None:  # A split of sparse columns sets few rows apart, so the splits are many.
        return 0.0 if model.max_depth else 1e-8 * size.rows * min(size.width, size.rows * size.filled)
    return 5.5e-9 * size.rows * log2(size.rows + 1) * size.levels(model) * size.width


def _forest(model: Any, size: Size) -> float:
    """Each tree already learns from at most 50,000 rows, which is few enough unless the table is sparse."""
    if size.filled is None or model.max_depth:
        return 0.0
    return float(5e-9 * model.n_trees * size.width**0.5 * min(size.rows, 50_000) ** 1.3)


def _boosting(model: Any, size: Size) -> float:
    """Before its first round, LightGBM visits every cell of the sparse columns that have enough to split on."""
    return 0.0 if size.filled is None else 8e-9 * size.rows * min(size.width, size.rows * size.filled / 20)


def _forest_selector(model: Any, size: Size) -> float:
    return float(
        4e-8 * size.rows * size.width + 8e-9 * model.n_trees * size.rows * size.width**0.5 * size.levels(model)
    )


def _boruta(model: Any, size: Size) -> float:
    """Most columns are out after some rounds."""
    early, late = min(model.max_rounds, 15), min(max(model.max_rounds - 15, 0), 60)
    wide, narrow = (_forest_selector(model, size._replace(width=width)) for width in (2 * size.width, 30))
    return float(early * wide + late * narrow)


def _elimination(model: Any, size: Size) -> float:
    return size.rows * size.width * (4e-7 + 1e-9 * min(size.rows, size.width))


def _wrapper(model: Any, size: Size) -> float:
    """This is the least that it takes, with a classifier that needs no refitting."""
    if model.checkpoint is not None or model.callback is not None:  # The user has planned for a long search.
        return 0.0
    subsets = min(min(size.width, 8) * size.width, 2.0 ** min(size.width, 60), model.max_evaluations or inf)
    neighbours = model.estimator is None or hasattr(_last(model.estimator), "n_neighbors")
    return float(subsets * size.rows * (1e-7 + 5e-11 * size.rows * neighbours))


def _dynamic(model: Any, size: Size) -> float:
    """Each member is fitted five times over, and predicts every row."""
    members = [_last(member) for member in model._members()]
    searches = sum(hasattr(member, "n_neighbors") for member in members)
    return 5 * sum(seconds(member, size) for member in members) + searches * 1e-11 * size.rows**2 * (size.width + 40)


def _smoother(model: Any, size: Size) -> float:
    """With many columns, or chosen ones, its own limit applies."""
    chosen = model.columns is not None or model.predictors is not None
    return 0.0 if chosen or size.width > 300 else size.rows * size.width**2 * (3e-8 + 5e-10 * size.width)


ESTIMATES: dict[str, Callable[[Any, Size], float]] = {
    "Tree": _tree,
    "Forest": _forest,
    "Boosting": _boosting,
    "DynamicIntegration": _dynamic,
    "ForestSelector": _forest_selector,
    "Boruta": _boruta,
    "RecursiveElimination": _elimination,
    "WrapperSelector": _wrapper,
    "RegressionSmoother": _smoother,
}
"""Seconds on one thread, by the name of the estimator's class."""


def seconds(model: Any, size: Size) -> float:
    """Estimate the time of a fit. It is 0 for a method that needs no guard."""
    ours = [cls.__name__ for cls in type(model).__mro__ if cls.__module__.startswith("featwise.")]
    name = next((name for name in ours if name in ESTIMATES), None)
    try:
        return 0.0 if name is None else ESTIMATES[name](model, size)
    except TypeError:  # The fit says which parameter is wrong.
        return 0.0


def affordable(model: Any, data: Labelled) -> Labelled:
    """Return the rows that a model can learn from in time: all, or a stratified sample, with a warning."""
    table, limit = data.table, _limit()
    size = Size(len(data), table.schema.width, table.values.nnz / max(1, len(data)) if table.is_sparse else None)
    if (whole := seconds(model, size)) <= limit:
        return data
    name = type(model).__name__
    if table.is_sparse and not getattr(model, "takes_sparse", False):
        table.check_dense()
    least = min(FEWEST_ROWS, len(data))
    slow = f"{name} would take about {_spelled(whole)} on {len(data):,} rows × {table.schema.width:,} columns"
    if seconds(model, size._replace(rows=least)) > _HOPELESS * limit:
        raise InputError(f"{slow}. Select columns first, as with anova(k=100), or set {VARIABLE} to allow it.")
    if least == len(data):
        return data
    if isinstance(cv := getattr(model, "cv", None), Iterable) or hasattr(cv, "test_fold"):
        raise InputError(f"{slow}, and your own folds rule out a sample. Give fewer rows, or set {VARIABLE}.")
    sizes = range(least, len(data), 1000)
    count = sizes[max(0, bisect_right(sizes, limit, key=lambda rows: seconds(model, size._replace(rows=rows))) - 1)]
    rows, stands_for = sample_rows(data.y if data.n_classes else (0 * data.y).astype(int), count, seed=0)
    warn(f"{slow}, so it learns from a sample of {len(rows):,} rows. Set {VARIABLE} to allow more.")
    sample = data.rows(rows)
    return replace(sample, weights=stands_for / stands_for.mean() * (1 if sample.weights is None else sample.weights))


def _limit() -> float:
    given = os.environ.get(VARIABLE)
    try:
        limit = float(given or _USUAL_SECONDS)
    except ValueError:
        limit = 0
    if not limit > 0:
        raise InputError(f"{VARIABLE} must be a number of seconds above 0, or inf, not {given!r}.")
    return limit


def _spelled(time: float) -> str:
    return f"{time / 3600:,.0f} hours" if time > 7200 else f"{time / 60:.0f} minutes" if time > 120 else f"{time:.0f} s"


def _last(model: Any) -> Any:
    return model.steps[-1][1] if hasattr(model, "steps") else model
