"""The scores of ReliefF and MultiSURF, computed block by block."""

from collections.abc import Callable

import numpy as np

from featwise.arrays import Array
from featwise.kernels.lanes import LANES
from featwise.kernels.relief_distances import unfold
from featwise.kernels.relief_neighbours import choose_near, choose_nearest
from featwise.kernels.threads import imap, map_blocks
from featwise.methods.score.relief_space import BLOCK, Space

_MOST_WORK = 3e11
"""Cells compared, past which a sample of rows is scored in place of all."""
_LEAST_SAMPLE = 1000
_LEAST_THREADED_WORK = 3e7
_TASKS = 64
_TALL = 100_000
"""Past this many rows blocks are narrow, since each thread holds a block's distances to all rows."""
_TRIANGLE_ROWS, _TRIANGLE_EFFORT = 5600, 64
"""Each distance is computed once and kept if that takes under 128 MB and is quicker than computing it twice."""


class Neighbourhoods:
    """Labelled rows, ready to be scored by their ``k`` nearest neighbours, or by MultiSURF's if ``k`` is ``None``.

    ``weights`` say how much a row counts in the mean and in the class shares. Rows of weight 0 are left out.
    """

    def __init__(self, values: Array, levels: Array, y: Array, weights: Array | None, k: int | None) -> None:
        rows = np.argsort(y, kind="stable")
        votes = np.ones(len(y)) if weights is None else weights[rows] / weights.max()
        rows, votes = rows[votes > 0], votes[votes > 0]
        _, self.y, counts = np.unique(y[rows], return_inverse=True, return_counts=True)
        self.votes = votes / votes.sum()
        self.priors = np.bincount(self.y, self.votes)
        self.bounds = np.append(0, np.cumsum(counts))
        self.k = None if k is None else int(min(k, counts.max()))
        self.space = Space(values, levels, rows)

    def __len__(self) -> int:
        return len(self.y)

    @property
    def _row_work(self) -> int:
        """The work of scoring one row, in cells compared."""
        if self.k is None:
            return len(self) * (2 * self.space.effort + len(self.space.nominal) + 20)
        return len(self) * (self.space.effort + self.k)

    def affordable(self) -> int:
        """Return how many rows can be scored in seconds rather than minutes."""
        if len(self) * self._row_work <= _MOST_WORK:
            return len(self)
        return min(len(self), max(_LEAST_SAMPLE, int(_MOST_WORK / 4 / self._row_work)))

    def scores(self, n_scored: int, rng: np.random.Generator, n_jobs: int | None) -> Array:
        """Return each column's score, averaged over ``n_scored`` rows. Their neighbours come from all the rows."""
        if len(self.priors) < 2:
            return np.zeros(self.space.n_columns)
        rows, votes = (np.arange(len(self)), self.votes) if n_scored >= len(self) else self._sample(n_scored, rng)
        n_jobs = n_jobs if len(rows) * self._row_work >= _LEAST_THREADED_WORK else 1
        size = BLOCK if len(self) <= _TALL else LANES
        blocks = np.append(rows, np.zeros(-len(rows) % size, rows.dtype)).reshape(-1, size)
        votes = np.append(votes, np.zeros(-len(rows) % size)).reshape(-1, size)
        measure = self._measurer(blocks, len(rows) == len(self), n_jobs)

        def score_blocks(indices: Array) -> tuple[Array, Array]:
            table, chosen = np.empty((self.space.height, size)), np.empty(len(self), np.int64)
            sums = self.space.new_sums()
            for index in indices.tolist():
                measure(index, table)
                self._choose(blocks[index], votes[index], table, chosen)
                if (index + 1) * size > len(rows):
                    chosen &= (1 << len(rows) % size) - 1  # The rest of the last block is padding.
                self.space.add(blocks[index], table, chosen, *sums)
            return sums

        tasks = np.array_split(np.arange(len(blocks)), min(_TASKS, -(-len(blocks) // 2)))
        sums, uses = self.space.new_sums()
        for more_sums, more_uses in imap(score_blocks, tasks, n_jobs):
            sums += more_sums
            uses += more_uses
        # Rounding lets equal scores tie, whatever the order in which the rows were added.
        return np.asarray(self.space.by_column(sums, uses).round(13) + 0.0)

    def _sample(self, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """Draw rows at even steps through the classes, in an order that comes from the rows' contents."""
        order = np.lexsort((self.space.fingerprints(rng), self.y))
        steps = np.searchsorted(np.cumsum(self.votes[order])[:-1], (np.arange(count) + rng.random()) / count)
        rows, times = np.unique(order[steps], return_counts=True)
        return rows, times / count

    def _measurer(self, blocks: Array, all_rows: bool, n_jobs: int | None) -> Callable[[int, Array], None]:
        """Return a function that writes a block's distances to all rows, given the block's index."""
        space = self.space
        if not all_rows or len(self) > _TRIANGLE_ROWS or space.effort < _TRIANGLE_EFFORT:
            return lambda index, out: space.distances(blocks[index], 0, out)
        starts = np.append(0, np.cumsum(np.arange(space.height, 0, -BLOCK)))
        triangle = np.empty((starts[-1], BLOCK))
        map_blocks(
            lambda i, j: space.distances(blocks[i], i * BLOCK, triangle[starts[i] : starts[j]]), len(blocks), 1, n_jobs
        )
        return lambda index, out: unfold(triangle, starts, index, out)

    def _choose(self, block: Array, votes: Array, table: Array, chosen: Array) -> None:
        hits = np.arange(len(self.priors))[:, None] == self.y[block]
        if self.k is None:
            choose_near(table, block, self.bounds, np.where(hits, -votes, votes), chosen)
        else:
            misses = np.where(hits, 0, self.priors[:, None])
            shares = (misses / misses.sum(axis=0) - hits) * votes
            choose_nearest(table, block, self.bounds, shares, self.k, chosen)
