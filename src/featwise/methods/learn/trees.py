"""A decision tree, and a forest of them."""

from dataclasses import KW_ONLY, replace
from math import log2, pow, sqrt
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier
from sklearn.tree._tree import Tree as GrownTree

from featwise.arrays import Array, Matrix
from featwise.kernels.threads import map_blocks, thread_count
from featwise.kernels.tree_growing import StoredTree, dense_ranks, grow_stored
from featwise.methods.base import Seed, check_number, estimator
from featwise.methods.cost import Size
from featwise.methods.learn.encoded import SPARSE_FROM_CELLS
from featwise.methods.learn.splitting import SinglePrecision, SplittingClassifier
from featwise.operations.base import Operation
from featwise.operations.trees import Trees

_ROWS_PER_TREE = 50_000
_TREES_PER_BLOCK = 5
_THREADS_FROM_ROWS = 500


@estimator
class Tree(SplittingClassifier):
    """One decision tree, split by information gain, of at most ``max_depth`` with at least ``min_leaf`` rows a leaf.

    >>> from featwise import Tree
    >>> Tree().fit([[0], [1], [5], [6]], list("aabb")).predict([[4]]).tolist()
    ['b']
    """

    max_depth: int | None = None
    min_leaf: int = 1
    _: KW_ONLY
    random_state: Seed = 0

    def cost(self, size: Size) -> float:
        if size.filled is not None and self.max_depth is None:
            # A split of sparse columns sets few rows apart, so the splits are many.
            return 2e-3 + 1e-8 * size.rows * min(size.columns, size.rows * size.filled)
        return 2e-3 + 5.5e-9 * size.cells * log2(size.rows + 1) * size.depth(self.max_depth)

    def may_hang(self, size: Size) -> bool:
        return size.filled is None or self.max_depth is None

    def _fit_numbers(self, matrix: Matrix, y: Array, weights: Array) -> None:
        self._check_growth()
        model = DecisionTreeClassifier(criterion="entropy", **self._growth())
        single = SinglePrecision.of(matrix)
        self._keep([model.fit(single.values(matrix), y, sample_weight=weights).tree_], single)

    def _check_growth(self) -> None:
        check_number("min_leaf", self.min_leaf, 1, whole=True)
        if self.max_depth is not None:
            check_number("max_depth", self.max_depth, 1, whole=True)

    def _growth(self) -> dict[str, Any]:
        return {"max_depth": self.max_depth, "min_samples_leaf": self.min_leaf, "random_state": self._seed}

    def _keep(self, trees: list[GrownTree], single: SinglePrecision) -> None:
        self.trees_ = _exported(trees, single)
        self._impurity_falls = sum(tree.compute_feature_importances() for tree in trees)

    def _encoded_importances(self) -> Array:
        return np.asarray(self._impurity_falls)

    def _learned(self) -> Operation:
        return self.trees_


@estimator
class Forest(Tree):
    """A random forest of ``n_trees``, or with ``extra`` extremely randomised trees.

    ``max_features`` is the share of the columns tried at each split; the default is their square root. Each tree of a
    table taller than 50,000 rows sees a sample of that size. In a dense table a missing number counts as the largest.

    >>> from featwise import Forest
    >>> Forest().fit([[0], [1], [5], [6]], list("aabb")).predict([[7]]).tolist()
    ['b']
    """

    _: KW_ONLY
    n_trees: int = 100
    extra: bool = False
    max_features: float | None = None
    n_jobs: int | None = None

    def cost(self, size: Size) -> float:
        if size.filled is not None and size.rows * size.columns > SPARSE_FROM_CELLS:
            return self._sparse_cost(size)
        sample = replace(size, rows=min(size.rows, _ROWS_PER_TREE))
        per_cut = 2.2e-9 + 5e-10 * log2(max(size.classes, 2))
        per_level = 5e-9 * size.rows + per_cut * sample.rows * self._tries(size.columns)
        per_tree = 3e-5 + per_level * sample.depth(self.max_depth)
        return 5e-4 + 4e-8 * size.rows * size.columns + self.n_trees * per_tree

    def _tries(self, width: float) -> float:
        return max(1, sqrt(width) if self.max_features is None else self.max_features * width)

    def _sparse_cost(self, size: Size) -> float:
        rows = min(size.rows, _ROWS_PER_TREE)
        per_tree = 7e-4 + 2e-10 * size.cells + 2.5e-8 * rows * log2(size.rows + 1) * sqrt(size.width)
        if self.may_hang(size):
            per_tree = max(per_tree, 5e-9 * sqrt(size.columns) * pow(rows, 1.3))
        return self.n_trees * per_tree * (3 if self.max_features else 1)

    def may_hang(self, size: Size) -> bool:
        # Each tree already learns from a sample, which is small enough unless the table is sparse.
        return size.filled is not None and self.max_depth is None

    def _fit_numbers(self, matrix: Matrix, y: Array, weights: Array) -> None:
        check_number("n_trees", self.n_trees, 1, whole=True)
        if self.max_features is not None:
            check_number("max_features", self.max_features, 1e-9, 1)
        self._check_growth()
        if isinstance(matrix, np.ndarray):
            self._fit_dense(matrix, y, weights)
        else:
            self._fit_sparse(matrix, y, weights)

    def _fit_dense(self, matrix: Array, y: Array, weights: Array) -> None:
        n, width = matrix.shape
        ranks = None if self.extra else dense_ranks(matrix)
        values = np.array(matrix.T, np.float64, order="C")
        values[np.isnan(values)] = np.inf
        y, n_classes = y.astype(np.uint32), int(y.max()) + 1
        tries = int(self._tries(width))
        max_depth, min_leaf = int(min(self.max_depth or n, n)), int(min(self.min_leaf, n))
        seeds = np.random.default_rng(self._seed).integers(2**62, size=self.n_trees).tolist()
        chances = None if (weights == 1).all() else weights / weights.sum()

        def tree_weights(rng: np.random.Generator) -> Array:
            if self.extra and n <= _ROWS_PER_TREE:
                return weights
            sample = rng.choice(n, min(n, _ROWS_PER_TREE), p=chances)
            return np.bincount(sample, minlength=n).astype(np.float64)

        def some_trees(start: int, stop: int) -> list[StoredTree]:
            rng = np.random.default_rng(seeds[start])
            return [
                grow_stored(values, ranks, y, tree_weights(rng), n_classes, tries, max_depth, min_leaf, seed)
                for seed in seeds[start:stop]
            ]

        blocks = map_blocks(some_trees, self.n_trees, _TREES_PER_BLOCK, self.n_jobs if n >= _THREADS_FROM_ROWS else 1)
        trees = [tree for block in blocks for tree in block]
        self.trees_ = _joined(trees, n_classes)
        self._impurity_falls = sum(
            np.bincount(tree.nodes[:, 0], tree.gains, width) / (tree.gains.sum() or 1) for tree in trees
        )

    def _fit_sparse(self, matrix: Matrix, y: Array, weights: Array) -> None:
        tall = len(y) > _ROWS_PER_TREE
        model = (ExtraTreesClassifier if self.extra else RandomForestClassifier)(
            self.n_trees,
            max_features="sqrt" if self.max_features is None else float(self.max_features),
            bootstrap=tall or not self.extra,
            max_samples=_ROWS_PER_TREE if tall else None,
            n_jobs=thread_count(self.n_jobs),
            **self._growth(),
        )
        single = SinglePrecision.of(matrix)
        model.fit(single.values(matrix), y, sample_weight=None if (weights == 1).all() else weights)
        self._keep([tree.tree_ for tree in model.estimators_], single)


def _joined(trees: list[StoredTree], n_classes: int) -> Trees:
    """Join our trees, which each number their nodes from 0. All of them share one pure leaf per class."""
    n_nodes, n_mixed = np.array([(len(tree.nodes), len(tree.mixed_leaves)) for tree in trees], np.int32).T
    first_node, first_mixed = np.cumsum(n_nodes) - n_nodes, np.cumsum(n_mixed) - n_mixed

    def renumbered(links: Array, owners: Array) -> Array:
        return np.asarray(
            links + np.where(links >= 0, first_node[owners], -first_mixed[owners] * (~links >= n_classes))
        )

    numbers = np.arange(len(trees))
    nodes, owners = np.concatenate([tree.nodes for tree in trees]), np.repeat(numbers, n_nodes)
    for side in (1, 2):
        nodes[:, side] = renumbered(nodes[:, side], owners)
    tops = np.zeros((len(trees), 2), np.int32)
    tops[:, 0] = renumbered(np.array([tree.root for tree in trees]), numbers)
    leaves = np.concatenate([np.eye(n_classes), *(tree.mixed_leaves for tree in trees)])
    return Trees(nodes, np.concatenate([tree.thresholds for tree in trees]), leaves, tops, n_classes, False)


def _exported(trees: list[GrownTree], single: SinglePrecision) -> Trees:
    """Join scikit-learn's trees, which number nodes and leaves together, each from 0."""

    def joined(attribute: str) -> Array:
        return np.concatenate([getattr(tree, attribute) for tree in trees])

    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    inner = joined("children_left") >= 0
    link = np.where(inner, np.cumsum(inner) - 1, ~(np.cumsum(~inner) - 1))
    start = np.repeat(roots, sizes)[inner]
    left, right = (link[joined(side)[inner] + start] for side in ("children_left", "children_right"))
    nodes = np.column_stack([joined("feature")[inner], left, right, joined("missing_go_to_left")[inner]])
    leaves = joined("value")[~inner, 0]
    tops = np.column_stack([link[roots], np.zeros(len(trees))])
    thresholds = single.thresholds(nodes[:, 0], joined("threshold")[inner])
    return Trees(nodes.astype(np.int32), thresholds, leaves, tops.astype(np.int32), leaves.shape[1], False)
