"""Calibrating and blending probabilities, by their lifts over the classes' shares."""

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.operations.base import Operation, require
from featwise.operations.scores import softmax
from featwise.table import Schema, Table

LEAST_LIFT = 0.02
"""Added to each lift, since a forest's 0 only means that no tree voted so. It is part of the model file's format."""


def log_lifts(probabilities: Array, shares: Array) -> Array:
    return np.asarray(np.log(probabilities / shares + LEAST_LIFT))


def pooled(probabilities: list[Array], weights: Array, shares: Array) -> Array:
    """Return ``shares * prod(lift ** weight)``, scaled to sum to 1."""
    lifts = sum(weight * log_lifts(own, shares) for weight, own in zip(weights, probabilities, strict=True))
    return softmax(lifts + np.log(shares))


class Temper(Operation, kind="temper"):
    """Probabilities to calibrated ones: ``softmax(exponent * log(lift) + shifts)``."""

    exponent: float
    shares: Array
    shifts: Array

    def output(self, schema: Schema) -> Schema:
        fits = self.shares.shape == self.shifts.shape == (schema.width,)
        require(fits and (self.shares > 0).all(), "the calibration does not fit the classes")
        return Schema(schema.width)

    def compute(self, table: Table) -> Matrix:
        return self.of(table.dense())

    def of(self, probabilities: Array) -> Array:
        return softmax(self.exponent * log_lifts(probabilities, self.shares) + self.shifts)


class Pool(Operation, kind="pool"):
    """The weighted geometric mean of several classifiers' probabilities."""

    members: tuple[Operation, ...]
    weights: Array
    shares: Array

    def output(self, schema: Schema) -> Schema:
        widths = {(member.output(schema).width,) for member in self.members}
        require(widths == {self.shares.shape} and (self.shares > 0).all(), "a blend's members differ in their classes")
        require(self.weights.shape == (len(self.members),), "a blend's weights do not fit its members")
        return Schema(len(self.shares))

    def compute(self, table: Table) -> Matrix:
        return pooled([member.apply(table).dense() for member in self.members], self.weights, self.shares)

    def needs(self, schema: Schema, wanted: Array) -> Array:
        return np.asarray(np.any([member.needs(schema, wanted) for member in self.members], axis=0))
