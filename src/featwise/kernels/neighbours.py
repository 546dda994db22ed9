"""Exact Euclidean nearest neighbours.

Few columns are searched through a k-d tree. Otherwise a single-precision matrix product gives a lower bound on
each distance, and only the rows that it cannot rule out are measured. Either way the distances that decide are
sums of squared differences in double precision, so the answer does not depend on the route, the BLAS or the blocks.
"""

from collections.abc import Callable

import numpy as np

from featwise.arrays import Array
from featwise.errors import InputError
from featwise.kernels.compile import kernel
from featwise.kernels.threads import map_blocks

Search = Callable[[Array, Array, Array], None]

_QUERIES = 256
_TILE = 1024
_RUN = 64
_LEAF = 16
_STEPS = 1e9
"""Squared distances are compared in whole steps of 1e-9."""


def nearest(queries: Array, reference: Array, k: int, n_jobs: int | None = None) -> tuple[Array, Array]:
    """Return the positions of each query's ``k`` nearest reference rows, and the squared distances to them.

    Neighbours are ordered by squared distance rounded to 9 decimals, then by position. ``k`` is clipped to the
    number of reference rows. A query that is itself a reference row finds itself.
    """
    queries, reference = (np.require(rows, np.float64, ["C", "W"]) for rows in (queries, reference))
    n, width = reference.shape
    if queries.shape[1] != width:
        raise InputError(f"The rows have {queries.shape[1]} columns, but their neighbours have {width}.")
    k = min(k, n)
    indices, distances = np.full((len(queries), k), n, np.intp), np.full((len(queries), k), np.inf)
    if not indices.size:
        return indices, distances
    if not (np.isfinite(queries).all() and np.isfinite(reference).all()):
        raise InputError("Distances need finite numbers, but a value is missing or too large. Rescale the columns.")
    tree_pays = n >= 1000 * 2 ** max(1, width - 3) and len(queries) >= 500
    search = _tree_search(reference) if tree_pays else _product_search(reference)
    map_blocks(lambda a, b: search(queries[a:b], indices[a:b], distances[a:b]), len(queries), _QUERIES, n_jobs)
    return indices, distances


def _product_search(reference: Array) -> Search:
    n, width = reference.shape
    # About a typical row the norms are small, and with them the rounding errors; outliers do not move a median.
    centre = np.sort(reference[:: max(1, n // 7)], axis=0)[min(n, 7) // 2]
    scale = 1 / max(float(reference.max()) - float(reference.min()), 1e-100)
    # A sum of d single-precision products errs by at most d × 2⁻²⁴ of their absolute sum.
    shrink = 1 - (width + 8) * 2.0**-22
    right, norms = _single_precision(reference, centre, -2 * scale)
    right[:, width] = norms * (shrink / 4)

    def search(queries: Array, indices: Array, distances: Array) -> None:
        left, own = _single_precision(queries, centre, scale)
        own *= shrink
        buffer = np.empty(len(queries) * min(n, _TILE), np.float32)
        for start in range(0, n, _TILE):
            tile = right[start : start + _TILE]
            bounds = buffer[: len(queries) * len(tile)].reshape(len(queries), len(tile))
            with np.errstate(all="ignore"):  # A query far outside the reference overflows, and is measured in full.
                np.matmul(left, tile.T, out=bounds)
            _sift(bounds, own, scale * scale, start, queries, reference, indices, distances)

    return search


def _tree_search(reference: Array) -> Search:
    rows, order = reference.copy(), np.arange(len(reference))
    nodes = 2 << int(np.ceil(np.log2(len(rows) / _LEAF)))
    boxes, spans = np.empty((nodes, 2, rows.shape[1])), np.empty((nodes, 3), np.intp)
    _grow(rows, order, boxes, spans)
    return lambda queries, indices, distances: _descend(queries, rows, order, boxes, spans, indices, distances)


@kernel(fastmath={"reassoc"})
def _single_precision(rows: Array, centre: Array, scale: float) -> tuple[Array, Array]:
    """Return the centred, scaled rows with a column of ones after them, and their squared norms."""
    n, width = rows.shape
    out, norms = np.empty((n, width + 1), np.float32), np.empty(n)
    for i in range(n):
        total = 0.0
        for j in range(width):
            value = _offset(rows[i, j], centre[j], scale)
            out[i, j] = value
            total += value * value
        out[i, width], norms[i] = 1, total
    return out, norms


@kernel(fastmath=False)
def _offset(value: float, centre: float, scale: float) -> float:
    """Apart from its caller, whose freedom to reorder sums must not reach this subtraction."""
    return (value - centre) * scale


@kernel(fastmath={"reassoc"})
def _distance(queries: Array, i: int, rows: Array, j: int) -> float:
    total = 0.0
    for column in range(queries.shape[1]):
        gap = queries[i, column] - rows[j, column]
        total += gap * gap
    return total


@kernel(inline="always")
def _precedes(distance: float, index: int, other_distance: float, other_index: int) -> bool:
    mine, theirs = np.rint(distance * _STEPS), np.rint(other_distance * _STEPS)
    return bool((mine < theirs) | ((mine == theirs) & (index < other_index)))


@kernel()
def _offer(distance: float, index: int, i: int, indices: Array, distances: Array) -> None:
    """Put a row among query ``i``'s sorted neighbours if it precedes the last of them."""
    place = k = indices.shape[1]
    while place > 0 and _precedes(distance, index, distances[i, place - 1], indices[i, place - 1]):
        if place < k:
            distances[i, place], indices[i, place] = distances[i, place - 1], indices[i, place - 1]
        place -= 1
    if place < k:
        distances[i, place], indices[i, place] = distance, index


@kernel()
def _limit(distance: float, own: float, unit: float) -> np.float32:
    """Return the bound above which a row is farther than ``distance``, with room for rounding and underflow."""
    limit = (distance + 2 / _STEPS) * unit - own
    return np.float32(limit + abs(limit) * 1e-6 + 1e-30 if own < 1e60 else np.inf)


@kernel()
def _sift(
    bounds: Array, own: Array, unit: float, start: int, queries: Array, rows: Array, indices: Array, distances: Array
) -> None:
    """Offer each query the rows of one tile that its bounds do not rule out."""
    size, last = bounds.shape[1], indices.shape[1] - 1
    likely = np.empty(min(last + 1, size), np.intp)
    done = np.zeros(size, np.bool_)
    for i in range(len(queries)):
        if start == 0:  # Measuring the most likely rows first rules out nearly all the others.
            _lowest(bounds, i, likely)
            for j in likely:
                _offer(_distance(queries, i, rows, j), j, i, indices, distances)
                done[j] = True
        elif distances[i, last] == 0 and indices[i, last] < start:
            continue
        limit = _limit(distances[i, last], own[i], unit)
        for first in range(0, size, _RUN):
            run = range(np.uint64(first), np.uint64(min(first + _RUN, size)))
            beyond = np.int32(0)
            for j in run:
                beyond = np.int32(beyond + np.int32(bounds[i, j] > limit))
            if beyond == len(run):
                continue
            for j in run:
                if not bounds[i, j] > limit and not done[j]:
                    row = start + int(np.intp(j))
                    _offer(_distance(queries, i, rows, row), row, i, indices, distances)
                    limit = _limit(distances[i, last], own[i], unit)
        if start == 0:
            for j in likely:
                done[j] = False


@kernel()
def _lowest(bounds: Array, i: int, found: Array) -> None:
    """Fill ``found`` with the positions of the lowest values in row ``i``."""
    k, highest = len(found), np.float32(np.inf)
    for j in range(bounds.shape[1]):
        value = bounds[i, j]
        if j < k or value < highest:
            place = min(j, k - 1)
            while place > 0 and value < bounds[i, found[place - 1]]:
                found[place] = found[place - 1]
                place -= 1
            found[place] = j
            highest = bounds[i, found[min(j, k - 1)]]


@kernel()
def _grow(rows: Array, order: Array, boxes: Array, spans: Array) -> None:
    """Sort rows into a balanced tree: node v, from 1, has the children 2v and 2v + 1.

    ``boxes[v]`` holds its lowest and highest values, and ``spans[v]`` its start, its stop and its lowest position.
    """
    spans[1, 0], spans[1, 1] = 0, len(rows)
    for node in range(1, len(boxes)):
        start, stop = spans[node, 0], spans[node, 1]
        axis, widest = 0, -1.0
        for j in range(rows.shape[1]):
            low, high = np.inf, -np.inf
            for i in range(start, stop):
                low, high = min(low, rows[i, j]), max(high, rows[i, j])
            boxes[node, 0, j], boxes[node, 1, j] = low, high
            if high - low > widest:
                axis, widest = j, high - low
        spans[node, 2] = len(rows)
        for i in range(start, stop):
            spans[node, 2] = min(spans[node, 2], order[i])
        if 2 * node < len(boxes):
            middle = (start + stop) // 2
            _partition(rows, order, axis, start, stop - 1, middle)
            spans[2 * node, 0], spans[2 * node, 1] = start, middle
            spans[2 * node + 1, 0], spans[2 * node + 1, 1] = middle, stop


@kernel()
def _partition(rows: Array, order: Array, axis: int, low: int, high: int, middle: int) -> None:
    """Hoare's selection by value, then position: no row before ``middle`` follows a row after it."""
    while low < high:
        pick = low + (low * 7919 + high * 104729 + order[low]) % (high - low + 1)  # Sorted input is no worst case.
        pivot, tie = rows[pick, axis], order[pick]
        a, b = low, high
        while a <= b:
            while rows[a, axis] < pivot or (rows[a, axis] == pivot and order[a] < tie):
                a += 1
            while rows[b, axis] > pivot or (rows[b, axis] == pivot and order[b] > tie):
                b -= 1
            if a <= b:
                for j in range(rows.shape[1]):
                    rows[a, j], rows[b, j] = rows[b, j], rows[a, j]
                order[a], order[b] = order[b], order[a]
                a, b = a + 1, b - 1
        if b < middle:
            low = a
        if middle < a:
            high = b


@kernel()
def _descend(
    queries: Array, rows: Array, order: Array, boxes: Array, spans: Array, indices: Array, distances: Array
) -> None:
    """Visit the nodes, nearer child first, that could hold a better neighbour."""
    last = indices.shape[1] - 1
    nodes, reaches = np.empty(64, np.intp), np.empty(64)
    for i in range(len(queries)):
        nodes[0], reaches[0], top = 1, 0.0, 0
        while top >= 0:
            node, reach = nodes[top], reaches[top]
            top -= 1
            if not _precedes(reach, spans[node, 2], distances[i, last], indices[i, last]):
                continue
            if 2 * node >= len(boxes):
                for row in range(spans[node, 0], spans[node, 1]):
                    distance = _distance(queries, i, rows, row)
                    if distance <= distances[i, last] * (1 + 1e-12) + 2 / _STEPS:
                        _offer(distance, order[row], i, indices, distances)
                continue
            left = right = 0.0
            for j in range(rows.shape[1]):
                value = queries[i, j]
                left += max(boxes[2 * node, 0, j] - value, value - boxes[2 * node, 1, j], 0.0) ** 2
                right += max(boxes[2 * node + 1, 0, j] - value, value - boxes[2 * node + 1, 1, j], 0.0) ** 2
            near = 2 * node + (right < left)
            nodes[top + 1], reaches[top + 1] = near ^ 1, max(left, right) * (1 - 1e-14)
            nodes[top + 2], reaches[top + 2] = near, min(left, right) * (1 - 1e-14)
            top += 2
