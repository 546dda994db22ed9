"""Kernel ridge regression with a Laplace kernel, and the metric that its gradients teach.

A fit's gradients show along which directions the target changes. Stretching those and fitting again is a recursive
feature machine (Radhakrishnan, Beaglehole, Pandit and Belkin 2024). All the work is in float32.
"""

from dataclasses import KW_ONLY, dataclass
from typing import ClassVar

import numpy as np
from scipy import linalg

from featwise.arrays import Array
from featwise.evaluation.sampling import sample_rows
from featwise.evaluation.task import task_of
from featwise.methods.base import Seed, TableEstimator, TargetKind, check_number, estimator
from featwise.methods.cost import Size
from featwise.methods.encoding import distance_encoding
from featwise.operations.encode import Encode
from featwise.operations.laplace import distances
from featwise.table import Labelled

_BANDWIDTH = 3
"""The kernel's width, in median distances."""
_GRADIENT_OUTPUTS = 10
"""With more classes than this, the gradients are taken of so many random contrasts between them."""
_LEAST_WEIGHT = 1e-20
"""A lighter row counts for nothing either, and its penalty would overflow."""


@dataclass(frozen=True, eq=False)
class KernelFit:
    """The ``coefficients`` of the training rows, and the ``pulls`` between them that give the gradients."""

    gamma: float
    coefficients: Array
    pulls: Array | None

    def gradients(self, points: Array) -> Array:
        """Return each output's gradient at each training row, without that row's own term, stacked and unscaled."""
        assert self.pulls is not None
        outputs = self.coefficients
        if outputs.shape[1] > _GRADIENT_OUTPUTS:
            draws = np.random.default_rng(0).normal(size=(outputs.shape[1], _GRADIENT_OUTPUTS))
            outputs = outputs @ np.linalg.qr(draws)[0].astype(np.float32)
        totals = self.pulls @ outputs
        return np.vstack(
            [self.pulls @ (a[:, None] * points) - t[:, None] * points for a, t in zip(outputs.T, totals.T, strict=True)]
        )


def fit_kernel(points: Array, targets: Array, weights: Array, penalty: float, *, gradients: bool = False) -> KernelFit:
    """Solve ``(K + penalty / weights) coefficients = targets``, for float32 ``points`` and centred ``targets``."""
    apart = distances(points, points)
    np.fill_diagonal(apart, 0)
    sample = apart[:: 1 + len(apart) // 150, :: 1 + len(apart) // 170]
    distinct = sample[sample > 1e-3 * sample.max()]
    gamma = 1 / (_BANDWIDTH * float(np.median(distinct))) if len(distinct) else 1.0
    kernel = apart * np.float32(-gamma)
    np.exp(kernel, out=kernel)
    pulls = None
    if gradients:  # Between equal rows the kernel has a peak, and no slope.
        apart[apart < 1e-3 / gamma] = np.inf
        pulls = np.divide(kernel, apart, out=apart)
    kernel[np.diag_indices_from(kernel)] += (penalty / np.maximum(weights, _LEAST_WEIGHT)).astype(np.float32)
    solve = linalg.get_lapack_funcs("posv", (kernel,))
    _, coefficients, failed = solve(kernel.T, targets.astype(np.float32), lower=True, overwrite_a=True)
    if failed:  # The penalty is below the rounding error.
        return fit_kernel(points, targets, weights, 10 * penalty, gradients=gradients)
    return KernelFit(gamma, coefficients, pulls)


def fit_cost(rows: float, width: float) -> float:
    return 4e-4 + rows**2 * (4e-9 + 2e-11 * width + 5e-12 * rows)


@estimator
class MetricLearner(TableEstimator):
    """What the learned metric's extractor and ranker share."""

    _: KW_ONLY
    repeats: int = 2
    power: float = 0.5
    penalty: float = 0.05
    max_samples: int = 2_000
    random_state: Seed = 0

    target: ClassVar[TargetKind] = "any"
    finds_interactions = True

    def _metric_cost(self, size: Size) -> float:
        rows, outputs = min(size.rows, self.max_samples), min(size.classes - 1, _GRADIENT_OUTPUTS) or 1
        one_repeat = fit_cost(rows, size.width) + 2e-9 * rows**2 + rows * size.width * outputs * (5e-9 + 2.5e-11 * rows)
        return 1e-3 + 1e-8 * size.cells + self.repeats * one_repeat

    def _problem(self, data: Labelled) -> tuple[Encode, Array, Array, Array]:
        """Return the encoding, and of a sample the points, the centred targets and the weights."""
        check_number("repeats", self.repeats, 1, 100, whole=True)
        check_number("power", self.power, 0.01, 2)
        check_number("penalty", self.penalty, 1e-6)
        check_number("max_samples", self.max_samples, 10, 20_000, whole=True)
        if data.weights is not None:
            data = data.rows(data.weights > 0)
        task, encoding = task_of(data), distance_encoding(data.table)
        rows, weights = sample_rows(task.strata(data.y), self.max_samples, self._seed)
        data = data.rows(rows) if len(rows) < len(data) else data
        weights = weights * (1 if data.weights is None else data.weights)
        targets = task.encode(data.y) - task.baseline(data.y, weights)
        targets = targets[:, :1] if targets.shape[1] == 2 else targets  # The other is its negative.
        targets /= np.abs(targets).max() or 1
        return encoding, encoding.compute(data.table).astype(np.float32), targets, weights / weights.mean()

    def _column_weights(self, points: Array, targets: Array, weights: Array) -> Array:
        """Return the diagonal metric: each column's weight in a squared distance, of which the largest is 1."""
        metric = np.ones(points.shape[1])
        for _ in range(self.repeats):
            scaled = points * np.sqrt(metric, dtype=np.float32)
            slopes = fit_kernel(scaled, targets, weights, self.penalty, gradients=True).gradients(scaled)
            metric = _tempered(metric * np.einsum("ij,ij->j", slopes, slopes), self.power)
        return metric

    def _axes(self, points: Array, targets: Array, weights: Array) -> tuple[Array, Array]:
        """Return the full metric's eigenvalues, falling from 1, and its eigenvectors as columns."""
        basis = None
        if points.shape[1] > len(points):  # Every gradient lies in the span of the rows.
            basis, coordinates = np.linalg.qr(points.T)
            points = np.ascontiguousarray(coordinates.T)
        metric, axes = np.ones(points.shape[1]), np.eye(points.shape[1])
        for repeat in range(self.repeats):
            stretch = axes * np.sqrt(metric)
            scaled = points @ stretch.astype(np.float32) if repeat else points
            slopes = fit_kernel(scaled, targets, weights, self.penalty, gradients=True).gradients(scaled)
            products = (slopes.T @ slopes).astype(np.float64)
            values, axes = np.linalg.eigh(stretch @ products @ stretch.T if repeat else products)
            metric, axes = _tempered(values[::-1], self.power), axes[:, ::-1]
        return metric, axes if basis is None else basis @ axes


def _tempered(values: Array, power: float) -> Array:
    """Scale to a largest value of 1, drop what is only rounding error, and raise to the power."""
    if not values.max() > 0:
        return np.zeros(len(values))
    shares = values / values.max()
    return np.asarray(np.where(shares > 1e-7, shares, 0) ** power)
