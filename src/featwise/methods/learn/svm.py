"""Support vector machine."""

import numpy as np
from sklearn.svm import SVC

from featwise.arrays import Array, Matrix
from featwise.errors import warn
from featwise.evaluation.sampling import sample_rows
from featwise.methods.base import check_number, estimator
from featwise.methods.cost import Size
from featwise.methods.learn.encoded import DistanceClassifier
from featwise.operations.affine import Affine
from featwise.operations.base import Operation
from featwise.operations.kernel_map import KernelMap, rbf
from featwise.operations.scores import PairwiseVotes, Softmax
from featwise.operations.structure import Chain

MAX_ROWS = 20_000
_STORED_KERNEL_ROWS = 4_000
_SHARPNESS = 1.5
"""A row on the margin gets a score of 0.95, about what its probability tends to be."""


@estimator
class SVM(DistanceClassifier):
    """Support vector machine with a Gaussian kernel, one for each pair of classes.

    ``gamma`` is relative: 1 means one over the columns' total variance. A taller table than 20,000 rows is sampled,
    with a warning. The model holds the training rows that are support vectors.

    >>> from featwise import SVM
    >>> SVM().fit([[0], [1], [5], [6]], list("aabb")).predict([[4]]).tolist()
    ['b']
    """

    C: float = 2.0
    gamma: float = 1.0

    fits_evenly = True

    def cost(self, size: Size) -> float:
        per_column = 4e-11 if size.rows <= _STORED_KERNEL_ROWS else 5e-10
        return (
            3e-3
            + 2e-5 * size.classes**2
            + 2e-8 * size.cells
            + min(size.rows, MAX_ROWS) ** 2 * (2e-8 + per_column * size.width)
        )

    def _fit_numbers(self, matrix: Matrix, y: Array, weights: Array) -> None:
        check_number("C", self.C, 1e-12)
        check_number("gamma", self.gamma, 1e-12)
        if len(y) > MAX_ROWS:
            warn(f"The support vector machine learns from a sample of {MAX_ROWS:,} of the {len(y):,} rows.")
            rows, stands_for = sample_rows(y, MAX_ROWS, seed=0)
            matrix, y, weights = matrix[rows], y[rows], weights[rows] * stands_for / stands_for.mean()
        gamma = float(self.gamma / matrix.var(axis=0).sum())
        if len(y) <= _STORED_KERNEL_ROWS:  # BLAS makes the kernel many times faster than libsvm does.
            model = SVC(C=self.C, kernel="precomputed").fit(rbf(matrix, matrix, gamma), y, sample_weight=weights)
        else:
            model = SVC(C=self.C, gamma=gamma).fit(matrix, y, sample_weight=weights)
        self.margins_ = KernelMap(matrix[model.support_], gamma, *_pair_coefficients(model))
        self.n_present_ = len(model.classes_)

    def _encoded_importances(self) -> Array:
        return self.margins_.squared_slopes()

    def _learned(self) -> Operation:
        n = self.n_present_
        return Chain((self.margins_, PairwiseVotes(n), Affine(_SHARPNESS * np.eye(n), np.zeros(n)), Softmax()))


def _pair_coefficients(model: SVC) -> tuple[Array, Array]:
    """Unpack libsvm's coefficients into one column per pair of classes, positive for the first."""
    n = len(model.classes_)
    own = np.repeat(np.arange(n), model.n_support_)
    weights = np.zeros((len(own), n * (n - 1) // 2))
    for pair, (first, second) in enumerate(zip(*np.triu_indices(n, 1), strict=True)):
        weights[own == first, pair] = model.dual_coef_[second - 1, own == first]
        weights[own == second, pair] = model.dual_coef_[first, own == second]
    sign = -1 if n == 2 else 1  # scikit-learn turns the two-class case round.
    return sign * weights, sign * model.intercept_
