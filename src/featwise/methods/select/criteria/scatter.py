"""The scatter ratio tr(S_W⁻¹ S_B), which removing a column can never raise (Fukunaga 1991)."""

from collections.abc import Sequence

import numpy as np

from featwise.arrays import Array
from featwise.methods.encoding import learn_encoding
from featwise.methods.select.criteria.base import Batch, Criterion, Move, Subset
from featwise.methods.select.criteria.covariance import PooledCovariance
from featwise.methods.select.embedded.design import MAX_LEVELS
from featwise.table import Labelled

_RIDGE = 1e-6
"""Added to the diagonal of a singular S_W, where each column's total variance is 1."""


class Scatter(Criterion):
    """The scatter ratio of all the rows. The base is inverted once, and a move of one column updates its score."""

    block = 256

    def __init__(self, data: Labelled, unit_of: Array, penalty: float | None) -> None:
        encoding = learn_encoding(data.table, max_levels=MAX_LEVELS)
        self.covariance = PooledCovariance(encoding.compute(data.table), data.y, data.weights)
        self.freedom = max(1, len(self.covariance.classes) - 1)
        super().__init__(data, unit_of, self.freedom * np.log(len(data)) / len(data) if penalty is None else penalty)
        self.owners = unit_of[encoding.origins]
        self.between = self.covariance.means.T * np.sqrt(self.covariance.priors)
        varying = np.flatnonzero(encoding.gain)
        singular = len(varying) >= len(data) or (np.linalg.eigvalsh(self.covariance.within(varying)) < 1e-9).any()
        self.ridge = np.where(encoding.gain > 0, _RIDGE * singular, 1.0)

    def baseline(self) -> float:
        return 0.0

    def objective(self, score: float, size: int) -> float:
        """With two classes and the default penalty, this is the Bayesian information criterion per row."""
        return float(self.freedom * np.log1p(max(score, 0) / self.freedom) - self.penalty * size)

    def scores(self, base: Subset, moves: Sequence[Move]) -> Array:
        columns, start, masks = Batch.of(base, moves).over(self.owners, self.n_units)
        within, between = self.covariance.within(columns) + np.diag(self.ridge[columns]), self.between[columns]
        inverse = np.linalg.inv(within[start][:, start])
        solved, shared = inverse @ between[start], within[~start][:, start]
        change = np.empty(len(columns))
        change[start] = -np.square(solved).sum(axis=1) / inverse.diagonal()
        unexplained = within.diagonal()[~start] - (shared @ inverse * shared).sum(axis=1)
        change[~start] = np.square(between[~start] - shared @ solved).sum(axis=1) / np.maximum(unexplained, 1e-12)
        differing = masks != start
        scores = (solved * between[start]).sum() + differing @ change
        for m in np.flatnonzero(differing.sum(axis=1) > 1).tolist():
            mask = masks[m]
            scores[m] = (np.linalg.solve(within[mask][:, mask], between[mask]) * between[mask]).sum()
        return np.asarray(scores)
