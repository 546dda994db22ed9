"""Dates as people write them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from featwise.arrays import Array
from featwise.errors import InputError, warn
from featwise.table.cells import SECONDS_PER_DAY, days_of

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d\d[-.]\d\d[-.]\d\d"
    rf"|\d\d?\.?[- ]?{_MONTH}\.?[- ]?\d\d(?:\d\d)?|{_MONTH}\.? \d\d?,? \d{{4}}"
)
_TIME = r"(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? ?([ap]m)? ?(?:z|utc|gmt|[-+]\d\d(?::?\d\d)?)?"
_MOMENT = re.compile(rf"({_DAY})(?:(?:t|,? +){_TIME})?", re.IGNORECASE | re.ASCII)
_EITHER_ORDER = {"dmy": ("%d %m %Y", "%d %m %y"), "mdy": ("%m %d %Y", "%m %d %y")}
_ONE_ORDER = ("%Y %m %d", "%d %b %Y", "%d %b %y", "%b %d %Y")
_SPREADSHEET_EPOCH = -25_569
"""Day 0 of spreadsheets, 30 December 1899, in days since 1970."""


def looks_like_date(text: str) -> bool:
    return bool(_MOMENT.fullmatch(text))


class DateColumn:
    """Reads one column's dates, remembering the order of day and month once a date has shown it."""

    def __init__(self, name: str, order: str | None, pattern: str | None = None) -> None:
        self._name, self._order, self._pattern = name, order, pattern

    def days(self, texts: Sequence[str]) -> Array:
        """Return days since 1970 by the clock as written, and NaN for what is not a date."""
        if self._pattern:
            return self._parsed([re.sub(r"(Z|[-+]\d\d:?\d\d)$", "", t) if "%H" in self._pattern else t for t in texts])
        with suppress(pa.ArrowInvalid):  # Most large files have ISO dates, which need no Python for each cell.
            pa.array(texts[:20], pa.string()).cast(pa.timestamp("us"))
            return days_of(pa.array(texts, pa.string()).cast(pa.timestamp("us")).to_pandas(), self._name)
        matches = [_MOMENT.fullmatch(text) for text in texts]
        codes, dates = pd.factorize(np.array([match[1] if match else "" for match in matches], object))
        days = self._whole_days(dates.tolist())[codes] + np.array([_seconds(m) for m in matches]) / SECONDS_PER_DAY
        if rest := [i for i, match in enumerate(matches) if not match]:
            days[rest] = self._numbered([texts[i] for i in rest])
        return np.asarray(days)

    def _whole_days(self, dates: list[str]) -> Array:
        parts = [" ".join(re.findall(r"\d+|(?<![a-z])[a-z]{3}", date.lower())) for date in dates]
        days = self._parsed(parts, _ONE_ORDER)
        rest = np.flatnonzero(np.isnan(days) & np.array([bool(date) for date in dates], bool))
        if len(rest):
            read = {order: self._parsed([parts[i] for i in rest], _EITHER_ORDER[order]) for order in _EITHER_ORDER}
            days[rest] = read[self._order or self._find_order([dates[i] for i in rest], read["dmy"], read["mdy"])]
        return days

    def _find_order(self, dates: list[str], dmy: Array, mdy: Array) -> str:
        lead = int(np.isnan(mdy).sum() - np.isnan(dmy).sum())
        differing = np.flatnonzero((dmy != mdy) & ~np.isnan(dmy))
        if not lead and not len(differing):
            return "dmy"
        if not lead and "." not in dates[0]:  # Dates with points always begin with the day.
            raise InputError(
                f"{dates[differing[0]]!r} in column {self._name!r} could have the day or the month first. "
                "Give --date-order dmy or --date-order mdy."
            )
        self._order = "mdy" if lead < 0 else "dmy"
        warn(f"Reading the dates in {self._name} with the {'month' if lead < 0 else 'day'} first (--date-order).")
        return self._order

    def _numbered(self, texts: list[str]) -> Array:
        """Read 20241231, and the day counts that a spreadsheet shows when a date loses its format."""
        days = self._parsed([text if len(text) == 8 else "" for text in texts], ["%Y%m%d"])
        counts = np.array([float(text) if re.fullmatch(r"[0-9]{5}(\.[0-9]+)?", text) else np.nan for text in texts])
        if not np.isnan(counts).all():
            warn(f"Reading the numbers in {self._name} as a spreadsheet's dates, which count days from 1900.")
        return np.where(np.isnan(counts), days, counts + _SPREADSHEET_EPOCH)

    def _parsed(self, texts: list[str], patterns: Sequence[str] = ()) -> Array:
        column: Any = pd.Series(texts, dtype=object)
        days = np.full(len(texts), np.nan)
        for pattern in patterns or [self._pattern or ""]:
            if (rest := np.isnan(days)).any():
                days[rest] = days_of(pd.to_datetime(column[rest], format=pattern, errors="coerce"), self._name)
        return days


def _seconds(match: re.Match[str] | None) -> float:
    if not match or not match[2]:
        return 0
    hours = int(match[2]) % 12 + 12 * (match[5].lower() == "pm") if match[5] else int(match[2])
    return hours * 3600 + int(match[3]) * 60 + float(match[4] or 0)
