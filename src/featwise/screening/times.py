"""The columns that may tell when a row came about."""

import re

import numpy as np
import pandas as pd

from featwise.arrays import Array
from featwise.cells.typed import SECONDS_PER_DAY, days_of
from featwise.table import Table

_MOST_COLUMNS = 12
_LEAST_MOMENTS = 6
_LEAST_FILLED = 0.6
_BIRTH_NAME = re.compile(r"(?i)birth|born|(^|[^a-z])dob($|[^a-z])|geburt|geboren|naiss|nacim|nasc|urodz|рожд|出生|生年")
_TIME_NAME = re.compile(r"(?i)time|date|stamp|epoch|created|zeit|datum|fecha|(^|_)(ts|at)$")
_PERIOD = re.compile(r"(19|20)\d\d[-/ ]?([01]\d|Q[1-4])|[A-Z][a-z]{2,8}[- ](19|20)\d\d")
_STAMPS = ((190_000, 210_100, "%Y%m"), (19_000_000, 21_010_000, "%Y%m%d"), (6e8, 2.2e9, 1), (6e11, 2.2e12, 1000))
"""Ranges of numbers, with their pattern or their units to a second since 1970."""


def time_columns(table: Table) -> dict[int, Array]:
    """Return each such column's days since 1970. A row without one counts as the earliest."""
    if table.is_sparse:
        return {}
    schema, head = table.schema, table.values[:: 1 + len(table) // 100]
    low, high = np.fmin.reduce(head), np.fmax.reduce(head)
    forms = {j: form for least, most, form in _STAMPS for j in np.flatnonzero((low > least) & (high < most)).tolist()}
    periods = [j for j, levels in schema.categories.items() if levels and all(map(_PERIOD.fullmatch, levels))]
    found = {}
    for j in [*sorted(schema.dates), *periods, *forms][:_MOST_COLUMNS]:
        days = table.values[:, j].astype(np.float64)
        if j in periods:
            starts = days_of(pd.to_datetime(pd.Series(schema.categories[j]), format="mixed", errors="coerce"))
            days = np.append(starts, np.nan)[np.nan_to_num(days, nan=-1).astype(np.intp)]
        elif j not in schema.dates:
            days = _stamped_days(days, forms[j], schema.names[j])
        known = days[~np.isnan(days)]
        enough = len(known) >= _LEAST_FILLED * len(days) and len(pd.unique(known)) >= _LEAST_MOMENTS
        if enough and not _BIRTH_NAME.search(schema.names[j]):
            found[j] = np.nan_to_num(days, nan=known.min())
    return found


def _stamped_days(numbers: Array, form: str | int, name: str) -> Array:
    """Read numbers as dates, or return NaN. A count of seconds must rise with the rows or be named as a time."""
    if isinstance(form, str):
        codes, distinct = pd.factorize(numbers)
        days = days_of(pd.to_datetime(pd.Series([f"{value:.10g}" for value in distinct]), format=form, errors="coerce"))
        return np.append(days, np.nan)[codes] if np.isnan(days).mean() < 0.1 else np.full(len(numbers), np.nan)
    telling = _TIME_NAME.search(name) or np.mean(np.diff(numbers) >= 0) > 0.75
    return numbers / (form * SECONDS_PER_DAY) if telling else np.full(len(numbers), np.nan)
