"""Cutting sorted columns into bins.

The columns lie end to end: column j is the cells from ``starts[j]`` to ``starts[j + 1]``, each with a value, a class
and a weight. A cut is a mark on the first cell above it.
"""

import numpy as np

from featwise.arrays import Array
from featwise.kernels.compile import kernel


@kernel()
def line_up(
    stored: Array, stored_starts: Array, order: Array, rows: Array, y: Array, row_weights: Array, missing: Array
) -> tuple[Array, Array, Array, Array]:
    """Return the starts, values, classes and weights of columns whose cells ``order`` sorts.

    Infinity stands for a missing value, whose weight is added to ``missing[column, class]``.
    ``rows`` gives the row of each stored cell of sparse columns, and is empty for dense ones. The zeros that a sparse
    column leaves out become one heavy cell per class.
    """
    width, n_classes = missing.shape
    room = len(stored) + (width * n_classes if len(stored) < width * len(y) else 0)
    starts = np.zeros(width + 1, np.intp)
    values, labels, weights = np.empty(room), np.empty(room, np.uint32), np.empty(room)
    totals, zeros = np.zeros((2, n_classes)), np.zeros((2, n_classes))
    for i in range(len(y)):
        totals[0, y[i]] += 1
        totals[1, y[i]] += row_weights[i]
    end = 0
    for j in range(len(starts) - 1):
        first, stop = stored_starts[j], stored_starts[j + 1]
        has_zeros = stop - first < len(y)
        if has_zeros:
            for k in range(n_classes):
                zeros[0, k], zeros[1, k] = totals[0, k], totals[1, k]
            for at in range(first, stop):
                zeros[0, y[rows[at]]] -= 1
                zeros[1, y[rows[at]]] -= row_weights[rows[at]]
        for at in range(first, stop + 1):
            value = stored[first + order[at]] if at < stop else np.inf
            if has_zeros and value > 0:
                has_zeros = False
                for k in range(n_classes):
                    if zeros[0, k] > 0 and zeros[1, k] > 0:
                        values[end], labels[end], weights[end] = 0.0, k, zeros[1, k]
                        end += 1
            if at < stop:
                row = rows[first + order[at]] if len(rows) else order[at]
                if value == np.inf:
                    missing[j, y[row]] += row_weights[row]
                else:
                    values[end], labels[end], weights[end] = value, y[row], row_weights[row]
                    end += 1
        starts[j + 1] = end
    return starts, values[:end], labels[:end], weights[:end]


@kernel(inline="always")
def _xlogx(count: float, known: Array) -> float:
    if len(known):
        return known[np.uint64(count)]  # type: ignore[no-any-return]
    return count * np.log2(count) if count > 0 else 0.0


@kernel()
def _mdl_cut(values: Array, labels: Array, weights: Array, known: Array, by_candidates: bool, work: Array) -> int:
    """Return the first cell above the best cut of a segment, or 0 if Fayyad and Irani's rule rejects it."""
    n_classes = work.shape[1]
    left, whole, terms = work[0], work[1], work[2]
    for k in range(n_classes):
        left[k] = whole[k] = 0.0
    total = inner = 0.0
    for i in range(len(values)):
        whole[labels[i]] += weights[i]
        total += weights[i]
    present = 0
    for k in range(n_classes):
        terms[k] = _xlogx(whole[k], known)
        inner += terms[k]
        present += whole[k] > 0
    if present < 2:
        return 0
    # Weight times entropy is x log x of the weight less that of each class, and a step changes only one class.
    before = _xlogx(total, known) - inner
    rounding = 1e-12 * (abs(_xlogx(total, known)) + 1)
    least, best, candidates, below = before, 0, 0, 0.0
    for i in range(len(values) - 1):
        label = labels[i]
        left[label] += weights[i]
        below += weights[i]
        term = _xlogx(left[label], known) + _xlogx(whole[label] - left[label], known)
        inner += term - terms[label]
        terms[label] = term
        if values[i] < values[i + 1]:
            candidates += 1
            after = _xlogx(below, known) + _xlogx(total - below, known) - inner
            if after < least - rounding:
                least, best = after, i + 1
    if best == 0:
        return 0
    cost = np.log2(float(candidates) if by_candidates else max(total - 1, 1.0)) - present * before / total
    cost += np.log2(3.0**present - 2) if present < 40 else present * np.log2(3.0)
    for side in range(2):
        for k in range(n_classes):
            left[k] = 0.0
        for i in range(best if side else 0, len(values) if side else best):
            left[labels[i]] += weights[i]
        size, inner, present = 0.0, 0.0, 0
        for k in range(n_classes):
            size += left[k]
            inner += _xlogx(left[k], known)
            present += left[k] > 0
        cost += present * (_xlogx(size, known) - inner) / size
    return best if before - least > cost else 0


@kernel()
def mark_mdl(
    starts: Array, values: Array, labels: Array, weights: Array, n_classes: int, known: Array, by_candidates: bool
) -> Array:
    """Return the marks of the MDL cuts. ``known`` lists x log x if all weights are whole."""
    marks, work = np.zeros(len(values), np.bool_), np.zeros((3, n_classes))
    for j in range(len(starts) - 1):
        low, high = starts[j], starts[j + 1]
        while low < starts[j + 1]:
            cut = 0
            if values[low] < values[high - 1]:
                cut = _mdl_cut(values[low:high], labels[low:high], weights[low:high], known, by_candidates, work)
            if cut:
                high = low + cut
                marks[high] = True
            else:  # The marks stand in for a stack: the next segment ends at the next one.
                low, high = high, high + 1
                while high < starts[j + 1] and not marks[high]:
                    high += 1
    return marks


@kernel()
def mark_quantiles(starts: Array, values: Array, weights: Array, n_bins: int, marks: Array) -> None:
    """Mark bins of about equal weight. Equal values go together, to the bin that holds their middle."""
    for j in range(len(starts) - 1):
        total = below = 0.0
        for i in range(starts[j], starts[j + 1]):
            total += weights[i]
        first, run, previous = starts[j], 0.0, 0
        for i in range(starts[j], starts[j + 1]):
            run += weights[i]
            if i + 1 == starts[j + 1] or values[i] < values[i + 1]:
                current = min(int((below + run / 2) * n_bins / total), n_bins - 1)
                marks[first] = current > previous and first > starts[j]
                first, below, run, previous = i + 1, below + run, 0.0, current


@kernel()
def count_bins(starts: Array, labels: Array, weights: Array, marks: Array, missing: Array, counts: Array) -> None:
    """Stack each column's table of bins by classes in ``counts``, with a last row for its missing cells."""
    row = 0
    for j in range(len(starts) - 1):
        for i in range(starts[j], starts[j + 1]):
            row += marks[i]
            counts[row, labels[i]] += weights[i]
        for k in range(missing.shape[1]):
            counts[row + 1, k] = missing[j, k]
        row += 2
