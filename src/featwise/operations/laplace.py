"""Kernel ridge regression's predictions, and their way to probabilities."""

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.operations.base import Operation, require
from featwise.operations.kernel_map import KernelMap, squared_distances
from featwise.operations.scores import normalised
from featwise.table import Schema, Table

_SOFTNESS = 0.1


def distances(rows: Array, points: Array) -> Array:
    """Return the Euclidean distance between each of ``rows`` and each of ``points``, in their precision."""
    squared = squared_distances(rows, points)
    return np.asarray(np.sqrt(squared, out=squared))


class LaplaceMap(KernelMap, kind="laplace_map"):
    """A kernel map whose similarity is ``exp(-gamma * distance)``."""

    def similarities(self, rows: Array) -> Array:
        squared = squared_distances(rows, self.points)
        # Rounding leaves a trace between equal rows, which the square root would magnify.
        squared[squared < 1e-12 * np.einsum("ij,ij->i", rows, rows)[:, None]] = 0
        np.sqrt(squared, out=squared)
        squared *= -self.gamma
        return np.asarray(np.exp(squared, out=squared))

    def pulls(self, rows: Array) -> Array:
        apart = distances(rows, self.points)
        return np.asarray(self.similarities(rows) / np.where(apart * self.gamma > 1e-3, apart, np.inf))


class SoftClip(Operation, kind="soft_clip"):
    """Least-squares estimates of the classes' probabilities, made positive in a way that keeps their order."""

    shares: Array

    def output(self, schema: Schema) -> Schema:
        require(self.shares.shape == (schema.width,) and (self.shares > 0).all(), "class shares do not fit")
        return Schema(schema.width)

    def compute(self, table: Table) -> Matrix:
        lifts = table.dense() / self.shares
        return normalised((lifts + np.hypot(lifts, 2 * _SOFTNESS)) * self.shares)
