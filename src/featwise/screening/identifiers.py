"""Columns that name or number the rows, known by their values first and by their names second."""

import re

import numpy as np

from featwise.arrays import Array
from featwise.table import Table

_MIN_ROWS = 20
_ID_NAME = re.compile(r"(?i:(^|[^a-z])(id|uuid|guid|key|unnamed: 0)$|^id[^a-z]|^(index|idx)$)|[a-z](Id|ID)$")
_NUMBER_NAME = re.compile(r"(?i)(^|[^a-z])(idx|index|number|no\.?|nr|num|code)$")
"""Such a name may also be that of a measurement, as air_quality_index is."""
_RANK_NAME = re.compile(r"(?i)rank|rang|place|platz|position|puesto|seed|standing|percentile")
"""A ranking counts from 1 without ties, just as row numbers do."""
_CODE_DIGITS = 5
_ORDERED = 0.75


def is_named_as_id(name: str) -> bool:
    return bool(_ID_NAME.search(name))


def identifiers(table: Table) -> dict[int, str]:
    """Return the positions of the columns that name or number the rows, each with its reason."""
    if table.is_sparse:
        return {}
    schema, head = table.schema, np.sort(table.values[:: max(1, len(table) // 50)], axis=0)
    whole = ((head == np.round(head)) | np.isnan(head)).all(axis=0)
    varied = (head[1:] == head[:-1]).sum(axis=0) <= 0.6 * np.count_nonzero(~np.isnan(head), axis=0)
    found = {}
    for j in np.flatnonzero(whole & varied).tolist():
        if j not in schema.text and j not in schema.dates:
            cells = table.values[:, j]
            reason = _reason(cells[~np.isnan(cells)], schema.names[j], bool(schema.nominal[j]), j == 0, schema.width)
            if reason:
                found[j] = reason
    return found


def _reason(cells: Array, name: str, nominal: bool, first: bool, width: int) -> str | None:
    if len(cells) < 4 or (len(cells) < _MIN_ROWS and not is_named_as_id(name)):
        return None
    gaps = np.diff(np.sort(cells).astype(np.float64))
    distinct = (1 + np.count_nonzero(gaps)) / len(cells)
    if distinct < 0.45 or (cells != np.round(cells)).any():
        return None
    if is_named_as_id(name) or (nominal and distinct >= 0.9):
        return "identifier"
    if nominal or distinct < 0.9:
        return None
    low, span = float(cells.min()), float(gaps.sum())
    steps = np.sign(np.diff(cells))
    strays, usual = sorted([np.mean(steps > 0), np.mean(steps < 0)])
    ordered = usual >= _ORDERED
    if _RANK_NAME.search(name) and low <= 10 * span / len(cells):
        return None
    if distinct == 1 and span < 1.05 * len(cells):
        return "row number"
    if _never_collide(gaps, width) or _are_regular(gaps, width):
        return "identifier"
    # A file may be sorted by a measurement, but then strictly, and that is seldom spread evenly or free of ties.
    if ordered and ((distinct == 1 and is_even(gaps)) or (first and strays > 0.02)):
        return "identifier"
    code = low >= 10 ** (_CODE_DIGITS - 1) and len(f"{low:.0f}") == len(f"{low + span:.0f}")
    return "identifier" if _NUMBER_NAME.search(name) and (ordered or (code and is_even(gaps))) else None


def _never_collide(gaps: Array, width: int) -> bool:
    """Tell whether the values lie so close together that a measurement would have given many of them twice."""
    step = gaps[gaps > 0].min()
    # Among random values, a gap of 0 is about half as common as each of the next few.
    expected = max(np.count_nonzero((gaps > 0) & (gaps <= k * step)) / (2 * k) for k in (1, 4))
    return bool(expected >= 8 + np.log(width) + 10 * np.count_nonzero(gaps == 0))


def _are_regular(gaps: Array, width: int) -> bool:
    """Tell whether values are spaced more evenly than a measurement's, as a counter's with bounded steps are.

    Between random values, of any distribution, a gap's share of itself and the next is uniform.
    """
    if not gaps.all():
        return False
    unevenness = np.abs(gaps[1:] / (gaps[1:] + gaps[:-1]) - 0.5)
    return bool((0.25 - unevenness.mean()) * np.sqrt(len(unevenness)) > 0.16 * np.sqrt(2 * np.log(width) + 10))


def is_even(gaps: Array) -> bool:
    """Tell whether values are spread over their range as evenly as uniform ones, by Kolmogorov's statistic."""
    reached = np.cumsum(gaps) / gaps.sum()
    return bool(np.abs(reached - np.linspace(0, 1, len(gaps))).max() <= max(0.1, 1.2 / np.sqrt(len(gaps))))
