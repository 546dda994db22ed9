"""The guard against fits that would seem to hang: past about a minute, a method learns from a sample or refuses.

It applies to the methods whose ``may_hang`` says so. The others take time in proportion to the table, or have a limit
of their own.
"""

import os
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import replace

from sklearn.base import BaseEstimator

from featwise.errors import InputError, warn
from featwise.evaluation.sampling import reweighted, sample_rows
from featwise.evaluation.task import task_of
from featwise.methods.cost import Size, seconds
from featwise.table import Labelled

VARIABLE = "FEATWISE_MAX_SECONDS"
_USUAL_SECONDS = 60.0
FEWEST_ROWS = 5_000
"""No sample is smaller than this."""
_HOPELESS = 10
"""A fit that is still this many times over the limit on the smallest sample is refused."""


def affordable(model: BaseEstimator, data: Labelled) -> Labelled:
    """Return the rows that a model can learn from in time: all, or a stratified sample, with a warning."""
    table, size, limit = data.table, Size.of(data), _limit()
    if (whole := seconds(model, size)) <= limit:
        return data
    name = type(model).__name__
    if table.is_sparse and not model.keeps_sparse:
        table.check_dense()
    least = min(FEWEST_ROWS, len(data))
    slow = f"{name} would take about {_spelled(whole)} on {len(data):,} rows × {table.schema.width:,} columns"
    if seconds(model, replace(size, rows=least)) > _HOPELESS * limit:
        raise InputError(f"{slow}. Select columns first, as with anova(k=100), or set {VARIABLE} to allow it.")
    if least == len(data):
        return data
    if isinstance(cv := getattr(model, "cv", None), Iterable) or hasattr(cv, "test_fold"):
        raise InputError(f"{slow}, and your own folds rule out a sample. Give fewer rows, or set {VARIABLE}.")
    sizes = range(least, len(data), 1000)
    count = sizes[max(0, bisect_right(sizes, limit, key=lambda rows: seconds(model, replace(size, rows=rows))) - 1)]
    rows, stands_for = sample_rows(task_of(data).strata(data.y), count, seed=0)
    warn(f"{slow}, so it learns from a sample of {len(rows):,} rows. Set {VARIABLE} to allow more.")
    return reweighted(data.rows(rows), stands_for / stands_for.mean())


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
