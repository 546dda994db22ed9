"""Selection by the splits of a tree or a forest."""

from dataclasses import KW_ONLY
from math import log2, sqrt

import numpy as np

from featwise.arrays import Array
from featwise.kernels.gini import grow
from featwise.kernels.threads import map_blocks
from featwise.methods.base import Seed, check_number, estimator
from featwise.methods.cost import Size
from featwise.methods.score.ranker import Ranker
from featwise.methods.select.embedded.design import ranked_columns, row_weights
from featwise.methods.select.weighted import WeightedSelector, weighty_rows
from featwise.table import Labelled

_LONE_ROW_GAIN = 2
"""Setting one row apart from a node of another class lowers the impurity by just under twice its weight."""
_TREES_PER_BLOCK = 10
_THREADS_FROM_ROWS = 500


@estimator
class TreeSelector(Ranker, WeightedSelector):
    """Keeps the columns on which a pruned classification tree splits (Breiman et al. 1984).

    ``scores_`` is each column's share of the tree's fall in Gini impurity. Equally good splits go to the earlier
    column, and a missing number counts as the largest.

    Parameters
    ----------
    pruning : a branch stays if it removes this share of the root's impurity per split; 0 keeps the whole tree
        By default 0.01, but more than is gained by setting one row apart.
    max_depth : the most splits from the root to a leaf
    balanced : every class counts the same, however rare

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from featwise import TreeSelector
    >>> TreeSelector().fit(*load_iris(return_X_y=True)).get_support().tolist()
    [False, False, True, True]
    """

    _: KW_ONLY
    pruning: float | None = None
    max_depth: int | None = None
    balanced: bool = False

    def cost(self, size: Size) -> float:
        return 0.001 + 1.2e-8 * size.cells * log2(size.rows + 1)

    def _score(self, data: Labelled) -> Array:
        if self.pruning is not None:
            check_number("pruning", self.pruning, 0, 1)
        data = weighty_rows(data)
        (ranks, origins), weights = ranked_columns(data.table), row_weights(data, self.balanced)
        y, depth = data.y.astype(np.uint32), depth_limit(self.max_depth, data)
        columns, gains, parents = grow(ranks, y, weights.copy(), data.n_classes, len(ranks), depth, 0)
        totals = np.bincount(data.y, weights)
        impurity = totals.sum() - totals @ totals / totals.sum()
        price = (
            max(0.01 * impurity, _LONE_ROW_GAIN * weights.min()) if self.pruning is None else self.pruning * impurity
        )
        stays = _pruned(gains, parents, price)
        # The first split of an exclusive or gains nothing, yet the tree needs it.
        needed = np.maximum(gains[stays], 1e-12 * totals.sum())
        return _shares(np.bincount(origins[columns[stays]], needed, data.table.schema.width))


@estimator
class ForestSelector(Ranker, WeightedSelector):
    """Ranks columns by their mean share of the fall in Gini impurity in a random forest (Breiman 2001).

    ``"auto"`` keeps the columns above the mean. The measure favours columns with many distinct values.

    Parameters
    ----------
    n_trees : each grows on a bootstrap sample, and tries the square root of the number of columns at each split
    max_depth : the most splits from the root to a leaf
    balanced : every class counts the same, however rare

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from featwise import ForestSelector
    >>> ForestSelector().fit(*load_iris(return_X_y=True)).get_support().tolist()
    [False, False, True, True]
    """

    _: KW_ONLY
    n_trees: int = 100
    max_depth: int | None = None
    balanced: bool = False
    random_state: Seed = 0
    n_jobs: int | None = None

    def cost(self, size: Size) -> float:
        return forest_cost(size, self.n_trees, self.max_depth)

    def may_hang(self, size: Size) -> bool:
        return True

    def _score(self, data: Labelled) -> Array:
        check_number("n_trees", self.n_trees, 1, whole=True)
        data = weighty_rows(data)
        ranks, origins = ranked_columns(data.table)
        weights, depth = row_weights(data, self.balanced), depth_limit(self.max_depth, data)
        rng = np.random.default_rng(self._seed)
        importances = forest_importances(ranks, data.y, weights, self.n_trees, depth, rng, self.n_jobs)
        return np.bincount(origins, importances, data.table.schema.width)

    def _relevant(self) -> Array:
        return np.asarray((self.scores_ >= self.scores_.mean()) & (self.scores_ > 0))


def forest_importances(
    ranks: Array, y: Array, weights: Array, n_trees: int, max_depth: int, rng: np.random.Generator, n_jobs: int | None
) -> Array:
    """Return each row of ``ranks``' mean share of a tree's fall in impurity."""
    (width, n), labels, n_classes = ranks.shape, y.astype(np.uint32), int(y.max()) + 1
    seeds, tries = rng.integers(2**62, size=n_trees).tolist(), max(1, int(np.sqrt(width)))

    def some_trees(start: int, stop: int) -> Array:
        total = np.zeros(width)
        samples = np.random.default_rng(seeds[start]).integers(n, size=(stop - start, n))
        for sample, seed in zip(samples, seeds[start:stop], strict=True):
            drawn = weights * np.bincount(sample, minlength=n)
            columns, gains, _ = grow(ranks, labels, drawn, n_classes, tries, max_depth, seed)
            total += _shares(np.bincount(columns, gains, width))
        return total

    blocks = map_blocks(some_trees, n_trees, _TREES_PER_BLOCK, n_jobs if n >= _THREADS_FROM_ROWS else 1)
    return _shares(np.sum(blocks, axis=0))


def depth_limit(max_depth: int | None, data: Labelled) -> int:
    if max_depth is None:
        return len(data)
    check_number("max_depth", max_depth, 1, whole=True)
    return int(min(max_depth, len(data)))


def _pruned(gains: Array, parents: Array, price: float) -> Array:
    """Return the mask of the splits that cost-complexity pruning leaves, when each costs ``price``."""
    worth, above = (gains - price).tolist(), parents.tolist()
    for node in range(len(worth) - 1, 0, -1):
        worth[above[node]] += max(worth[node], 0)
    stays = [value >= 0 for value in worth]
    for node in range(1, len(worth)):
        stays[node] &= stays[above[node]]
    return np.array(stays, bool)


def _shares(values: Array) -> Array:
    return np.asarray(values / (values.sum() or 1.0))


def forest_cost(size: Size, n_trees: int, max_depth: int | None) -> float:
    return 0.003 + 4e-8 * size.cells + 8e-9 * n_trees * size.rows * sqrt(size.width) * size.depth(max_depth)
