"""Extremely randomised trees that vote while they grow, so that none is ever stored."""

import numpy as np

from featwise.arrays import Array
from featwise.kernels.compile import kernel


@kernel(inline="always")
def _draw(state: Array, below: int) -> int:
    """Return a number from 0 up to ``below``, by Knuth's linear congruential generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64(((state[0] >> np.uint64(32)) * np.uint64(below)) >> np.uint64(32))  # type: ignore[return-value]


@kernel()
def _partition(rows: Array, column: Array, cut: float) -> int:
    """Move the rows whose value is at most ``cut`` to the front, and return their number."""
    front = 0
    for i in range(len(rows)):
        row = rows[i]
        rows[i] = rows[front]
        rows[front] = row
        front += column[row] <= cut
    return front


@kernel()
def _split(
    columns: Array, y: Array, rows: Array, counts: Array, tries: int, order: Array, state: Array
) -> tuple[int, float]:
    """Return the best by Gini impurity of ``tries`` random cuts in columns that vary, or -1 if none does.

    A cut lies midway between two rows' values, so skew and outliers do not matter. ``counts[0]`` has the rows' classes.
    """
    n, best, best_cut, purest = len(rows), -1, 0.0, 0.0
    whole, left = counts[0], counts[1]
    for drawn in range(len(order)):
        other = drawn + _draw(state, len(order) - drawn)
        order[drawn], order[other] = order[other], order[drawn]
        column = columns[order[drawn]]
        one = two = column[rows[_draw(state, n)]]
        start = _draw(state, n)
        for i in range(start, start + n):
            two = column[rows[i - n if i >= n else i]]
            if two != one:
                break
        if two == one:
            continue
        cut = (np.float64(one) + np.float64(two)) / 2
        for k in range(len(left)):
            left[k] = 0
        for row in rows:
            left[y[row]] += column[row] <= cut
        size = below = above = 0
        for k in range(len(left)):
            size += left[k]
            below += left[k] * left[k]
            above += (whole[k] - left[k]) * (whole[k] - left[k])
        purity = below / size + above / (n - size)
        if purity > purest:
            best, best_cut, purest = order[drawn], cut, purity
        tries -= 1
        if not tries:
            break
    return best, best_cut


@kernel()
def vote_while_growing(
    known: Array, y: Array, new: Array, n_trees: int, tries: int, state: Array, rows: Array, votes: Array
) -> None:
    """Add each tree's class shares for the ``new`` rows to ``votes``. A branch that no new row takes is not grown.

    Both tables are float32 and transposed. ``rows`` numbers the known rows and then, from 0 again, the new ones.
    """
    n = len(y)
    counts, pending = np.empty((2, votes.shape[1]), np.int64), np.empty((n + 1, 4), np.int64)
    order = np.arange(len(known))
    for _ in range(n_trees):
        pending[0, 0], pending[0, 1], pending[0, 2], pending[0, 3] = 0, n, n, len(rows)
        depth = 1
        while depth:
            depth -= 1
            first, stop, new_first, new_stop = (
                pending[depth, 0],
                pending[depth, 1],
                pending[depth, 2],
                pending[depth, 3],
            )
            if new_first == new_stop:
                continue
            own, arrived = rows[first:stop], rows[new_first:new_stop]
            for k in range(votes.shape[1]):
                counts[0, k] = 0
            for row in own:
                counts[0, y[row]] += 1
            j, cut = -1, 0.0
            if counts[0, y[own[0]]] < len(own):
                j, cut = _split(known, y, own, counts, tries, order, state)
            if j < 0:
                for row in arrived:
                    for k in range(votes.shape[1]):
                        votes[row, k] += counts[0, k] / len(own)
                continue
            middle, new_middle = first + _partition(own, known[j], cut), new_first + _partition(arrived, new[j], cut)
            pending[depth, 1], pending[depth, 3] = middle, new_middle
            depth += 1
            pending[depth, 0], pending[depth, 1], pending[depth, 2], pending[depth, 3] = (
                middle,
                stop,
                new_middle,
                new_stop,
            )
            depth += 1
