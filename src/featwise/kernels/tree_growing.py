"""Growing classification trees that are never stored, with one of two rules for cutting a column.

``grow`` takes the best cut by Gini impurity, to learn what each column contributes. A node never sorts: its rows are
chained by rank, and a two-level bit set leads from one occupied rank to the next. ``vote_while_growing`` takes a
random cut, as extremely randomised trees do, and sends new rows down each tree as it grows.
"""

import numpy as np

from featwise.arrays import Array
from featwise.kernels import simd
from featwise.kernels.compile import kernel

Arrays = tuple[Array, Array, Array]
MAX_RANKS = 64 * 64
_per_node = kernel(_nrt=False, forceinline=True)
"""For what runs at every node, where counting references to arrays would cost more than the work."""


def dense_ranks(matrix: Array) -> Array:
    """Return columns × rows of each value's place among its column's distinct values, with missing ones last.

    A column with more than ``MAX_RANKS`` distinct values has neighbouring ones merged, evenly.
    """
    ranks = np.empty(matrix.shape[::-1], np.uint16)
    for start in range(0, len(ranks), 64):
        columns = np.array(matrix[:, start : start + 64].T, np.float64, order="C")
        columns[np.isnan(columns)] = np.inf  # NumPy's vectorised sort gives up on NaN.
        _number(columns, np.argsort(columns, axis=1), ranks[start : start + 64])
    return ranks


@kernel()
def _number(columns: Array, order: Array, ranks: Array) -> None:
    places = np.zeros(columns.shape[1], np.intp)
    for j in range(len(columns)):
        for i in range(1, len(places)):
            places[i] = places[i - 1] + (columns[j, order[j, i]] != columns[j, order[j, i - 1]])
        shrink = min(1.0, MAX_RANKS / (places[-1] + 1))
        for i in range(len(places)):
            ranks[j, order[j, i]] = int(places[i] * shrink)


@kernel()
def grow(ranks: Array, y: Array, weights: Array, n_classes: int, tries: int, max_depth: int, seed: int) -> Arrays:
    """Grow a tree on the rows that have weight. Return each split's column, its fall in Gini impurity and its parent.

    A node tries ``tries`` random columns that vary in it, or every column in order. Parents precede their children.
    """
    rows, size = np.empty(len(y), np.uint32), 0
    for i in range(len(y)):
        rows[size] = i
        size += weights[i] > 0
    chains = np.zeros(MAX_RANKS, np.uint32), np.empty(len(y) + 1, np.uint32), np.zeros(64, np.int64)
    draws = np.full(1, seed, np.uint64), np.arange(len(ranks))
    return _grow(ranks, y, weights, rows[:size], n_classes, tries, max_depth, draws, chains, None)


@kernel()
def vote_while_growing(known: Array, y: Array, new: Array, n_trees: int, tries: int, seed: int, votes: Array) -> None:
    """Add each tree's class shares for the ``new`` rows to ``votes``. Both tables are float32 and transposed."""
    rows, weights = np.arange(len(y), dtype=np.uint32), np.ones(len(y), np.int64)
    draws = np.full(1, seed, np.uint64), np.arange(len(known))
    voters = new, np.arange(len(votes), dtype=np.uint32), votes
    for _ in range(n_trees):
        _grow(known, y, weights, rows, votes.shape[1], tries, len(y), draws, None, voters)


@kernel()
def _grow(
    columns: Array,
    y: Array,
    weights: Array,
    rows: Array,
    n_classes: int,
    tries: int,
    max_depth: int,
    draws: tuple[Array, Array],
    chains: Arrays | None,
    voters: Arrays | None,
) -> Arrays:
    """Grow one tree, depth first. ``draws`` holds the random state, and the columns in the order of the last draw.

    With ``chains`` it takes the best cuts. With ``voters`` (new columns, their rows and their votes) it takes random
    ones, and leaves out the branches that no new row takes. Numba compiles away the side that is ``None``.
    """
    state, order = draws
    split_columns, gains, parents = np.empty(len(rows), np.intp), np.empty(len(rows)), np.empty(len(rows), np.intp)
    totals, left = np.empty(n_classes, weights.dtype), np.empty(n_classes, weights.dtype)
    tolerance = 0.0 if chains is None else 1e-12
    count = new_middle = 0
    pending = np.empty((len(rows) + 1, 6), np.intp)
    top = _push(pending, 0, (0, len(rows), 0, 0 if voters is None else len(voters[1]), 0, -1))
    while top:
        top -= 1
        start, stop, new_start, new_stop, depth, parent = pending[top]
        if voters is not None and new_start == new_stop:
            continue
        own, mixed = rows[start:stop], False
        totals.fill(0)
        for row in own:
            totals[y[row]] += weights[row]
            mixed |= y[row] != y[own[0]]
        best, column, cut, tried = -1.0, -1, 0.0, 0
        for place in range(len(order) if mixed else 0):
            if chains is None or tries < len(order):
                other = place + _draw(state, len(order) - place)
                order[place], order[other] = order[other], order[place]
            if chains is None:
                gain, at = _random_cut(columns[order[place]], own, y, totals, left, state)
            else:
                gain, at = _best_cut(columns[order[place]], own, y, weights, totals, left, chains)
            if gain > best + tolerance * abs(best):
                best, column, cut = gain, order[place], at
            tried += gain >= 0
            if tried == tries:
                break
        if voters is not None:
            new, new_rows, votes = voters
            if column >= 0:
                new_middle = new_start + _partition(new_rows[new_start:new_stop], new[column], cut)
            else:
                for row in new_rows[new_start:new_stop]:
                    for c in range(n_classes):
                        votes[row, c] += totals[c] / len(own)
        if column >= 0:
            middle = start + _partition(own, columns[column], cut)
            split_columns[count], gains[count], parents[count] = column, best, parent
            if depth + 1 < max_depth:
                top = _push(pending, top, (start, middle, new_start, new_middle, depth + 1, count))
                top = _push(pending, top, (middle, stop, new_middle, new_stop, depth + 1, count))
            count += 1
    return split_columns[:count], gains[:count], parents[:count]


@_per_node
def _draw(state: Array, below: int) -> int:
    """Return a number from 0 up to ``below``, by Knuth's linear congruential generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64(((state[0] >> np.uint64(32)) * np.uint64(below)) >> np.uint64(32))  # type: ignore[return-value]


@_per_node
def _partition(rows: Array, column: Array, cut: float) -> int:
    """Move the rows whose value is at most ``cut`` to the front, and return their number."""
    front = 0
    for i in range(len(rows)):
        row = rows[i]
        rows[i], rows[front] = rows[front], row
        front += column[row] <= cut
    return front


@_per_node
def _random_cut(column: Array, rows: Array, y: Array, totals: Array, left: Array, state: Array) -> tuple[float, float]:
    """Return the purity of a random cut, or -1 if the column is constant, and the cut.

    It lies midway between two rows' values, so skew and outliers do not matter.
    """
    n = len(rows)
    one = two = column[rows[_draw(state, n)]]
    start = _draw(state, n)
    for i in range(start, start + n):
        two = column[rows[i - n if i >= n else i]]
        if two != one:
            break
    if two == one:
        return -1.0, 0.0
    cut = (np.float64(one) + np.float64(two)) / 2
    for c in range(len(left)):
        left[c] = 0
    for row in rows:
        left[y[row]] += column[row] <= cut
    size = below = above = 0
    for c in range(len(left)):
        size += left[c]
        below += left[c] * left[c]
        above += (totals[c] - left[c]) * (totals[c] - left[c])
    return below / size + above / (n - size), cut


@_per_node
def _best_cut(
    ranks: Array, rows: Array, y: Array, weights: Array, totals: Array, left: Array, chains: Arrays
) -> tuple[float, float]:
    """Return the largest fall in weighted impurity, or -1 if the column is constant, and the last rank on its left."""
    heads, links, words = chains
    used = 0
    for row in rows:
        rank: int = np.intp(ranks[row])  # type: ignore[assignment]
        links[row + 1], heads[rank] = heads[rank], row + 1  # Rows count from 1, so that 0 ends a chain.
        words[rank >> 6] |= 1 << (rank & 63)
        used |= 1 << (rank >> 6)
    total = squares = 0.0
    for c in range(len(totals)):
        total += totals[c]
        squares += totals[c] * totals[c]
        left[c] = 0
    weight, left_squares, right_squares, best, cut, previous = 0.0, 0.0, squares, -1.0, -1, -1
    while used:
        word = simd.trailing_zeros(used)
        used &= used - 1
        bits, words[word] = words[word], 0
        while bits:
            rank = word * 64 + simd.trailing_zeros(bits)
            bits &= bits - 1
            rest = total - weight
            purity = left_squares * rest + right_squares * weight
            if purity > best * weight * rest and previous >= 0 and rest > 1e-9 * total:
                best, cut = purity / (weight * rest), previous
            link, heads[rank], previous = heads[rank], 0, rank
            while link:
                c, w = y[link - 1], weights[link - 1]
                left_squares += w * (2 * left[c] + w)
                right_squares -= w * (2 * (totals[c] - left[c]) - w)
                left[c] += w
                weight += w
                link = links[link]
    return max(best - squares / total, 0.0) if cut >= 0 else -1.0, float(cut)


@_per_node
def _push(stack: Array, top: int, entry: tuple[int, ...]) -> int:
    for i in range(len(entry)):
        stack[top, i] = entry[i]
    return top + 1
