"""Exact Euclidean nearest neighbours.

Few columns are searched through a k-d tree. Otherwise a single-precision matrix product gives a lower bound on
each distance, and only the rows that it cannot rule out are measured. Either way the distances that decide are
sums of squared differences in double precision, so the answer does not depend on the route, the BLAS or the blocks.
"""

from collections.abc import Callable, Sequence

import numpy as np

from featwise.arrays import Array
from featwise.errors import InputError
from featwise.kernels import simd
from featwise.kernels.compile import kernel
from featwise.kernels.kd_tree import kd_tree, tree_pays
from featwise.kernels.threads import imap, map_blocks

Search = Callable[[Array, Array, Array], None]
Side = tuple[Array, Array, int, Array, Array]
"""A block's rows, their squared norms, the first one's position, and their neighbours' positions and distances."""

_QUERIES = 256
_TILE = 1024
_SQUARE = 512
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
    search = _tree_search(reference) if tree_pays(len(queries), n, width) else _product_search(reference)
    map_blocks(lambda a, b: search(queries[a:b], indices[a:b], distances[a:b]), len(queries), _QUERIES, n_jobs)
    return indices, distances


def nearest_per_group(groups: Sequence[Array], k: int, n_jobs: int | None = None) -> tuple[Array, Array]:
    """Return ``nearest(np.vstack(groups), group, k)`` for each group, stacked, comparing each pair of rows once.

    The rows must be finite. Past the size of a group, distances are infinite.
    """
    rows = np.require(np.vstack(groups), np.float64, ["C"])
    centre, scale, shrink = _frame(rows)
    (left, own), (right, _) = (_single_precision(rows, centre, gain) for gain in (scale, -2 * scale))
    right[:, -1] = own = own * shrink
    indices = np.full((len(groups), len(rows), k), len(rows), np.intp)
    distances = np.full(indices.shape, np.inf)
    blocks, offset = [], 0
    for g, group in enumerate(groups):
        for start in range(0, len(group), _SQUARE):
            blocks.append((g, start, slice(offset + start, offset + min(start + _SQUARE, len(group)))))
        offset += len(group)

    def compare(pair: tuple[int, int]) -> None:
        (g, first, a), (h, second, b) = blocks[pair[0]], blocks[pair[1]]
        one = rows[a], own[a], first, indices[h, a], distances[h, a]
        other = rows[b], own[b], second, indices[g, b], distances[g, b]
        _sift_both(left[a] @ right[b].T, scale * scale, one, other, a == b)

    for turn in range(len(blocks)):  # No block is in two pairs of one turn, so threads never write to the same rows.
        pairs = ((i, (turn - i) % len(blocks)) for i in range(len(blocks)))
        list(imap(compare, [(i, j) for i, j in pairs if i <= j], n_jobs))
    return indices, distances


def _frame(rows: Array) -> tuple[Array, float, float]:
    """Return a centre and a scale for single precision, and the factor on squared norms that covers its errors."""
    # About a typical row the norms are small, and with them the rounding errors; outliers do not move a median.
    centre = np.sort(rows[:: max(1, len(rows) // 7)], axis=0)[min(len(rows), 7) // 2]
    scale = 1 / max(float(rows.max()) - float(rows.min()), 1e-100)
    # A sum of d single-precision products errs by at most d × 2⁻²⁴ of their absolute sum.
    return centre, scale, 1 - (rows.shape[1] + 8) * 2.0**-22


def _product_search(reference: Array) -> Search:
    centre, scale, shrink = _frame(reference)
    right, norms = _single_precision(reference, centre, -2 * scale)
    right[:, -1] = norms * (shrink / 4)

    def search(queries: Array, indices: Array, distances: Array) -> None:
        left, own = _single_precision(queries, centre, scale)
        own *= shrink
        buffer = np.empty(len(queries) * min(len(right), _TILE), np.float32)
        for start in range(0, len(right), _TILE):
            tile = right[start : start + _TILE]
            bounds = buffer[: len(queries) * len(tile)].reshape(len(queries), len(tile))
            with np.errstate(all="ignore"):  # A query far outside the reference overflows, and is measured in full.
                np.matmul(left, tile.T, out=bounds)
            _sift(bounds, own, scale * scale, start, queries, reference, indices, distances)

    return search


def _tree_search(reference: Array) -> Search:
    tree = kd_tree(reference)
    return lambda queries, indices, distances: _descend(queries, *tree, indices, distances)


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


# The small kernels that run once per candidate skip reference counting (_nrt), which would cost more than they do.
@kernel(fastmath={"reassoc"}, _nrt=False)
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


@kernel(_nrt=False)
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
    flags, found = np.zeros(_TILE, np.uint8), np.empty(size, np.intp)
    words = flags.view(np.uint64)
    for i in range(len(queries)):
        if start == 0:  # Measuring the most likely rows first rules out nearly all the others.
            _lowest(bounds, i, likely)
            for j in likely:
                _offer(_distance(queries, i, rows, j), j, i, indices, distances)
        elif distances[i, last] == 0:
            continue
        limit = _limit(distances[i, last], own[i], unit)
        for j in range(size):
            flags[j] = not bounds[i, j] > limit
        if start == 0:
            for j in likely:
                flags[j] = 0
        for hit in range(_flagged(words, size, found)):
            j = found[hit]
            if not bounds[i, j] > limit:
                _offer(_distance(queries, i, rows, start + j), start + j, i, indices, distances)
                limit = _limit(distances[i, last], own[i], unit)


@kernel()
def _sift_both(bounds: Array, unit: float, one: Side, other: Side, same: bool) -> None:
    """Do as ``_sift`` for the rows of two blocks at once, each as the other's neighbours."""
    rows, own, start, indices, distances = one
    other_rows, _, other_start, other_indices, other_distances = other
    size, last = bounds.shape[1], indices.shape[1] - 1
    flags, found = np.zeros(_TILE, np.uint8), np.empty(size, np.intp)
    words = flags.view(np.uint64)
    limits = np.empty(size, np.float32)
    for j in range(size):
        limits[j] = -np.inf if same else _limit(other_distances[j, last], 0.0, unit)
    for i in range(len(rows)):
        limit = _limit(distances[i, last], own[i], unit)
        # Row i's bounds leave out its own norm. That is taken off the limits with room for the rounding of both.
        norm = np.float32(own[i] * (1 - 1e-6))
        for j in range(size):
            flags[j] = (bounds[i, j] <= limit) | (bounds[i, j] <= limits[j] - norm)
        for hit in range(_flagged(words, size, found)):
            j = found[hit]
            forth, back = bounds[i, j] <= limit, bounds[i, j] <= limits[j] - norm
            distance = _distance(rows, i, other_rows, j) if forth or back else 0.0
            if forth:
                _offer(distance, other_start + j, i, indices, distances)
                limit = _limit(distances[i, last], own[i], unit)
            if back:
                _offer(distance, start + i, j, other_indices, other_distances)
                limits[j] = _limit(other_distances[j, last], 0.0, unit)


@kernel(_nrt=False)
def _flagged(words: Array, size: int, found: Array) -> int:
    """List the positions of the few flags that are set, eight to a word, and return how many there are."""
    count = 0
    for i in range((size + 7) // 8):
        word = words[i]
        while word:
            found[count] = 8 * i + (np.intp(simd.trailing_zeros(word)) >> 3)
            count += 1
            word &= word - np.uint64(1)
    return count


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
