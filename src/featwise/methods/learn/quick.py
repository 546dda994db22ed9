"""Stand-ins for two classifiers that would take most of the probes' time. They only score; they cannot be saved."""

from dataclasses import KW_ONLY

import numpy as np
from scipy import linalg

from featwise.arrays import Array, Matrix
from featwise.kernels.tree_growing import vote_while_growing
from featwise.methods.base import Seed, estimator
from featwise.methods.learn.encoded import DistanceClassifier
from featwise.methods.learn.splitting import SinglePrecision, SplittingClassifier
from featwise.operations.kernel_map import KernelMap, rbf
from featwise.table import Schema, Table

_ROWS_IN_ALL_TREES = 30_000


@estimator
class QuickForest(SplittingClassifier):
    """Extremely randomised trees (Geurts, Ernst and Wehenkel 2006): from 100 on a small table down to 30."""

    _: KW_ONLY
    random_state: Seed = 0

    takes_missing = False
    keeps_sparse = False

    def _fit_numbers(self, matrix: Matrix, y: Array, weights: Array) -> None:
        self.single_ = SinglePrecision.of(matrix)
        self.columns_, self.y_ = np.ascontiguousarray(self.single_.values(matrix).T), y.astype(np.uint32)

    def _score_numbers(self, table: Table) -> Table:
        new = np.ascontiguousarray(self.single_.values(table.values).T)
        n_trees = int(np.clip(_ROWS_IN_ALL_TREES // len(self.y_), 30, 100))
        tries = max(2, round(len(new) ** 0.5))
        seed = int(np.random.default_rng(self._seed).integers(2**63, dtype=np.uint64))
        votes = np.zeros((len(table), int(self.y_.max()) + 1))
        vote_while_growing(self.columns_, self.y_, new, n_trees, tries, seed, votes)
        return Table(votes, Schema(votes.shape[1]))


@estimator
class LeastSquaresSVM(DistanceClassifier):
    """Ridge regression of the classes on a Gaussian kernel. Its time, unlike a true SVM's, ignores their number."""

    fits_evenly = True

    def _fit_numbers(self, matrix: Matrix, y: Array, weights: Array) -> None:
        gamma, n_classes = float(1 / matrix.var(axis=0).sum()), int(y.max()) + 1
        similarities = rbf(matrix, matrix, gamma) + np.diag(0.25 / weights)
        coefficients = linalg.cho_solve(linalg.cho_factor(similarities), np.eye(n_classes)[y] - 1 / n_classes)
        self.margins_ = KernelMap(matrix, gamma, coefficients, np.zeros(n_classes))

    def _score_numbers(self, table: Table) -> Table:
        return Table(np.exp(self.margins_.compute(table)), Schema(len(self.margins_.offset)))
