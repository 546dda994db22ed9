"""Selection by the splits of a tree or a forest."""

from dataclasses import KW_ONLY
from math import log2, sqrt
from typing import NamedTuple

import numpy as np

from featwise.arrays import Array
from featwise.kernels.threads import map_blocks
from featwise.kernels.tree_growing import grow
from featwise.methods.base import Seed, check_number, estimator
from featwise.methods.cost import Size
from featwise.methods.score.ranker import Ranker
from featwise.methods.score.target import weighted_rows
from featwise.methods.select.embedded.design import ranked_columns, row_weights
from featwise.methods.selector import TakesGroups
from featwise.table import Labelled

_LONE_ROW_GAIN = 2
"""Setting one row apart from a node of another class lowers the impurity by just under twice its weight."""
_TREES_PER_BLOCK = 10
_THREADS_FROM_ROWS = 500


class TrainingSet(NamedTuple):
    """Rows as the tree grower takes them. ``origins`` gives the input column of each row of ``ranks``."""

    ranks: Array
    origins: Array
    y: Array
    weights: Array
    max_depth: int


@estimator
class TreeRanker(TakesGroups, Ranker):
    """What the rankers that grow trees share."""

    _: KW_ONLY
    max_depth: int | None = None
    balanced: bool = False

    def _training_set(self, data: Labelled) -> TrainingSet:
        data = weighted_rows(data)
        if self.max_depth is not None:
            check_number("max_depth", self.max_depth, 1, whole=True)
        depth = int(min(self.max_depth or len(data), len(data)))
        weights = np.array(row_weights(data, self.balanced))
        return TrainingSet(*ranked_columns(data.table), data.y.astype(np.uint32), weights, depth)


@estimator
class TreeSelector(TreeRanker):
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

    def cost(self, size: Size) -> float:
        return 0.001 + 1.2e-8 * size.cells * log2(size.rows + 1)

    def _score(self, data: Labelled) -> Array:
        if self.pruning is not None:
            check_number("pruning", self.pruning, 0, 1)
        ranks, origins, y, weights, depth = self._training_set(data)
        columns, gains, parents = grow(ranks, y, weights, data.n_classes, len(ranks), depth, 0)
        totals = np.bincount(y, weights)
        impurity = totals.sum() - totals @ totals / totals.sum()
        default_price = max(0.01 * impurity, _LONE_ROW_GAIN * weights.min())
        price = default_price if self.pruning is None else self.pruning * impurity
        stays = _pruned(gains, parents, price)
        # The first split of an exclusive or gains nothing, yet the tree needs it.
        needed = np.maximum(gains[stays], 1e-12 * totals.sum())
        return _shares(np.bincount(origins[columns[stays]], needed, data.table.schema.width))


@estimator
class ForestSelector(TreeRanker):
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
    random_state: Seed = 0
    n_jobs: int | None = None

    def cost(self, size: Size) -> float:
        per_tree = 8e-9 * size.rows * sqrt(size.width) * size.depth(self.max_depth)
        return 0.003 + 4e-8 * size.cells + self.n_trees * per_tree

    def may_hang(self, size: Size) -> bool:
        return True

    def _score(self, data: Labelled) -> Array:
        return self._importances(self._training_set(data), data.table.schema.width, np.random.default_rng(self._seed))

    def _relevant(self) -> Array:
        return np.asarray((self.scores_ >= self.scores_.mean()) & (self.scores_ > 0))

    def _importances(self, rows: TrainingSet, n_inputs: int, rng: np.random.Generator) -> Array:
        """Grow a forest, and return each input column's mean share of a tree's fall in impurity."""
        check_number("n_trees", self.n_trees, 1, whole=True)
        width, n = rows.ranks.shape
        n_classes, tries = int(rows.y.max()) + 1, max(1, int(np.sqrt(width)))
        seeds = rng.integers(2**62, size=self.n_trees).tolist()

        def some_trees(start: int, stop: int) -> Array:
            total = np.zeros(width)
            samples = np.random.default_rng(seeds[start]).integers(n, size=(stop - start, n))
            for sample, seed in zip(samples, seeds[start:stop], strict=True):
                drawn = rows.weights * np.bincount(sample, minlength=n)
                columns, gains, _ = grow(rows.ranks, rows.y, drawn, n_classes, tries, rows.max_depth, seed)
                total += _shares(np.bincount(columns, gains, width))
            return total

        blocks = map_blocks(some_trees, self.n_trees, _TREES_PER_BLOCK, self.n_jobs if n >= _THREADS_FROM_ROWS else 1)
        return np.bincount(rows.origins, _shares(np.sum(blocks, axis=0)), n_inputs)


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
