"""Sums of decision trees."""

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.operations.base import Operation, require, require_indices
from featwise.table import Schema, Table

_BLOCK_ROWS = 2048
_BLOCK_CELLS = 2_000_000


class Trees(Operation, kind="trees"):
    """The sum of the leaves that a row reaches.

    A row of ``nodes`` holds a column, the left and right child, and whether a missing value goes left; a value goes
    left if it is at most the node's threshold. A child is a later node, or ``~leaf``. A row of ``trees`` holds the
    root and the first output column that the tree's leaves add to. With ``single``, values are rounded to float32
    first, as scikit-learn does.
    """

    nodes: Array
    thresholds: Array
    leaves: Array
    trees: Array
    n_outputs: int
    single: bool

    def output(self, schema: Schema) -> Schema:
        nodes, trees = self.nodes, self.trees
        require(self.thresholds.ndim == 1 and nodes.shape == (len(self.thresholds), 4), "trees have the wrong size")
        require(self.leaves.ndim == trees.ndim == 2 and trees.shape[1] == 2, "trees have the wrong size")
        require(nodes.dtype == trees.dtype == np.int32, "tree indices have the wrong type")
        require_indices(nodes[:, 0], schema.width, "a tree's column")
        require_indices(trees[:, 1], self.n_outputs - self.leaves.shape[1] + 1, "a tree's class")
        children = nodes[:, 1:3]
        for links in (children, trees[:, 0]):
            require(((links >= -len(self.leaves)) & (links < len(nodes))).all(), "a tree index is out of range")
        require(((children < 0) | (children > np.arange(len(nodes))[:, None])).all(), "a tree has a loop")
        return Schema(self.n_outputs)

    def compute(self, table: Table) -> Matrix:
        from featwise.kernels.threads import map_blocks
        from featwise.kernels.trees import add_leaves

        # Only the columns that some node tests are made dense.
        columns, tested = np.unique(self.nodes[:, 0], return_inverse=True)
        nodes = np.array(self.nodes, order="C")
        nodes[:, 0] = tested
        out = np.zeros((len(table), self.n_outputs))

        def block(start: int, stop: int) -> None:
            values = table.values[start:stop][:, columns]
            values = (values.toarray() if table.is_sparse else values).astype("f4" if self.single else "f8", copy=False)
            values = np.ascontiguousarray(values, np.float64)
            add_leaves(values, nodes, self.thresholds, self.leaves, self.trees, out[start:stop])

        map_blocks(block, len(table), min(_BLOCK_ROWS, 1 + _BLOCK_CELLS // max(1, len(columns))))
        return out
