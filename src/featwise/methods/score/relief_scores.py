"""The scores of ReliefF and MultiSURF, computed block by block."""

import numpy as np

from featwise.arrays import Array
from featwise.kernels.relief_neighbours import choose_near, choose_nearest
from featwise.kernels.threads import imap
from featwise.methods.score import relief_symmetry as symmetry
from featwise.methods.score.relief_table import BLOCK, PackedTable, aligned

_MOST_WORK = 4.5e11
"""Cells compared, past which a sample of rows is scored in place of all."""
_LEAST_SAMPLE = 1000
_PAIR_WORK = 50
"""What a pair of rows costs besides its distance, in cells."""
_LEAST_THREADED_WORK = 1e8
_LEAST_TASK = 1e7
_TASKS = 24
_TALL = 100_000
"""Past this many rows blocks are narrow, since each thread holds a block's distances to all rows."""


class Neighbourhoods:
    """Labelled rows, ready to be scored by their ``k`` nearest neighbours, or by MultiSURF's if ``k`` is ``None``.

    ``weights`` say how much a row counts in the mean and in the class shares. Rows of weight 0 are left out.
    """

    def __init__(
        self, values: Array, levels: Array, y: Array, weights: Array | None, k: int | None, n_jobs: int | None
    ) -> None:
        rows = np.argsort(y, kind="stable")
        votes = np.ones(len(y)) if weights is None else weights[rows] / weights.max()
        rows, votes = rows[votes > 0], votes[votes > 0]
        counts = np.bincount(y[rows])
        counts = counts[counts > 0]
        self.y = np.repeat(np.arange(len(counts)), counts)
        self.votes = votes / votes.sum()
        self.priors = np.bincount(self.y, self.votes)
        self.bounds = np.append(0, np.cumsum(counts))
        self.k = None if k is None else int(min(k, counts.max()))
        self.packed = PackedTable(values, levels, rows, n_jobs)
        self.n_jobs = n_jobs

    def __len__(self) -> int:
        return len(self.y)

    @property
    def _row_work(self) -> int:
        """The work of scoring one row, in cells compared."""
        if self.k is None:
            return len(self) * (3 * self.packed.effort + len(self.packed.nominal) + 2 * _PAIR_WORK)
        return len(self) * (self.packed.effort + self.k + _PAIR_WORK)

    def affordable(self) -> int:
        """Return how many rows can be scored in seconds rather than minutes."""
        if len(self) * self._row_work <= _MOST_WORK:
            return len(self)
        return min(len(self), max(_LEAST_SAMPLE, int(_MOST_WORK / 5 / self._row_work)))

    def scores(self, n_scored: int, seed: int) -> Array:
        """Return each column's score, averaged over ``n_scored`` rows. Their neighbours come from all the rows."""
        if len(self.priors) < 2:
            return np.zeros(self.packed.n_columns)
        rows, votes = (np.arange(len(self)), self.votes) if n_scored >= len(self) else self._sample(n_scored, seed)
        n_jobs = self.n_jobs if len(rows) * self._row_work >= _LEAST_THREADED_WORK else 1
        totals, doubtful = self._sum_over(rows, votes, False, n_jobs)
        if doubtful.any():
            totals += self._sum_over(rows[doubtful], votes[doubtful], True, n_jobs)[0]
        # Rounding lets equal scores tie, whatever the order in which the rows were added.
        return np.asarray(totals.round(12) + 0.0)

    def _sum_over(self, rows: Array, votes: Array, exact: bool, n_jobs: int | None) -> tuple[Array, Array]:
        """Return what ``rows`` add to the scores, and a mask of those left out because they need exact distances."""
        packed, size = self.packed, BLOCK if len(self) <= _TALL else BLOCK // 2
        blocks = np.append(rows, np.zeros(-len(rows) % size, rows.dtype)).reshape(-1, size)
        votes = np.append(votes, np.zeros(-len(rows) % size)).reshape(-1, size)
        doubts = np.zeros(len(blocks), np.int64)
        choose = self._chooser(blocks, votes, len(rows), exact, doubts, n_jobs)

        def add_blocks(start: int) -> Array:
            table, chosen = aligned(packed.height, size), np.empty(len(self), np.int64)
            sums = packed.new_sums()
            for i in range(start, min(start + step, len(blocks))):
                choose(i, table, chosen)
                packed.add(blocks[i], table, chosen, sums, many=self.k is None)
            return sums

        step = max(2, len(blocks) // _TASKS, int(_LEAST_TASK / (size * self._row_work)))
        sums = sum(imap(add_blocks, range(0, len(blocks), step), n_jobs), packed.new_sums())
        return packed.by_column(sums), (doubts[:, None] >> np.arange(size) & 1).ravel()[: len(rows)] > 0

    def _sample(self, count: int, seed: int) -> tuple[Array, Array]:
        """Draw rows at even steps through the classes, in an order that comes from the rows' contents."""
        rng = np.random.default_rng(seed)
        order = np.lexsort((self.packed.fingerprints(rng), self.y))
        steps = np.searchsorted(np.cumsum(self.votes[order])[:-1], (np.arange(count) + rng.random()) / count)
        rows, times = np.unique(order[steps], return_counts=True)
        return rows, times / count

    def _chooser(
        self, blocks: Array, votes: Array, count: int, exact: bool, doubts: Array, n_jobs: int | None
    ) -> symmetry.Choose:
        """Return what chooses neighbours for the first ``count`` rows of ``blocks``, and notes its ``doubts``."""
        packed, size = self.packed, blocks.shape[1]
        error = 0.0 if exact else packed.error
        symmetric = count == len(self) and symmetry.pays(packed)
        stored = symmetry.measure_once(packed, blocks, exact, n_jobs) if symmetric else None

        def choose(i: int, table: Array, chosen: Array) -> None:
            if stored:
                stored(i, table)
            else:
                packed.distances(blocks[i], 0, table, exact)
            if self.k is None:
                doubts[i] = choose_near(table, blocks[i], self.bounds, votes[i], error, chosen)
            else:
                doubts[i] = choose_nearest(table, blocks[i], self.bounds, votes[i], self.priors, self.k, error, chosen)
            chosen &= ~int(doubts[i]) & ((1 << min(size, count - i * size)) - 1)

        return symmetry.choose_once(packed, choose, self.y, n_jobs) if symmetric and self.k is None else choose
