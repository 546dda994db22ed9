"""Operations that turn margins into class scores, and combine or adjust those."""

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.operations.base import Operation, require, require_indices
from featwise.table import Schema, Table


def softmax(margins: Array) -> Array:
    return normalised(np.exp(margins - margins.max(axis=1, keepdims=True)))


def normalised(scores: Array) -> Array:
    """Scale each row to sum to 1. A row of zeros becomes uniform."""
    total = scores.sum(axis=1, keepdims=True)
    return np.asarray(np.divide(scores, total, out=np.full(scores.shape, 1 / scores.shape[1]), where=total != 0))


class Softmax(Operation, kind="softmax"):
    """Margins to scores. A single margin is the log odds of the second of two classes."""

    def output(self, schema: Schema) -> Schema:
        return Schema(max(schema.width, 2))

    def compute(self, table: Table) -> Matrix:
        margins = table.dense()
        return softmax(np.c_[np.zeros(len(margins)), margins] if margins.shape[1] == 1 else margins)


class Reweigh(Operation, kind="reweigh"):
    """Multiply input column i by ``factors[i]``, put it at ``classes[i]`` among ``n_classes``, and normalise."""

    classes: Array
    factors: Array
    n_classes: int

    def output(self, schema: Schema) -> Schema:
        require_indices(self.classes, self.n_classes, "a class")
        require(self.classes.shape == self.factors.shape == (schema.width,), "class factors have the wrong size")
        return Schema(self.n_classes)

    def compute(self, table: Table) -> Matrix:
        scores = np.zeros((len(table), self.n_classes))
        scores[:, self.classes] = normalised(table.dense() * self.factors)
        return scores


def reweighing(factors: Array) -> Reweigh:
    """Return what multiplies each class's score by its factor."""
    return Reweigh(np.arange(len(factors)), factors, len(factors))


class Constant(Operation, kind="constant"):
    """The same scores for every row."""

    scores: Array

    def output(self, schema: Schema) -> Schema:
        require(self.scores.ndim == 1, "constant scores are not a vector")
        return Schema(len(self.scores))

    def compute(self, table: Table) -> Matrix:
        return np.tile(self.scores, (len(table), 1))

    def needs(self, schema: Schema, wanted: Array) -> Array:
        return np.zeros(schema.width, bool)


class PairwiseVotes(Operation, kind="pairwise_votes"):
    """Margins of each pair of classes (0-1, 0-2, ..., positive for the first) to one margin per class.

    A class's margin is that of its worst pairing, so a class that wins every pairing is ahead.
    """

    n_classes: int

    def output(self, schema: Schema) -> Schema:
        pairs = self.n_classes * (self.n_classes - 1) // 2
        require(self.n_classes >= 2 and schema.width == pairs, "pairwise margins have the wrong size")
        return Schema(self.n_classes)

    def compute(self, table: Table) -> Matrix:
        first, second = np.triu_indices(self.n_classes, 1)
        margins = table.dense()
        worst = [np.c_[margins[:, first == c], -margins[:, second == c]].min(axis=1) for c in range(self.n_classes)]
        return np.column_stack(worst)


class Average(Operation, kind="average"):
    """The mean of several classifiers' scores."""

    members: tuple[Operation, ...]

    def output(self, schema: Schema) -> Schema:
        widths = {member.output(schema).width for member in self.members}
        require(len(widths) == 1, "the members of a vote disagree on the classes")
        return Schema(widths.pop())

    def compute(self, table: Table) -> Matrix:
        return np.mean([member.apply(table).values for member in self.members], axis=0)

    def needs(self, schema: Schema, wanted: Array) -> Array:
        return np.asarray(np.any([member.needs(schema, wanted) for member in self.members], axis=0))


class Calibrate(Operation, kind="calibrate"):
    """Scores to probabilities: ``softmax(slope * log(scores + floor) + shifts)``."""

    slope: float
    floor: float
    shifts: Array

    def output(self, schema: Schema) -> Schema:
        require(self.shifts.shape == (schema.width,) and self.floor > 0, "the calibration does not fit the classes")
        return Schema(schema.width)

    def compute(self, table: Table) -> Matrix:
        return softmax(self.slope * np.log(table.dense() + self.floor) + self.shifts)
