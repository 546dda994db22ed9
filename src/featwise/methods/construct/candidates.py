"""Which subsets of the features are worth fusing."""

from bisect import bisect_right
from collections.abc import Iterator
from math import comb

import numpy as np

from featwise.arrays import Array
from featwise.errors import InputError, warn
from featwise.methods.construct.rankings import MAX_SIZE, Rankings, Subset

_MOST_CANDIDATES = 500_000
_MOST_SUMS = 4_000_000_000
_FEWEST_CANDIDATES = 100


def default_max_candidates(n_rows: int) -> int:
    """Return how many subsets can be scored in a few seconds."""
    return min(_MOST_CANDIDATES, max(_FEWEST_CANDIDATES, _MOST_SUMS // n_rows))


def choose_pool(rankings: Rankings, k: int, exhaustive: bool, limit: int) -> Array:
    """Return the features that may be fused, so that their subsets of 2 to ``k`` number at most ``limit``.

    An exhaustive search takes the ``k`` best or refuses. The other takes all, or as many of the best as fit.
    """
    varying = np.flatnonzero(np.ptp(rankings.ranks, axis=1))
    best_first = varying[np.argsort(-rankings.performance(varying[:, None]), kind="stable")]
    pool = best_first[:k] if exhaustive else best_first
    fitting = bisect_right(range(1, len(pool) + 1), limit, key=lambda width: _count_subsets(width, k))
    if fitting < len(pool):
        if exhaustive:
            raise InputError(
                f"Fusing every subset of {len(pool):,} features makes more than {limit:,} candidates. "
                f"Lower k to {fitting}, or raise max_candidates."
            )
        warn(
            f"Fusing {len(pool):,} features makes more than {limit:,} candidates, so only the {fitting:,} "
            "that perform best alone are fused. Raise max_candidates to try more."
        )
    return np.sort(pool[:fitting])


def best_subsets(
    rankings: Rankings, pool: Array, k: int, min_diversity: float, count: int, n_jobs: int | None = None
) -> tuple[dict[Subset, float], int]:
    """Return the ``count`` best subsets of 2 to ``k`` features with their performance, and how many were scored.

    Ties go to the smaller subset, then to the lower columns.
    """
    found: list[tuple[Subset, float]] = []
    scored = 0
    for places in _grow_subsets(_partners(rankings, pool, min_diversity), k):
        subsets = pool[places]
        performance = rankings.performance(subsets, n_jobs)
        best = np.argsort(-performance, kind="stable")[:count]
        found += zip(map(tuple, subsets[best].tolist()), performance[best].tolist(), strict=True)
        scored += len(subsets)
    return dict(sorted(found, key=lambda pair: -pair[1])[:count]), scored


def _count_subsets(width: int, k: int) -> int:
    return sum(comb(width, size) for size in range(2, min(k, width, MAX_SIZE) + 1))


def _partners(rankings: Rankings, pool: Array, min_diversity: float) -> Array:
    """Return a matrix that marks, for each feature, the later ones that rank the rows differently enough."""
    allowed = np.ones((len(pool), len(pool)), bool)
    if min_diversity and len(pool) > 1:
        allowed = 1 - np.corrcoef(rankings.ranks[pool]) >= min_diversity
    return np.triu(allowed, 1)


def _grow_subsets(partners: Array, k: int) -> Iterator[Array]:
    """Yield, size by size and in lexical order, the subsets in which every two members are partners."""
    subsets, open_to = np.arange(len(partners))[:, None], partners
    largest = min(k, len(partners), MAX_SIZE)
    for size in range(2, largest + 1):
        parents, added = np.nonzero(open_to)
        subsets = np.column_stack([subsets[parents], added])
        yield subsets
        if size < largest:
            open_to = open_to[parents] & partners[added]
