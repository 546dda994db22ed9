"""Dates as people write them."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pyarrow as pa

from featwise.arrays import Array
from featwise.cells.conventions import Conventions, DateOrder
from featwise.cells.numbers import is_missing
from featwise.cells.reading import UNKNOWN, Notation
from featwise.cells.source import Source
from featwise.cells.typed import SECONDS_PER_DAY, days_of
from featwise.cells.years import guess_last_year, last_year_around, years_of
from featwise.errors import InputError, warn

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d\d[-.]\d\d[-.]\d\d"
    rf"|\d\d?\.?[- ]?{_MONTH}\.?[- ]?\d\d(?:\d\d)?|{_MONTH}\.? \d\d?,? \d{{4}}"
)
_TIME = r"(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? ?([ap]m)? ?(z|utc|gmt|[-+]\d\d(?::?\d\d)?)?"
_MOMENT = re.compile(rf"({_DAY})(?:(?:t|,? +){_TIME})?", re.IGNORECASE | re.ASCII)
_ZONE = re.compile(r"\s*(z|utc|gmt)?([-+]\d\d:?(\d\d)?)?$", re.IGNORECASE)
_FAR_YEAR = r"(?:1[0-6]|2[2-9]|[03-9]\d)\d\d"
_NUMBERED_MONTH = {"dmy": "%d %m %Y", "mdy": "%m %d %Y"}
_ONE_ORDER = ("%Y %m %d", "%d %b %Y", "%b %d %Y")
_MINUTES_PER_DAY = 1440
_SPREADSHEET_EPOCH = -25_569
"""Day 0 of spreadsheets, 30 December 1899, in days since 1970."""


def looks_like_date(text: str) -> bool:
    return bool(_MOMENT.fullmatch(text))


def not_dates(texts: Sequence[str], days: Array) -> list[int]:
    """Return the positions of the texts that gave no day, although they do not spell a missing cell."""
    return [i for i in np.flatnonzero(np.isnan(days)).tolist() if not is_missing(texts[i])]


def no_dates_error(name: str, cell: str) -> InputError:
    return InputError(f"Column {name!r} should hold dates, but holds {cell[:40]!r}. Write 2024-12-31.")


class AmbiguousDateError(InputError):
    """Nothing tells whether the day or the month comes first."""


class DateColumn:
    """Reads one column's dates, block by block. ``known`` is how training wrote them.

    The order of day and month is the user's, or else the one that the dates show, or else that of training.
    """

    def __init__(self, source: Source, column: int, conventions: Conventions, known: Notation = UNKNOWN) -> None:
        self._source, self._known = source, known
        self._name = source.names[column]
        self._pattern = source.date_formats.get(column, known.date_pattern)
        self._order, self._last_year = conventions.date_order, conventions.last_year or known.last_year
        self._assumed: str | None = None  # A date that was read in training's order, for want of any other sign.
        self._dotted = False
        self._zones: Counter[int] = Counter()
        self._missing = [text for text in conventions.missing if looks_like_date(text)]

    def days(self, texts: Sequence[str]) -> Array:
        """Return days since 1970 by the clock as written, and NaN for what is not a date."""
        days = self._by_pattern(texts) if self._pattern else np.full(len(texts), np.nan)
        if len(rest := np.flatnonzero(np.isnan(days))):
            days[rest] = self._as_written(texts if len(rest) == len(texts) else [texts[i] for i in rest.tolist()])
        return days

    def in_training_zone(self, days: Array, zones: Array) -> Array:
        """Return times on training's clock, given their offsets from UTC in minutes, or NaN where they have none.

        Loaders such as polars turn every zone into UTC. Training that had several zones went by each row's own clock.
        """
        found, counts = np.unique(zones[~np.isnan(zones)], return_counts=True)
        self._zones.update(dict(zip(found.astype(int).tolist(), counts.tolist(), strict=True)))
        known = self._known.zones
        if not known or not len(found) or (len(known) > 1 and (0 in known or found.any())):
            return days
        if len(known) > 1:
            warn(f"The times in {self._name} are in UTC, but training had several zones. They get its commonest one.")
        return np.asarray(days + np.nan_to_num(known[0] - zones) / _MINUTES_PER_DAY)

    def without_codes(self, days: Array) -> Array:
        """Empty the days that the user calls missing."""
        return np.where(np.isin(days, self.days(self._missing)), np.nan, days) if self._missing else days

    def notation(self, days: Array) -> Notation:
        """Return how the dates were written, given all those that were read."""
        zones = tuple(zone for zone, _ in self._zones.most_common())
        notation = Notation(date_order=self._order, dotted=self._dotted, zones=zones, date_pattern=self._pattern)
        if not len(years := np.sort(years_of(days))):
            return notation
        # Placeholders such as 9999-12-31 say nothing of the century, but two-digit years must all keep theirs.
        margin = 0 if self._last_year else len(years) // 20
        last_year = last_year_around(int(years[margin]), int(years[-1 - margin]))
        return replace(notation, last_year=last_year if years[-1] - years[0] < 100 or margin else self._last_year)

    def _by_pattern(self, texts: Sequence[str]) -> Array:
        pattern = self._pattern or ""
        if pattern.endswith("%z"):
            pattern, texts = pattern.removesuffix("%z").strip(), [_ZONE.sub("", text, 1) for text in texts]
        if "%z" in pattern:  # pandas cannot hold several zones in one column.
            return np.array([self._parsed([text], [pattern])[0] for text in texts])
        days = self._parsed(texts, [pattern])
        if "%y" not in pattern or not (known := ~np.isnan(days)).any():
            return days
        years = years_of(days)
        moments = pd.DatetimeIndex(np.floor(days[known]).astype("M8[D]"))
        centuries = (self._full_years(years % 100) - years) // 100
        for shift in set(centuries.tolist()) - {0}:
            moved = moments + pd.DateOffset(years=100 * shift)
            days[known] += np.where(centuries == shift, (moved - moments).days, 0)
        return days

    def _as_written(self, texts: Sequence[str]) -> Array:
        with suppress(pa.ArrowInvalid):  # Most large files have ISO dates, which need no Python for each cell.
            pa.array(texts[:20], pa.string()).cast(pa.timestamp("us"))
            return days_of(pa.array(texts, pa.string()).cast(pa.timestamp("us")).to_pandas())
        matches = [_MOMENT.fullmatch(text) for text in texts]
        codes, dates = pd.factorize(np.array([match[1] if match else "" for match in matches], object))
        days = self._whole_days(dates.tolist())[codes] + np.array([_seconds(m) for m in matches]) / SECONDS_PER_DAY
        days = self.in_training_zone(days, np.array([_zone(match) for match in matches]))
        if rest := [i for i, match in enumerate(matches) if not match]:
            days[rest] = self._numbered([texts[i] for i in rest])
        return np.asarray(days)

    def _whole_days(self, dates: list[str]) -> Array:
        fields = [re.findall(r"\d+|(?<![a-z])[a-z]{3}", date.lower()) for date in dates]
        if short := [parts for parts in fields if parts and len(parts[0]) < 4 and len(parts[-1]) == 2]:
            for parts, year in zip(short, self._full_years(np.array([int(p[-1]) for p in short])), strict=True):
                parts[-1] = str(year)
        texts = [" ".join(parts) for parts in fields]
        days = self._parsed(texts, _ONE_ORDER)
        rest = np.flatnonzero(np.isnan(days) & np.array([bool(date) for date in dates], bool))
        if len(rest):
            read = {
                order: self._parsed([texts[i] for i in rest], [_NUMBERED_MONTH[order]]) for order in _NUMBERED_MONTH
            }
            self._dotted = "." in dates[rest[0]]
            days[rest] = read[self._order or self._find_order([dates[i] for i in rest], read["dmy"], read["mdy"])]
        return days

    def _full_years(self, digits: Array) -> Array:
        guess = self._last_year is None
        last = self._last_year = self._last_year or guess_last_year(set(digits.tolist()))
        years = last - (last - digits) % 100
        if guess and years.min() < 2000:
            span = f"{years.min()} to {years.max()}"
            warn(f"Reading the two-digit years in {self._name} as {span}{self._source.flag('last-year')}")
        return np.asarray(years)

    def _find_order(self, dates: list[str], dmy: Array, mdy: Array) -> DateOrder:
        lead = int(np.isnan(mdy).sum() - np.isnan(dmy).sum())
        differing = np.flatnonzero((dmy != mdy) & ~np.isnan(dmy))
        if not lead and not len(differing):
            return "dmy"
        remembered = self._known.date_order
        if not lead and remembered and (self._known.dotted or not self._dotted):
            self._assumed = self._assumed or dates[differing[0]]
            return remembered
        order: DateOrder = "mdy" if lead < 0 else "dmy"
        # Dates with points begin with the day, unless they show otherwise.
        if (not lead and not self._dotted) or (self._assumed and order != remembered):
            flags = "Give --date-order dmy or --date-order mdy."
            raise AmbiguousDateError(
                f"{self._assumed or dates[differing[0]]!r} in column {self._name!r} could have the day or the month "
                f"first. {'Convert the column with pandas.to_datetime.' if self._source.in_memory else flags}"
            )
        if order != remembered:
            first = "month" if order == "mdy" else "day"
            warn(f"Reading the dates in {self._name} with the {first} first{self._source.flag('date-order')}")
        self._order = order
        return order

    def _numbered(self, texts: list[str]) -> Array:
        """Read 20241231, and the day counts that a spreadsheet shows when a date loses its format."""
        texts = [text.removesuffix(".0") for text in texts]
        days = self._parsed([text if len(text) == 8 else "" for text in texts], ["%Y%m%d"])
        counts = np.array([float(text) if re.fullmatch(r"[0-9]{5}(\.[0-9]+)?", text) else np.nan for text in texts])
        if not np.isnan(counts).all():
            warn(f"Reading the numbers in {self._name} as a spreadsheet's dates, which count days from 1900.")
        return np.where(np.isnan(counts), days, counts + _SPREADSHEET_EPOCH)

    def _parsed(self, texts: Sequence[str], patterns: Sequence[str]) -> Array:
        column = pd.Series(texts, dtype=object)
        days = np.full(len(texts), np.nan)
        for pattern in patterns:
            if (rest := np.isnan(days)).any():
                days[rest] = _strptime(column[rest], pattern)
        return days


def _strptime(texts: pd.Series, pattern: str) -> Array:
    moments = pd.to_datetime(texts, format=pattern, errors="coerce")
    days = days_of(moments)
    if moments.dt.unit == "ns":  # pandas 2 parses to nanoseconds, which reach only from 1677 to 2262.
        for i in np.flatnonzero(np.isnan(days) & texts.str.contains(_FAR_YEAR).to_numpy(bool)).tolist():
            with suppress(ValueError):
                days[i] = (datetime.strptime(texts.iloc[i], pattern) - datetime(1970, 1, 1)) / timedelta(days=1)
    return days


def _seconds(match: re.Match[str] | None) -> float:
    if not match or not match[2]:
        return 0
    hours = int(match[2]) % 12 + 12 * (match[5].lower() == "pm") if match[5] else int(match[2])
    return hours * 3600 + int(match[3]) * 60 + float(match[4] or 0)


def _zone(match: re.Match[str] | None) -> float:
    """Return a time's offset from UTC in minutes, or NaN if it has none."""
    if not match or not (zone := match[6]):
        return np.nan
    digits = zone[1:].replace(":", "")
    return 0 if zone.isalpha() else (int(digits[:2]) * 60 + int(digits[2:] or 0)) * (-1 if zone[0] == "-" else 1)
