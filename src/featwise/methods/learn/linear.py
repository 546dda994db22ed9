"""Linear classifiers."""

import numpy as np
from scipy import linalg
from sklearn.linear_model import LogisticRegression
from sklearn.utils.validation import check_is_fitted

from featwise.arrays import Array, Matrix
from featwise.methods.base import check_number, estimator
from featwise.methods.cost import Size
from featwise.methods.learn.encoded import EncodedClassifier
from featwise.operations.affine import Affine
from featwise.operations.base import Operation
from featwise.operations.encode import NUMBER
from featwise.operations.scores import Softmax
from featwise.operations.structure import Chain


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

    def _encoded_importances(self) -> Array:
        return np.asarray(np.linalg.norm(self.margins_.weights, axis=1))

    @property
    def coef_(self) -> Array:
        """The weight of each column in its own units: one row for two classes, and otherwise one for each class."""
        return self._in_input_units()[0]

    @property
    def intercept_(self) -> Array:
        return self._in_input_units()[1]

    def _in_input_units(self) -> tuple[Array, Array]:
        """Undo the z-scores. The result gives the probabilities of rows that have no missing value."""
        check_is_fitted(self)
        if self.schema_.categories or self.constant_ is not None:
            raise AttributeError("coef_ needs numeric columns that vary. See feature_importances_.")
        encoding, weights, offsets = self.encoding_, self.margins_.weights, self.margins_.offset
        if weights.shape[1] == 2:
            weights, offsets = np.diff(weights), np.diff(offsets)
        weights = weights * encoding.gain[:, None]
        number, coefficients = encoding.levels == NUMBER, np.zeros((weights.shape[1], self.n_features_in_))
        coefficients[:, encoding.origins[number]] = weights[number].T
        return coefficients, offsets - encoding.center @ weights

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

    keeps_sparse = True

    def cost(self, size: Size) -> float:
        return 6e-3 + 2e-8 * size.cells + 1e-8 * size.rows * (min(size.rows, size.width) + 100) * (size.classes + 2)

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

    def cost(self, size: Size) -> float:
        return 1e-3 + size.cells * (2e-8 + 1e-10 * min(size.rows, size.width))

    def _solve(self, matrix: Matrix, y: Array, weights: Array) -> tuple[Array, Array]:
        check_number("shrinkage", self.shrinkage, 1e-9, 1)
        members = (y == np.arange(y.max() + 1)[:, None]) * weights
        totals = members.sum(axis=1)
        means = members @ matrix / totals[:, None]
        residuals = (matrix - means[y]) * np.sqrt(weights / totals.sum())[:, None]
        covariance = (1 - self.shrinkage) * (residuals.T @ residuals) + self.shrinkage * np.eye(matrix.shape[1])
        coefficients = linalg.cho_solve(linalg.cho_factor(covariance), means.T)
        return coefficients, np.log(totals) - np.einsum("cj,jc->c", means, coefficients) / 2
