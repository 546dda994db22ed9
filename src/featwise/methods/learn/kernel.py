"""The learned metric's kernel machine."""

from dataclasses import KW_ONLY

import numpy as np

from featwise.arrays import Array, Matrix
from featwise.evaluation.sampling import sample_rows
from featwise.methods.base import check_number, estimator
from featwise.methods.cost import Size
from featwise.methods.kernel_ridge import fit_cost, fit_kernel
from featwise.methods.learn.encoded import DistanceClassifier
from featwise.operations.base import Operation
from featwise.operations.laplace import LaplaceMap, SoftClip
from featwise.operations.structure import Chain


@estimator
class KernelMachine(DistanceClassifier):
    """Kernel ridge regression of the classes, with a Laplace kernel three median distances wide.

    After ``rfm`` it completes a recursive feature machine. Its time hardly depends on the number of classes. The model
    holds the training rows, of which a table taller than ``max_samples`` gives a stratified sample.

    >>> from featwise import KernelMachine
    >>> KernelMachine().fit([[0], [1], [5], [6]], list("aabb")).predict([[4]]).tolist()
    ['b']
    """

    penalty: float = 0.05
    _: KW_ONLY
    max_samples: int = 6_000

    def cost(self, size: Size) -> float:
        rows = min(size.rows, self.max_samples)
        return 1e-8 * size.cells + fit_cost(rows, size.width) + size.rows / 4 * rows * (8e-9 + 4e-11 * size.width)

    def _fit_numbers(self, matrix: Matrix, y: Array, weights: Array) -> None:
        check_number("penalty", self.penalty, 1e-6)
        check_number("max_samples", self.max_samples, 10, 20_000, whole=True)
        shares = np.bincount(y, weights) / weights.sum()
        rows, stands_for = sample_rows(y, self.max_samples, seed=0)
        points, weights = matrix[rows], weights[rows] * stands_for
        targets = np.eye(len(shares))[y[rows]] - shares
        # Only ratios of distances matter, and these numbers fit into float32.
        centre = points.mean(axis=0)
        unit = np.abs(points - centre).max() or 1
        fit = fit_kernel(((points - centre) / unit).astype(np.float32), targets, weights / weights.mean(), self.penalty)
        self.estimates_ = LaplaceMap(points, fit.gamma / unit, fit.coefficients.astype(np.float64), shares)

    def _encoded_importances(self) -> Array:
        return self.estimates_.squared_slopes()

    def _learned(self) -> Operation:
        return Chain((self.estimates_, SoftClip(self.estimates_.offset)))
