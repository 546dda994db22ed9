"""Rows that lie far from the others: by a fitted ellipsoid, by distance, or by local density."""

import warnings
from dataclasses import KW_ONLY

import numpy as np
from scipy.special import chdtri
from sklearn.covariance import MinCovDet
from sklearn.neighbors import LocalOutlierFactor

from featwise.arrays import Array, Matrix
from featwise.errors import InputError, warn
from featwise.evaluation.sampling import uniform_rows
from featwise.methods.base import Seed, check_number, estimator
from featwise.methods.cost import Size
from featwise.methods.encoding import learn_encoding
from featwise.methods.prepare.outliers import OutlierStep, fences, finds_nothing
from featwise.operations.affine import Affine
from featwise.operations.base import Operation
from featwise.operations.outliers import FLAG_COLUMN, FarFrom, kth_distance
from featwise.operations.structure import Chain
from featwise.table import Schema, Table

_MAX_ELLIPSOID_COLUMNS = 200
_MAX_TREE_COLUMNS = 5


@estimator
class RowOutlierStep(OutlierStep):
    """A search for outlying rows among z-scores, with the mean in place of a missing cell.

    A subclass supplies ``_learn_row_test``. It learns from a random ``max_rows`` rows at most, and judges all of them.
    """

    _: KW_ONLY
    max_rows: int = 20_000
    random_state: Seed = 0

    def cost(self, size: Size) -> float:
        return 2e-3 + 2e-8 * size.cells + 3e-11 * size.rows * min(size.rows, 2e4) * (size.width + 40)

    def _learn_row_test(self, rows: Array) -> tuple[Operation, Array | None]:
        """Return the test, and the mask of the outliers among ``rows`` if that is at hand."""
        raise NotImplementedError

    def _learn_test(self, table: Table) -> tuple[Operation, Array | None]:
        check_number("max_rows", self.max_rows, 3, whole=True)
        if len(table) < 3 or not table.schema.width:
            return finds_nothing(table)
        encoding = learn_encoding(table)
        sample = uniform_rows(len(table), self.max_rows, self._seed)
        rows = encoding.compute(table.rows(sample))
        if not np.ptp(rows, axis=0).any():
            return finds_nothing(table)
        row_test, found = self._learn_row_test(rows)
        test = Chain((encoding, row_test))
        if len(rows) < len(table):
            warn(f"Outliers are judged against {len(rows):,} of the {len(table):,} rows. Raise max_rows to use more.")
            if found is not None:
                sampled = found
                found = test.apply(table).dense()[:, 0] > 0
                found[sample] = sampled
        return test, found


@estimator
class EllipsoidOutliers(RowOutlierStep):
    """Find rows whose robust Mahalanobis distance a normal sample would reach with a probability below ``level``.

    The ellipsoid is the minimum covariance determinant estimate (Rousseeuw and Van Driessen 1999) behind
    scikit-learn's ``EllipticEnvelope``. It needs twice as many rows as columns, and at most 200 columns.

    Parameters
    ----------
    level : float
    action, columns, max_rows : as in every search for outliers

    Examples
    --------
    >>> import numpy as np
    >>> from featwise import EllipsoidOutliers
    >>> X = np.random.default_rng(0).normal(size=(200, 2)) @ [[1, 1], [0, 0.1]]
    >>> EllipsoidOutliers().fit(X).transform([[1, 1], [1, -1]])[:, 2].tolist()
    [0.0, 1.0]
    """

    level: float = 0.001

    def cost(self, size: Size) -> float:
        return 0.05 + min(size.rows, 2e4) * (4e-4 + 1e-6 * size.width**2)

    def _learn_row_test(self, rows: Array) -> tuple[Operation, None]:
        check_number("level", self.level, 1e-12, 0.5)
        n, width = rows.shape
        if width > min(n / 2, _MAX_ELLIPSOID_COLUMNS):
            raise InputError(
                f"An ellipsoid needs twice as many rows as columns, and at most {_MAX_ELLIPSOID_COLUMNS} columns; "
                f"the table has {n:,} × {width:,}. Name fewer columns, or use outliers_distance."
            )
        sphere = _whitening(np.atleast_2d(np.cov(rows.T)))  # Without the directions of collinear columns.
        try:
            with warnings.catch_warnings(action="ignore"):
                fit = MinCovDet(random_state=self._seed).fit(rows @ sphere)
            weights = _whitening(fit.covariance_)
            if not weights.size:
                raise ValueError("no spread")
        except ValueError as error:
            raise InputError("Most rows are equal, so no ellipsoid fits them. Use outliers_distance.") from error
        limit = float(np.sqrt(chdtri(weights.shape[1], self.level)))
        standardise = Affine(sphere @ weights, -fit.location_ @ weights)
        return Chain((standardise, FarFrom(np.zeros((1, weights.shape[1])), 1, limit))), None


def _whitening(covariance: Array) -> Array:
    variances, axes = np.linalg.eigh(covariance)
    real = variances > max(1e-12 * variances.max(), 1e-24)
    return np.asarray(axes[:, real] / np.sqrt(variances[real]))


@estimator
class DistanceOutliers(RowOutlierStep):
    """Find rows whose ``n_neighbors``-th neighbour is farther than Q3 + ``threshold`` IQR of the training distances.

    Parameters
    ----------
    n_neighbors : int
    threshold : float
    action, columns, max_rows : as in every search for outliers

    Examples
    --------
    >>> from featwise import DistanceOutliers
    >>> DistanceOutliers(2).fit([[0], [1], [3], [4], [6], [7], [90]]).outliers_.nonzero()[0].tolist()
    [6]
    """

    n_neighbors: int = 5
    threshold: float = 3

    def _learn_row_test(self, rows: Array) -> tuple[Operation, Array]:
        check_number("n_neighbors", self.n_neighbors, 1, 1000, whole=True)
        check_number("threshold", self.threshold, 0, 1e6)
        k = min(int(self.n_neighbors), len(rows) - 1)
        distances = kth_distance(rows, rows, k, skip_itself=True)
        limit = far_limit(distances, self.threshold)
        return FarFrom(rows, k, limit, skip_itself=True), distances > limit


def far_limit(distances: Array, reach: float) -> float:
    """Return the upper fence, raised by a hair so that rounding cannot part distances that are equal."""
    return float(fences(distances[:, None], reach)[1][0]) * (1 + 1e-6) + 1e-12


@estimator
class LocalOutliers(RowOutlierStep):
    """Find rows whose local outlier factor (Breunig et al. 2000) exceeds ``threshold``, by ``LocalOutlierFactor``.

    A model file cannot hold this step.

    Parameters
    ----------
    n_neighbors : int
    threshold : float
    action, columns, max_rows : as in every search for outliers

    Examples
    --------
    >>> from featwise import LocalOutliers
    >>> LocalOutliers(3).fit([[0], [1], [3], [4], [6], [7], [90]]).outliers_.nonzero()[0].tolist()
    [6]
    """

    n_neighbors: int = 20
    threshold: float = 1.5

    savable = False

    def cost(self, size: Size) -> float:
        return 4 * super().cost(size)

    def _learn_row_test(self, rows: Array) -> tuple[Operation, Array]:
        check_number("n_neighbors", self.n_neighbors, 1, 1000, whole=True)
        check_number("threshold", self.threshold, 1, 1e6)
        # Repeated rows would have an infinite density, and make outliers of all their neighbours.
        distinct, which = np.unique(rows, axis=0, return_inverse=True)
        search = "brute" if rows.shape[1] > _MAX_TREE_COLUMNS else "kd_tree"
        model = LocalOutlierFactor(min(self.n_neighbors, len(distinct) - 1), algorithm=search, novelty=True)
        model.fit(distinct)
        return LocalFactorAbove(model, self.threshold), -model.negative_outlier_factor_[which.ravel()] > self.threshold


class LocalFactorAbove(Operation):
    """scikit-learn's fitted model. It has no kind, since a model file cannot hold it."""

    model: LocalOutlierFactor
    limit: float

    def output(self, schema: Schema) -> Schema:
        return FLAG_COLUMN

    def compute(self, table: Table) -> Matrix:
        return (-self.model.score_samples(table.dense()) > self.limit).astype(np.float32)[:, None]
