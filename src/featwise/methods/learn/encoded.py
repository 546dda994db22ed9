"""Classifiers of plain numbers, behind an encoding of the table."""

from dataclasses import KW_ONLY
from typing import ClassVar

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.methods.base import estimator
from featwise.methods.encoding import MAX_LEVELS, distance_encoding, learn_encoding, learn_sparse_encoding
from featwise.methods.learn.base import Classifier
from featwise.operations.base import Operation
from featwise.operations.encode import Encode
from featwise.operations.scores import Constant, Reweigh
from featwise.operations.structure import Chain
from featwise.table import Labelled, Table

SPARSE_FROM_CELLS = 2_000_000


@estimator
class EncodedClassifier(Classifier):
    """Encodes each column by itself, and fits a learner of numbers.

    Probabilities are at the classes' real shares. With ``balanced`` the decision suits balanced accuracy: the label is
    the class whose probability most exceeds its share.
    """

    _: KW_ONLY
    balanced: bool = True

    fits_evenly: ClassVar[bool] = False
    """It would pass a rare class over, so if ``balanced`` it learns with the classes weighing the same."""
    takes_missing: ClassVar[bool] = False

    def encoding(self, table: Table) -> Encode:
        """Return the encoding for these training rows. Each column's part of it depends on that column alone."""
        if self.keeps_sparse and table.is_sparse and len(table) * table.schema.width > SPARSE_FROM_CELLS:
            return learn_sparse_encoding(table)
        impute = not self.takes_missing
        return learn_encoding(table, impute=impute, flag_missing=impute, max_levels=MAX_LEVELS)

    def _fit_numbers(self, matrix: Matrix, y: Array, weights: Array) -> None:
        """Fit to at least two classes, numbered from 0 with none absent."""
        raise NotImplementedError

    def _learned(self) -> Operation:
        """Return what was fitted: encoded rows to scores in proportion to the classes' probabilities."""
        raise NotImplementedError

    def _encoded_importances(self) -> Array:
        """Return how much the learner relies on each encoded column, in any unit."""
        raise NotImplementedError

    def _importances(self) -> Array:
        if self.constant_ is not None:
            return np.zeros(self.n_features_in_)
        return np.bincount(self.encoding_.origins, self._encoded_importances(), self.n_features_in_)

    def _score_numbers(self, table: Table) -> Table:
        return self._learned().apply(table)

    def _fit(self, data: Labelled) -> None:
        if data.weights is not None and not data.weights.all():
            data = data.rows(data.weights > 0)
        present, y = np.unique(data.y, return_inverse=True)
        weights = np.ones(len(y)) if data.weights is None else data.weights
        shares = np.bincount(y, weights) / weights.sum()
        # A probability divided by its class's share is the score under which every class counts the same.
        factors = 1 / shares if self.balanced else np.ones(len(shares))
        self.factors_[present] = factors
        self.encoding_ = self.encoding(data.table)
        self.constant_ = None
        if len(present) == 1 or not self.encoding_.gain.any():  # There is nothing to learn but the shares.
            self.constant_ = Constant(shares)
        else:
            if self.fits_evenly and self.balanced:
                weights, factors = weights / shares[y], factors * shares
            self._fit_numbers(self.encoding_.compute(data.table), y, weights / weights.mean())
        self.reweigh_ = Reweigh(present, factors, data.n_classes)

    def scores(self, table: Table) -> Array:
        if self.constant_ is not None:
            return self.export().apply(table).dense()
        return self.reweigh_.apply(self._score_numbers(self.encoding_.apply(table))).dense()

    def export(self) -> Operation:
        if self.constant_ is not None:
            return Chain((self.constant_, self.reweigh_))
        return Chain((self.encoding_, self._learned(), self.reweigh_))


@estimator
class DistanceClassifier(EncodedClassifier):
    """A classifier that measures distances between rows: on z-scores, or with ``scale=False`` on the numbers given.

    A recipe turns ``scale`` off after an extractor, whose axes already have the lengths that it meant.
    """

    _: KW_ONLY
    scale: bool = True

    def encoding(self, table: Table) -> Encode:
        return distance_encoding(table, scale=self.scale)
