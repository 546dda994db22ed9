"""Nearest-neighbour classification."""

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.operations.base import Operation, require, require_indices
from featwise.table import Schema, Table

TIE_BREAK = 1e-9


class NeighbourVotes(Operation, kind="neighbour_votes"):
    """The votes of a row's ``k`` nearest stored rows, per class. A tied vote goes to the nearest of them.

    Each votes with its weight, divided by its distance if ``by_distance``.
    """

    points: Array
    labels: Array
    weights: Array
    n_classes: int
    k: int
    by_distance: bool

    def output(self, schema: Schema) -> Schema:
        require_indices(self.labels, self.n_classes, "a stored row's class")
        require(self.points.shape == (len(self.labels), schema.width), "stored rows have the wrong size")
        require(self.weights.shape == self.labels.shape and 1 <= self.k <= len(self.labels), "too few stored rows")
        return Schema(self.n_classes)

    def compute(self, table: Table) -> Matrix:
        from featwise.kernels.neighbours import nearest

        rows, squared = nearest(np.asarray(table.dense(), np.float64), np.asarray(self.points, np.float64), self.k)
        votes = self.weights[rows] * (1 + TIE_BREAK * 0.5 ** np.arange(self.k))
        if self.by_distance:
            votes /= np.sqrt(squared) + 1e-3
        cells = np.arange(len(rows))[:, None] * self.n_classes + self.labels[rows]
        return np.bincount(cells.ravel(), votes.ravel(), len(rows) * self.n_classes).reshape(len(rows), -1)
