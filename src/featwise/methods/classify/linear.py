"""Linear classifiers."""

from typing import ClassVar

import numpy as np
from scipy import linalg
from sklearn.linear_model import LogisticRegression

from featwise.arrays import Array, Matrix
from featwise.methods.base import check_number, estimator
from featwise.methods.classify.encoded import EncodedClassifier
from featwise.model.operation import Operation
from featwise.model.operations.affine import Affine
from featwise.model.operations.scores import Softmax
from featwise.model.operations.structure import Chain


@estimator
class LinearClassifier(EncodedClassifier):
    """A classifier whose penalty ignores rotations, so that a wide table can be solved in the space of its rows."""

    def _solve(self, matrix: Matrix, y: Array, weights: Array) -> tuple[Array, Array]:
        """Return the weights (columns × margins) and the offsets."""
        raise NotImplementedError

    def _fit_numbers(self, matrix: Matrix, y: Array, weights: Array) -> None:
        if not isinstance(matrix, np.ndarray) or matrix.shape[1] <= 1.5 * len(y):
            self.margins_ = Affine(*self._solve(matrix, y, weights))
            return
        variances, axes = np.linalg.eigh(matrix @ matrix.T)
        real = variances > 1e-10 * variances[-1]
        axes, lengths = axes[:, real], np.sqrt(variances[real])
        coefficients, offsets = self._solve(axes * lengths, y, weights)
        self.margins_ = Affine(matrix.T @ (axes / lengths @ coefficients), offsets)

    def _learned(self) -> Operation:
        return Chain((self.margins_, Softmax()))


@estimator
class Logistic(LinearClassifier):
    """Multinomial logistic regression on z-scores, with an L2 penalty of strength ``1 / C``.

    >>> from featwise import Logistic
    >>> Logistic().fit([[0], [1], [5], [6]], list("aabb")).predict([[4]]).tolist()
    ['b']
    """

    C: float = 1.0

    weight_power: ClassVar[float] = 1
    score_power: ClassVar[float] = 0
    takes_sparse: ClassVar[bool] = True

    def _solve(self, matrix: Matrix, y: Array, weights: Array) -> tuple[Array, Array]:
        check_number("C", self.C, 1e-12)
        model = LogisticRegression(max_iter=1000, tol=3e-4)
        # scikit-learn 1.10 replaces C by alpha.
        model.set_params(**({"alpha": 1 / self.C} if hasattr(model, "alpha") else {"C": self.C}))
        model.fit(matrix, y, sample_weight=weights)
        return model.coef_.T, model.intercept_


@estimator
class LDA(LinearClassifier):
    """Linear discriminant analysis on z-scores, with the covariance ``(1 - shrinkage) S_W + shrinkage I``.

    Shrinking towards the identity keeps it defined where columns are collinear or decide the class alone.

    >>> from featwise import LDA
    >>> LDA().fit([[0], [1], [1]], [0, 1, 1]).predict([[0], [1]]).tolist()
    [0, 1]
    """

    shrinkage: float = 0.02

    def _solve(self, matrix: Matrix, y: Array, weights: Array) -> tuple[Array, Array]:
        check_number("shrinkage", self.shrinkage, 1e-9, 1)
        members = (y == np.arange(y.max() + 1)[:, None]) * weights
        totals = members.sum(axis=1)
        means = members @ matrix / totals[:, None]
        residuals = (matrix - means[y]) * np.sqrt(weights / totals.sum())[:, None]
        covariance = (1 - self.shrinkage) * (residuals.T @ residuals) + self.shrinkage * np.eye(matrix.shape[1])
        coefficients = linalg.cho_solve(linalg.cho_factor(covariance), means.T)
        return coefficients, np.log(totals) - np.einsum("cj,jc->c", means, coefficients) / 2
