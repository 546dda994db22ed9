"""Each feature as a ranking of the rows that puts the rare class first."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from featwise.arrays import Array
from featwise.evaluation.task import make_folds
from featwise.kernels.fusion import fusion_performance, training_ranks
from featwise.kernels.threads import map_blocks
from featwise.operations.fusion import RankFusion, level_slots
from featwise.table import Labelled

Subset = tuple[int, ...]
"""The columns of one fused feature, in order."""

MAX_SIZE = 30
"""No fused feature has more members, so that summed ranks fit in 32 bits."""

_RATE_FOLDS = 5
_PRIOR_ROWS = 10
_BLOCK_CELLS = 1 << 18
_BLOCK_SUMS = 1 << 23


@dataclass(frozen=True)
class Rankings:
    """A row of oriented ranks per feature: whole numbers from 0 to ``top``, the ``n_rare`` rare rows' first."""

    ranks: Array
    top: int
    n_rare: int
    descending: Array

    def performance(self, subsets: Array, n_jobs: int | None = None) -> Array:
        """Return the rare class's share of the ``n_rare`` rows that each subset's mean rank puts first."""
        members = np.ascontiguousarray(subsets, np.int32)

        def score(start: int, stop: int) -> Array:
            return fusion_performance(self.ranks, self.n_rare, self.top, members[start:stop])

        block = max(1, _BLOCK_SUMS // self.ranks.shape[1])
        return np.concatenate([np.empty(0), *map_blocks(score, len(members), block, n_jobs)])


def learn_rankings(data: Labelled, rare: int, seed: int, n_jobs: int | None = None) -> Rankings:
    """Rank the rows by every feature, from whichever end serves the class ``rare`` better."""
    n, width = data.table.shape
    rows = np.argsort(data.y != rare, kind="stable")
    m = int(data.class_counts[rare])
    values = data.table.dense().T
    held_out = {j: rates[1] for j, rates in learn_rates(data, rare, seed).items()}
    top = _scale(n, data.table.has_missing)
    ranks = np.empty((width, n), np.int32)

    def rank(start: int, stop: int) -> None:
        block = np.take(values[start:stop], rows, axis=1).astype(np.float64, order="C", copy=False)
        for j in held_out.keys() & range(start, stop):
            block[j - start] = held_out[j][rows]
        training_ranks(block, np.argsort(block, axis=1), top, ranks[start:stop])

    map_blocks(rank, width, max(1, _BLOCK_CELLS // n), n_jobs)
    rising = Rankings(ranks, top, m, np.zeros(width, bool))
    singles = np.arange(width)[:, None]
    up, down = (side.performance(singles, n_jobs) for side in (rising, replace(rising, ranks=top - ranks)))
    rare_is_high = ranks[:, :m].sum(axis=1, dtype=np.int64) >= m * (top // 2)
    # Rates always descend: held-out rates of a useless column fall where the rare rows are, which is no signal.
    descending = np.where(up == down, rare_is_high, down > up) | data.table.schema.nominal
    np.subtract(top, ranks, out=ranks, where=descending[:, None])
    return replace(rising, descending=descending)


def _scale(n: int, has_missing: bool) -> int:
    """Return the whole number that stands for rank 1. Ranks are multiples of 1/(2n), but gaps change a column's n."""
    half = 2**30 // MAX_SIZE
    if n > half:
        return 2 * half
    return 2 * n * (half // n if has_missing else 1)


def learn_rates(data: Labelled, rare: int, seed: int) -> dict[int, tuple[Array, Array]]:
    """Return, for each nominal column, the rare-class rate of each level, and each row's rate by the other folds.

    Rates are shrunk towards the overall one, which is all that a new level gets.
    """
    schema = data.table.schema
    if not schema.categories:
        return {}
    is_rare = data.y == rare
    prior = is_rare.mean()
    folds = make_folds(data, _RATE_FOLDS, seed)

    def rates(slots: Array, hits: Array, size: int) -> Array:
        counts = np.bincount(slots, minlength=size)
        return np.asarray(prior + (np.bincount(slots, hits, size) - prior * counts) / (counts + _PRIOR_ROWS))

    learned = {}
    for j, levels in schema.categories.items():
        slots, size = level_slots(data.table.values[:, j], len(levels)), len(levels) + 2
        held_out = np.full(len(data), prior)
        if slots.min() < slots.max():  # Or the folds' slight differences would make a constant column vary.
            for train, test in folds:
                held_out[test] = rates(slots[train], is_rare[train], size)[slots[test]]
        learned[j] = rates(slots, is_rare, size), held_out
    return learned


def learn_fusion(
    data: Labelled, rare: int, subsets: Sequence[Subset], descending: Array, seed: int
) -> tuple[RankFusion, Array]:
    """Return the operation that fuses ``subsets`` for new rows, and the fused values of the training rows.

    The two differ only through nominal members, for which no training row sees its own label.
    """
    columns = np.unique(np.concatenate(subsets))
    members = data.with_table(data.table.take(columns))
    values, rates = list(members.table.dense().T), [np.empty(0)] * len(columns)
    for j, (of_level, of_row) in learn_rates(members, rare, seed).items():
        rates[j], values[j] = of_level, of_row
    known = (column[~np.isnan(column)] for column in values)
    references = tuple(np.sort(column) if column.size else np.zeros(1) for column in known)
    places = tuple(np.searchsorted(columns, subset) for subset in subsets)
    operation = RankFusion(columns, references, descending[columns], tuple(rates), places)
    return operation, operation.fuse(values)
