"""Parts of dates."""

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.cells.typed import SECONDS_PER_DAY
from featwise.operations.base import Columnwise, Operation, mask_of, require, require_indices
from featwise.table import Schema, Table
from featwise.table.schema import distinct

PARTS = ("days", "year", "month", "day", "weekday", "hour")
PERIODS = ("hour", "day", "week", "month", "quarter", "year")
_LEVELS = {
    "month": ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"),
    "weekday": ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"),
}
_FIRST_WEEKDAY = 3  # 1 January 1970 was a Thursday.


class DateParts(Operation, kind="date_parts"):
    """Output column i is ``parts[i]`` of the date in ``columns[i]``. The month and the weekday are nominal."""

    columns: Array
    parts: tuple[str, ...]

    def output(self, schema: Schema) -> Schema:
        require_indices(self.columns, schema.width, "a date column")
        require(len(self.parts) == len(self.columns) and set(self.parts) <= set(PARTS), "unknown part of a date")
        names = [f"{schema.names[j]}_{part}" for j, part in zip(self.columns.tolist(), self.parts, strict=True)]
        categories = {i: _LEVELS[part] for i, part in enumerate(self.parts) if part in _LEVELS}
        return Schema(len(names), distinct(names), categories)

    def compute(self, table: Table) -> Matrix:
        out = np.empty((len(table), len(self.parts)), order="F")
        for j in set(self.columns.tolist()):
            days = table.dense()[:, j]
            parts = _parts(days)
            for i in np.flatnonzero(self.columns == j).tolist():
                out[:, i] = np.where(np.isnan(days), np.nan, parts[self.parts[i]])
        return out

    def needs(self, schema: Schema, wanted: Array) -> Array:
        return mask_of(self.columns[wanted], schema.width)


class PeriodStart(Columnwise, kind="period_start"):
    """Every column holds dates, which move back to the start of their period. Weeks start on Monday."""

    period: str

    def output(self, schema: Schema) -> Schema:
        require(self.period in PERIODS and len(schema.dates) == schema.width, "a period needs dates")
        return schema

    def compute(self, table: Table) -> Matrix:
        hours, days, months = _elapsed(table.dense())
        starts = {
            "hour": hours / 24,
            "day": days,
            "week": days - (days + _FIRST_WEEKDAY) % 7,
            "month": _first_day(months),
            "quarter": _first_day(months - months % 3),
            "year": _first_day(months - months % 12),
        }
        return np.where(np.isnan(table.dense()), np.nan, starts[self.period])


def _parts(dates: Array) -> dict[str, Array]:
    hours, days, months = _elapsed(dates)
    return {
        "days": dates,
        "year": 1970 + months // 12,
        "month": months % 12,
        "day": days - _first_day(months) + 1,
        "weekday": (days + _FIRST_WEEKDAY) % 7,
        "hour": hours % 24,
    }


def _elapsed(dates: Array) -> tuple[Array, Array, Array]:
    """Return the whole hours, days and months since 1970."""
    # A fraction of a day may fall just short of the hour that it stands for, so round to milliseconds first.
    milliseconds = np.rint(np.nan_to_num(dates).astype(np.float64) * (SECONDS_PER_DAY * 1000)).astype(np.int64)
    hours = milliseconds // 3_600_000
    days = hours // 24
    return hours, days, days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)


def _first_day(months: Array) -> Array:
    return months.astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)
