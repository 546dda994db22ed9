"""One pass over a table that treats each column by itself, in whichever order the memory lies."""

import numpy as np

from featwise.arrays import Array
from featwise.kernels.compile import kernel

_REORDER = {"reassoc", "nsz"}


def column_summary(values: Array) -> Array:
    """Return four rows: the mean, standard deviation (divisor n), least and greatest of each column's known cells.

    All are NaN for an empty column. Sums are taken about the first known value, so an offset costs no precision.
    """
    lines, transposed = _lines(values)
    anchors = _first_known(lines.T if transposed else lines)
    totals = np.zeros((5, len(anchors)))
    totals[3:] = anchors
    (_total_along if transposed else _total_across)(lines, anchors, totals)
    count, total, squares, least, most = totals
    with np.errstate(all="ignore"):
        shift = total / count
        return np.array([anchors + shift, np.sqrt(np.maximum(squares / count - shift**2, 0)), least, most])


def rescale(values: Array, origin: Array, unit: Array, fill: Array) -> Array:
    """Return ``(values - origin) / unit`` in double precision, with ``fill`` where a value is missing."""
    lines, transposed = _lines(values)
    out = np.empty(lines.shape)
    _rescale(lines, np.array([origin, unit, fill], np.float64), transposed, out)
    return out.T if transposed else out


def _lines(values: Array) -> tuple[Array, bool]:
    transposed = values.flags.f_contiguous
    return np.ascontiguousarray(values.T if transposed else values), transposed


@kernel()
def _first_known(values: Array) -> Array:
    found = np.full(values.shape[1], np.nan)
    for j in range(values.shape[1]):
        for i in range(len(values)):
            if not np.isnan(values[i, j]):
                found[j] = values[i, j]
                break
    return found


@kernel(fastmath=False)
def _offset(value: float, anchor: float) -> float:
    """Apart from its callers, whose freedom to reorder sums must not reach this subtraction."""
    return value - anchor if value == value else 0.0


@kernel()
def _total_across(rows: Array, anchors: Array, totals: Array) -> None:
    count, total, squares, least, most = totals[0], totals[1], totals[2], totals[3], totals[4]
    for i in range(len(rows)):
        for j in range(rows.shape[1]):
            offset = _offset(rows[i, j], anchors[j])
            count[j] += rows[i, j] == rows[i, j]
            total[j] += offset
            squares[j] += offset * offset
        for j in range(rows.shape[1]):
            value, low, high = rows[i, j], least[j], most[j]
            least[j], most[j] = value if value < low else low, value if value > high else high


@kernel(fastmath=_REORDER)
def _total_along(columns: Array, anchors: Array, totals: Array) -> None:
    for j in range(len(columns)):
        count = total = squares = 0.0
        anchor = low = high = anchors[j]
        for i in range(columns.shape[1]):
            offset = _offset(columns[j, i], anchor)
            count += columns[j, i] == columns[j, i]
            total += offset
            squares += offset * offset
        for i in range(columns.shape[1]):
            value = columns[j, i]
            low, high = value if value < low else low, value if value > high else high
        totals[0, j], totals[1, j], totals[2, j], totals[3, j], totals[4, j] = count, total, squares, low, high


@kernel()
def _rescale(lines: Array, parts: Array, transposed: bool, out: Array) -> None:
    origin, unit, fill = parts[0], parts[1], parts[2]
    for i in range(len(lines)):
        if transposed:
            start, step, instead = origin[i], unit[i], fill[i]
            for k in range(lines.shape[1]):
                value = (lines[i, k] - start) / step
                out[i, k] = value if value == value else instead
        else:
            for k in range(lines.shape[1]):
                value, instead = (lines[i, k] - origin[k]) / unit[k], fill[k]
                out[i, k] = value if value == value else instead
