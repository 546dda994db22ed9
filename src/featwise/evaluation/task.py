"""The kind of target, and all that follows from it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from featwise.arrays import Array
from featwise.evaluation.splits import Fold, stratified_folds
from featwise.table import Labelled


class Task(ABC):
    """What is to be predicted. Predictions are a matrix, with a column for each class or one for a number."""

    has_classes: ClassVar[bool]

    @abstractmethod
    def strata(self, y: Array) -> Array:
        """Return the number of each row's stratum, whose share a fold or a sample keeps."""

    @abstractmethod
    def encode(self, y: Array) -> Array:
        """Return the predictions that would be perfect."""

    @abstractmethod
    def decode(self, y: Array) -> Array:
        """Return the target as the user gave it."""

    @abstractmethod
    def decide(self, predictions: Array) -> Array:
        """Return each row's answer, in the user's terms."""

    @abstractmethod
    def baseline(self, y: Array, weights: Array | None = None) -> Array:
        """Return the one prediction for every row that is best without the features."""

    def folds(self, data: Labelled, n_folds: int, seed: int) -> list[Fold]:
        """Return shuffled folds that keep the strata's shares, and the rows of a group together."""
        return stratified_folds(self.strata(data.y), data.groups, n_folds, seed)


@dataclass(frozen=True, eq=False)
class Classification(Task):
    """``y`` holds positions in ``classes``."""

    classes: Array
    has_classes = True

    def strata(self, y: Array) -> Array:
        return y

    def encode(self, y: Array) -> Array:
        return np.asarray(np.eye(len(self.classes))[y])

    def decode(self, y: Array) -> Array:
        return np.asarray(self.classes[y])

    def decide(self, predictions: Array) -> Array:
        return self.decode(predictions.argmax(axis=1))

    def baseline(self, y: Array, weights: Array | None = None) -> Array:
        totals = np.bincount(y, weights, len(self.classes))
        return np.asarray(totals / totals.sum())


class Regression(Task):
    """``y`` holds measurements."""

    has_classes = False

    def strata(self, y: Array) -> Array:
        return np.zeros(len(y), np.intp)

    def encode(self, y: Array) -> Array:
        return y[:, None]

    def decode(self, y: Array) -> Array:
        return y

    def decide(self, predictions: Array) -> Array:
        return predictions[:, 0]

    def baseline(self, y: Array, weights: Array | None = None) -> Array:
        return np.array([np.average(y, weights=weights)])


def task_for(classes: Array) -> Task:
    """Return the task of a target with these classes. A table without a target counts as one of measurements."""
    return Classification(classes) if len(classes) else Regression()


def task_of(data: Labelled) -> Task:
    return task_for(data.classes)


def make_folds(data: Labelled, n_folds: int, seed: int) -> list[Fold]:
    """Return the folds that suit a table's task."""
    return task_of(data).folds(data, n_folds, seed)
