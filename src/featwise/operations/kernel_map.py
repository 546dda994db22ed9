"""Weighted similarities to stored rows."""

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.operations.base import Operation, require
from featwise.table import Schema, Table

_BLOCK_CELLS = 4_000_000
_SLOPE_ROWS = 500


def squared_distances(rows: Array, points: Array) -> Array:
    """Return the squared distance between each of ``rows`` and each of ``points``, in their precision."""
    out = rows @ points.T
    out *= -2
    out += np.einsum("ij,ij->i", rows, rows)[:, None]
    out += np.einsum("ij,ij->i", points, points)
    return np.asarray(np.maximum(out, 0, out=out))


def rbf(rows: Array, points: Array, gamma: float) -> Array:
    """Return ``exp(-gamma * squared distance)`` between each of ``rows`` and each of ``points``."""
    out = squared_distances(rows, points)
    out *= -gamma
    return np.asarray(np.exp(out, out=out))


class KernelMap(Operation, kind="kernel_map"):
    """``rbf(values, points, gamma) @ weights + offset``, in columns called ``prefix`` and a number from 1."""

    points: Array
    gamma: float
    weights: Array
    offset: Array
    prefix: str = "component"

    def output(self, schema: Schema) -> Schema:
        require(self.points.ndim == 2 and self.points.shape[1] == schema.width, "a kernel map has the wrong width")
        require(self.offset.ndim == 1 and len(self.points), "a kernel map is empty")
        require(self.weights.shape == (len(self.points), len(self.offset)), "a kernel map has the wrong size")
        return Schema.numeric(f"{self.prefix}{i + 1}" for i in range(len(self.offset)))

    def similarities(self, rows: Array) -> Array:
        return rbf(rows, self.points, self.gamma)

    def pulls(self, rows: Array) -> Array:
        """Return how steeply each similarity falls, per unit of difference in a column and up to one factor."""
        return self.similarities(rows)

    def squared_slopes(self) -> Array:
        """Return the mean square of the outputs' slope along each column, at some of the points, up to one factor."""
        rows = self.points[:: 1 + len(self.points) // _SLOPE_ROWS]
        pulls, total = self.pulls(rows), np.zeros(rows.shape[1])
        for coefficients in self.weights.T:
            used = coefficients != 0
            own = pulls[:, used] * coefficients[used]
            total += ((own @ self.points[used] - own.sum(axis=1, keepdims=True) * rows) ** 2).mean(axis=0)
        return total

    def compute(self, table: Table) -> Matrix:
        values, step = table.dense(), max(1, _BLOCK_CELLS // len(self.points))
        blocks = (values[start : start + step] for start in range(0, len(values), step))
        return np.vstack([self.similarities(block) @ self.weights + self.offset for block in blocks])
