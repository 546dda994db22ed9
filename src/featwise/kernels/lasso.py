"""Logistic regression with an L1 penalty: Newton steps, each solved by coordinate descent (Friedman et al. 2010)."""

import numpy as np

from featwise.arrays import Array
from featwise.kernels.compile import kernel

_TOLERANCE = 1e-3
"""How far, as a share of the penalty, a slope may be from its value at the optimum."""


@kernel(fastmath={"reassoc", "contract"})
def fit_lasso(columns: Array, y: Array, weights: Array, penalty: float, coefficients: Array, margins: Array) -> Array:
    """Lower ``weights · log loss + penalty × Σ|coefficients|``, and return the loss's slope along each column.

    ``columns`` is columns × rows and ``y`` is 0 or 1. ``coefficients`` and the rows' ``margins``, which include an
    intercept that is not penalised, are the starting point and are updated.
    """
    width, n = columns.shape
    slopes, residuals, curvature = np.empty(width), np.empty(n), np.empty(n)
    active, proposal, change = np.empty(width, np.intp), np.empty(width), np.empty(n)
    loss = _loss(y, weights, margins, change, 0.0, residuals, curvature)
    for _ in range(100):
        worst, count = abs(residuals.sum()), 0
        for j in range(width):
            slopes[j] = slope = _dot(columns[j], residuals)
            if coefficients[j] != 0 or abs(slope) > penalty:
                worst = max(worst, abs(slope - penalty * np.sign(coefficients[j] if coefficients[j] else slope)))
                active[count], proposal[count] = j, coefficients[j]
                count += 1
        if worst <= _TOLERANCE * penalty:
            break
        _newton_step(columns, active[:count], penalty, 0.1 * worst, residuals, curvature, proposal, change)
        step, growth = 1.0, 0.0
        for i in range(count):
            growth += penalty * (abs(proposal[i]) - abs(coefficients[active[i]]))
        # The penalty is convex, so part of a step adds at most that part of its growth.
        while True:
            lower = _loss(y, weights, margins, change, step, residuals, curvature)
            if lower + step * growth <= loss:
                break
            step /= 2
            if step < 1e-6:
                return slopes
        loss = lower
        for i in range(count):
            coefficients[active[i]] += step * (proposal[i] - coefficients[active[i]])
        for i in range(n):
            margins[i] += step * change[i]
    return slopes


@kernel(fastmath={"reassoc", "contract"})
def _dot(a: Array, b: Array) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@kernel()
def _loss(
    y: Array, weights: Array, margins: Array, change: Array, step: float, residuals: Array, curvature: Array
) -> float:
    """Return the loss after a step, and store each row's residual and curvature there."""
    total = 0.0
    for i in range(len(y)):
        margin = margins[i] + step * change[i] if step else margins[i]
        odds = np.exp(-abs(margin))
        p = (1 if margin > 0 else odds) / (1 + odds)
        total += weights[i] * (np.log(1 + odds) + max(margin, 0.0) - y[i] * margin)
        residuals[i], curvature[i] = weights[i] * (y[i] - p), weights[i] * max(p * (1 - p), 1e-9)
    return total


@kernel(fastmath={"reassoc", "contract"})
def _newton_step(
    columns: Array,
    active: Array,
    penalty: float,
    tolerance: float,
    residuals: Array,
    curvature: Array,
    proposal: Array,
    change: Array,
) -> None:
    """Move ``proposal`` to the optimum of the quadratic model, and store the ``change`` of the margins.

    Columns are centred by the curvature, which takes the intercept out of the descent.
    """
    n, total = len(residuals), curvature.sum()
    centres, spreads = np.empty(len(active)), np.empty(len(active))
    for a in range(len(active)):
        column = columns[active[a]]
        centre, spread = _dot(column, curvature) / total, 1e-300
        for i in range(n):
            spread += curvature[i] * (column[i] - centre) ** 2
        centres[a], spreads[a] = centre, spread
    shift, remaining = residuals.sum() / total, np.empty(n)
    for i in range(n):
        remaining[i] = residuals[i] - shift * curvature[i]
    for sweep in range(200):
        worst = 0.0
        for a in range(len(active)):
            if proposal[a] == 0 and sweep % 4:  # A zero seldom wakes.
                continue
            column, centre = columns[active[a]], centres[a]
            pull = _dot(column, remaining) + spreads[a] * proposal[a]
            value = np.sign(pull) * max(abs(pull) - penalty, 0.0) / spreads[a]
            delta, proposal[a] = value - proposal[a], value
            if delta:
                worst = max(worst, abs(delta) * spreads[a])
                for i in range(n):
                    remaining[i] -= delta * curvature[i] * (column[i] - centre)
        if worst <= tolerance:
            break
    for i in range(n):
        change[i] = (residuals[i] - remaining[i]) / curvature[i]
