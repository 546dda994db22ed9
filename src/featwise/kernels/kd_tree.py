"""Building a k-d tree. The search is in ``neighbours``."""

import numpy as np

from featwise.arrays import Array
from featwise.kernels.compile import kernel

_LEAF = 16


def tree_pays(n_queries: int, n_rows: int, width: int) -> bool:
    """Tell whether a tree beats comparing all pairs: the rows needed double with each column."""
    return n_queries >= 500 and n_rows >= 1000 << max(1, width - 3)


def kd_tree(reference: Array) -> tuple[Array, Array, Array, Array]:
    """Return the rows in the tree's order, their positions in ``reference``, and the nodes' boxes and spans."""
    rows, order = reference.copy(), np.arange(len(reference))
    nodes = 2 << int(np.ceil(np.log2(len(rows) / _LEAF)))
    boxes, spans = np.empty((nodes, 2, rows.shape[1])), np.empty((nodes, 3), np.intp)
    _grow(rows, order, boxes, spans)
    return rows, order, boxes, spans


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
