"""Class means and the pooled covariance within classes, for any few of many columns."""

import numpy as np

from featwise.arrays import Array

_STORED_COLUMNS = 400


class PooledCovariance:
    """The priors and means of the classes that have rows, about the overall mean, and the covariance within them.

    The covariance of a wide table is never formed whole: each request computes its own part.
    """

    def __init__(self, matrix: Array, y: Array, weights: Array | None) -> None:
        self.classes, y = np.unique(y, return_inverse=True)
        shares = np.full(len(y), 1 / len(y)) if weights is None else weights / weights.sum()
        self.priors = np.bincount(y, shares)
        # About a row of its own class, a column that is constant there has residuals of exactly 0.
        anchors = matrix[np.unique(y, return_index=True)[1]]
        residuals = matrix - anchors[y]
        shifts = ((y == np.arange(len(anchors))[:, None]) * shares) @ residuals / self.priors[:, None]
        residuals -= shifts[y]
        residuals *= np.sqrt(shares)[:, None]
        means = anchors - anchors[0] + shifts
        self.means, self.centre = means - self.priors @ means, anchors[0] + self.priors @ means
        self.variances = np.einsum("ij,ij->j", residuals, residuals)
        self._residuals = residuals
        self._within = residuals.T @ residuals if matrix.shape[1] <= _STORED_COLUMNS else None

    def within(self, columns: Array) -> Array:
        """Return the covariance within classes of some columns."""
        if self._within is not None:
            return np.asarray(self._within.take(columns, axis=0).take(columns, axis=1))
        part = self._residuals.take(columns, axis=1)
        return np.asarray(part.T @ part)
