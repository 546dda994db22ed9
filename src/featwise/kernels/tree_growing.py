"""Growing classification trees, with one of two rules for cutting a column.

``grow`` takes the best cut by Gini impurity, to learn what each column contributes. A node never sorts: its rows are
chained by rank, and a two-level bit set leads from one occupied rank to the next. ``vote_while_growing`` takes a
random cut, as extremely randomised trees do, and sends new rows down each tree as it grows. Neither stores a tree.
``grow_stored`` does, by either rule.
"""

from typing import NamedTuple

import numpy as np

from featwise.arrays import Array
from featwise.kernels import simd
from featwise.kernels.compile import kernel

Arrays = tuple[Array, Array, Array]
MAX_RANKS = 64 * 64
_LARGEST = float(np.finfo(np.float64).max)
_per_node = kernel(_nrt=False, forceinline=True)
"""For what runs at every node, where counting references to arrays would cost more than the work."""


class StoredTree(NamedTuple):
    """A tree in the layout of ``operations.trees.Trees``, with each node's fall in Gini impurity.

    The leaves of one class are numbered as the classes are, and take no room. Those in ``mixed_leaves`` follow them.
    """

    root: int
    nodes: Array
    thresholds: Array
    mixed_leaves: Array
    gains: Array


class _Store(NamedTuple):
    """What storing a tree takes. The last of ``nodes`` is the root's parent; ``mixed_leaf_of`` has a number per row."""

    values: Array
    min_leaf: int
    nodes: Array
    thresholds: Array
    mixed_leaf_of: Array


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
    return _grow(ranks, y, weights, rows[:size], n_classes, tries, max_depth, draws, chains, None, None)


@kernel()
def vote_while_growing(known: Array, y: Array, new: Array, n_trees: int, tries: int, seed: int, votes: Array) -> None:
    """Add each tree's class shares for the ``new`` rows to ``votes``. Both tables are float32 and transposed."""
    rows, weights = np.arange(len(y), dtype=np.uint32), np.ones(len(y), np.int64)
    draws = np.full(1, seed, np.uint64), np.arange(len(known))
    voters = new, np.arange(len(votes), dtype=np.uint32), votes
    for _ in range(n_trees):
        _grow(known, y, weights, rows, votes.shape[1], tries, len(y), draws, None, voters, None)


def grow_stored(
    values: Array,
    ranks: Array | None,
    y: Array,
    weights: Array,
    n_classes: int,
    tries: int,
    max_depth: int,
    min_leaf: int,
    seed: int,
) -> StoredTree:
    """Grow a tree on the rows that have weight: by the best cuts of ``ranks``, or without them by random cuts.

    ``values`` is the table in float64, transposed, with infinity for a missing number.
    """
    rows = np.flatnonzero(weights > 0).astype(np.uint32)
    draws = np.array([seed], np.uint64), np.arange(len(values))
    store = _Store(values, min_leaf, np.zeros((len(rows), 4), np.int32), np.empty(len(rows)), np.zeros(len(y), np.intp))
    columns, chains = values, None
    if ranks is not None:
        columns = ranks
        chains = np.zeros(MAX_RANKS, np.uint32), np.empty(len(y) + 1, np.uint32), np.zeros(64, np.int64)
    _, gains, _ = _grow(columns, y, weights, rows, n_classes, tries, max_depth, draws, chains, None, store)
    leaf_of = store.mixed_leaf_of[rows]
    totals = np.bincount(leaf_of * n_classes + y[rows], weights[rows], (leaf_of.max() + 1) * n_classes)
    mixed = totals.reshape(-1, n_classes)[1:]  # The rows of pure leaves have the number 0.
    nodes, thresholds = store.nodes[: len(gains)].copy(), store.thresholds[: len(gains)].copy()
    return StoredTree(int(store.nodes[-1, 2]), nodes, thresholds, mixed / mixed.sum(axis=1)[:, None], gains.copy())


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
    store: _Store | None,
) -> Arrays:
    """Grow one tree, depth first. ``draws`` holds the random state, and the columns in the order of the last draw.

    With ``chains`` it takes the best cuts, and otherwise random ones. With ``voters`` (new columns, their rows and
    their votes) it ignores weights, and leaves out the branches that no new row takes. With ``store`` it writes the
    tree down. Numba compiles away whatever is ``None``.
    """
    state, order = draws
    split_columns, gains, parents = np.empty(len(rows), np.intp), np.empty(len(rows)), np.empty(len(rows), np.intp)
    constants = np.empty(len(rows), np.intp)
    totals, left = np.empty(n_classes, weights.dtype), np.empty(n_classes, weights.dtype)
    tolerance = 0.0 if chains is None else 1e-12
    min_leaf = 1 if store is None else store.min_leaf
    count = new_middle = n_mixed = 0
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
        splits = mixed and depth < max_depth and len(own) >= 2 * min_leaf
        n_constant = 0 if parent < 0 else constants[parent]
        for place in range(n_constant, len(order) if splits else 0):
            if chains is None or tries < len(order):
                other = place + _draw(state, len(order) - place)
                order[place], order[other] = order[other], order[place]
            if chains is not None:
                gain, at = _best_cut(columns[order[place]], own, y, weights, totals, left, min_leaf, chains)
            else:
                gain, at = -1.0, _random_cut(columns[order[place]], own, state)
                if not np.isnan(at) and voters is None:
                    gain = _weighted_gain(columns[order[place]], at, own, y, weights, totals, left, min_leaf)
                elif not np.isnan(at):
                    gain = _purity(columns[order[place]], at, own, y, totals, left)
            if gain > best + tolerance * abs(best):
                best, column, cut = gain, order[place], at
            if store is not None and (np.isnan(at) if chains is None else gain < 0):
                # It cannot split any node below either, so it moves to the front, which those pass over.
                order[place], order[n_constant] = order[n_constant], order[place]
                n_constant += 1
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
        if store is not None:
            link = count if column >= 0 else ~np.intp(y[own[0]])
            if mixed and column < 0:
                link = ~np.intp(n_classes + n_mixed)
                n_mixed += 1
                for row in own:
                    store.mixed_leaf_of[row] = n_mixed
            # The right child is grown first, and no child is node 0.
            store.nodes[parent, 1 if store.nodes[parent, 2] else 2] = link
        if column >= 0:
            middle = start + _partition(own, columns[column], cut)
            if store is not None:
                between, missing_left = _border(store.values[column], own, middle - start)
                store.nodes[count, 0], store.nodes[count, 3] = column, missing_left
                store.thresholds[count] = cut if chains is None else between
            split_columns[count], gains[count], parents[count] = column, best, parent
            constants[count] = n_constant
            if depth + 1 < max_depth or store is not None:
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
def _midway(low: float, high: float) -> float:
    """Return a threshold that parts two values, or every number from the missing ones if ``high`` is infinite."""
    middle = min(low / 2 + high / 2, _LARGEST)
    return middle if middle < high else low


@kernel()
def _border(column: Array, rows: Array, n_left: int) -> tuple[float, bool]:
    """Return the threshold between the first ``n_left`` rows and the rest, and whether a missing value goes left.

    If none of these rows lacks a value, one that does goes with the greater number of them.
    """
    low, high, top = -np.inf, np.inf, -np.inf
    for i in range(n_left):
        low = max(low, column[rows[i]])
    for i in range(n_left, len(rows)):
        high, top = min(high, column[rows[i]]), max(top, column[rows[i]])
    return _midway(low, high), top < np.inf and 2 * n_left > len(rows)


@_per_node
def _random_cut(column: Array, rows: Array, state: Array) -> float:
    """Return a random cut, or NaN if the column is constant.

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
        return np.nan
    return _midway(np.float64(min(one, two)), np.float64(max(one, two)))


@_per_node
def _purity(column: Array, cut: float, rows: Array, y: Array, totals: Array, left: Array) -> float:
    """Return a cut's fall in impurity plus a constant of the node, counting in whole rows."""
    for c in range(len(left)):
        left[c] = 0
    for row in rows:
        left[y[row]] += column[row] <= cut
    size = below = above = 0
    for c in range(len(left)):
        size += left[c]
        below += left[c] * left[c]
        above += (totals[c] - left[c]) * (totals[c] - left[c])
    return below / size + above / (len(rows) - size)


@_per_node
def _weighted_gain(
    column: Array, cut: float, rows: Array, y: Array, weights: Array, totals: Array, left: Array, min_leaf: int
) -> float:
    """Return a cut's fall in weighted impurity, or -1 if it leaves too little on one side."""
    for c in range(len(left)):
        left[c] = 0
    size = 0
    for row in rows:
        goes_left = column[row] <= cut
        left[y[row]] += weights[row] * goes_left
        size += goes_left
    weight = total = below = above = squares = 0.0
    for c in range(len(left)):
        weight += left[c]
        total += totals[c]
        below += left[c] * left[c]
        above += (totals[c] - left[c]) * (totals[c] - left[c])
        squares += totals[c] * totals[c]
    if min(size, len(rows) - size) < min_leaf or weight == total:
        return -1.0
    return max(below / weight + above / (total - weight) - squares / total, 0.0)


@_per_node
def _best_cut(
    ranks: Array, rows: Array, y: Array, weights: Array, totals: Array, left: Array, min_leaf: int, chains: Arrays
) -> tuple[float, float]:
    """Return the largest fall in weighted impurity, or -1 if no cut is allowed, and the last rank on its left."""
    heads, links, words = chains
    used = size = 0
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
            allowed = min_leaf == 1 or min_leaf <= size <= len(rows) - min_leaf
            if purity > best * weight * rest and previous >= 0 and rest > 1e-9 * total and allowed:
                best, cut = purity / (weight * rest), previous
            link, heads[rank], previous = heads[rank], 0, rank
            while link:
                c, w = y[link - 1], weights[link - 1]
                left_squares += w * (2 * left[c] + w)
                right_squares -= w * (2 * (totals[c] - left[c]) - w)
                left[c] += w
                weight += w
                size += 1
                link = links[link]
    return max(best - squares / total, 0.0) if cut >= 0 else -1.0, float(cut)


@_per_node
def _push(stack: Array, top: int, entry: tuple[int, ...]) -> int:
    for i in range(len(entry)):
        stack[top, i] = entry[i]
    return top + 1
