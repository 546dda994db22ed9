"""Looking values up in sorted rows, each of which stands for one column of a table."""

import numpy as np

from featwise.arrays import Array
from featwise.kernels.compile import kernel


@kernel(inline="always")
def _count_below(rows: Array, j: int, value: float) -> int:
    """Return how many entries of row ``j`` are less than ``value``. No branch depends on the data."""
    start, size = 0, rows.shape[1]
    while size > 1:
        half = size >> 1
        start += half * (rows[j, np.uint64(start + half - 1)] < value)
        size -= half
    return int(start + (rows[j, np.uint64(start)] < value))


@kernel()
def runs_of_ties(rows: Array, places: Array) -> tuple[Array, Array]:
    """Return where the run of equal values that holds each ``rows[j, places[j, i]]`` starts and stops."""
    starts, stops = np.empty_like(places), np.empty_like(places)
    for j in range(places.shape[0]):
        for i in range(places.shape[1]):
            value = rows[j, places[j, i]]
            starts[j, i] = _count_below(rows, j, value)
            stops[j, i] = _count_below(rows, j, np.nextafter(value, np.inf))
    return starts, stops


@kernel()
def segment_means(rows: Array, edges: Array) -> Array:
    """Return the mean of each row between consecutive ``edges``, and 0 for an empty segment."""
    means = np.zeros((edges.shape[0], edges.shape[1] - 1))
    for j in range(means.shape[0]):
        for i in range(means.shape[1]):
            start, stop = edges[j, i], edges[j, i + 1]
            total = 0.0
            for place in range(start, stop):
                total += rows[j, place] - rows[j, start]  # So that equal values are their own mean exactly.
            if stop > start:
                means[j, i] = rows[j, start] + total / (stop - start)
    return means


@kernel()
def map_piecewise(out: Array, chosen: Array, knots: Array, heights: Array, sloped: bool) -> None:
    """Replace each known value of the rows ``out[chosen]`` by the height of the first knot that is not below it.

    With ``sloped``, heights are joined by lines. Beyond the outer knots they are level.
    """
    last = knots.shape[1] - 1
    for j in range(len(chosen)):
        row = out[chosen[j]]
        for i in range(len(row)):
            value = row[i]
            if np.isnan(value):
                continue
            place = _count_below(knots, j, value)
            height = heights[j, min(place, last)]
            if sloped and 0 < place <= last:
                short = (knots[j, place] - value) / (knots[j, place] - knots[j, place - 1])
                height -= short * (height - heights[j, place - 1])
            row[i] = height
