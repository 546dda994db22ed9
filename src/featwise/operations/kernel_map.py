"""Weighted similarities to stored rows."""

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.operations.base import Operation, require
from featwise.table import Schema, Table

_BLOCK_CELLS = 4_000_000


def rbf(rows: Array, points: Array, gamma: float) -> Array:
    """Return ``exp(-gamma * squared distance)`` between each of ``rows`` and each of ``points``."""
    out = rows @ points.T
    out *= 2
    out -= np.einsum("ij,ij->i", rows, rows)[:, None]
    out -= np.einsum("ij,ij->i", points, points)
    out *= gamma
    return np.asarray(np.exp(np.minimum(out, 0, out=out), out=out))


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

    def compute(self, table: Table) -> Matrix:
        values, step = table.dense(), max(1, _BLOCK_CELLS // len(self.points))
        blocks = (values[start : start + step] for start in range(0, len(values), step))
        return np.vstack([rbf(block, self.points, self.gamma) @ self.weights + self.offset for block in blocks])
