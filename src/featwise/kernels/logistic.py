"""Multinomial logistic regression on one column at a time, by Newton's method."""

import numpy as np

from featwise.arrays import Array
from featwise.kernels.compile import kernel

_MOST_STEPS = 60


@kernel()
def _log_likelihood(x: Array, sizes: Array, observed: Array, theta: Array, chances: Array) -> float:
    """Fill ``chances`` (classes × points). ``theta`` holds each class's intercept and slope in turn."""
    n_classes = len(theta) // 2
    result = 0.0
    for a in range(len(theta)):
        result += theta[a] * observed[a]
    for i in range(len(x)):
        largest, total = -np.inf, 0.0
        for k in range(n_classes):
            chances[k, i] = theta[2 * k] + theta[2 * k + 1] * x[i]
            largest = max(largest, chances[k, i])
        for k in range(n_classes):
            chances[k, i] = np.exp(chances[k, i] - largest) if chances[k, i] < largest else 1.0
            total += chances[k, i]
        for k in range(n_classes):
            chances[k, i] /= total
        result -= sizes[i] * (largest + np.log(total))
    return result


@kernel(fastmath={"reassoc", "contract"})
def _newton_step(x: Array, sizes: Array, observed: Array, chances: Array, hessian: Array, step: Array) -> float:
    """Fill ``step``, leaving the last class at zero, and return the gain that it promises."""
    free = len(step) - 2
    for k in range(free // 2):
        expected = expected_x = 0.0
        for i in range(len(x)):
            expected += sizes[i] * chances[k, i]
            expected_x += sizes[i] * chances[k, i] * x[i]
        step[2 * k], step[2 * k + 1] = observed[2 * k] - expected, observed[2 * k + 1] - expected_x
        for m in range(k, free // 2):
            same, h0, h1, h2 = 1.0 if k == m else 0.0, 0.0, 0.0, 0.0
            for i in range(len(x)):
                curvature = sizes[i] * chances[k, i] * (same - chances[m, i])
                h0 += curvature
                h1 += curvature * x[i]
                h2 += curvature * x[i] * x[i]
            hessian[2 * k, 2 * m], hessian[2 * k + 1, 2 * m + 1] = h0 + 1e-10 * same, h2 + 1e-10 * same
            hessian[2 * k, 2 * m + 1] = hessian[2 * k + 1, 2 * m] = h1
    gain = 0.0
    for a in range(free):  # Gaussian elimination on the upper triangle.
        hessian[a, a] = max(hessian[a, a], 1e-12)
        gain += step[a] * step[a] / hessian[a, a] / 2
        for b in range(a + 1, free):
            factor = hessian[a, b] / hessian[a, a]
            step[b] -= factor * step[a]
            for m in range(b, free):
                hessian[b, m] -= factor * hessian[a, m]
    for a in range(free - 1, -1, -1):
        for b in range(a + 1, free):
            step[a] -= hessian[a, b] * step[b]
        step[a] /= hessian[a, a]
    return gain


@kernel()
def _deviance_drop(x: Array, sizes: Array, observed: Array, chances: Array, hessian: Array, work: Array) -> float:
    size = len(observed)
    theta, step = work[0, :size], work[1, :size]
    for a in range(size):
        theta[a], step[a] = 0.0 if a % 2 else np.log(observed[a] / observed[size - 2]), 0.0
    start = best = _log_likelihood(x, sizes, observed, theta, chances)
    for _ in range(_MOST_STEPS):
        if not _newton_step(x, sizes, observed, chances, hessian, step) > 1e-9:
            break
        length, reached = 1.0, -np.inf
        while not reached > best and abs(length) > 1e-12:  # On overshooting, go back half the way.
            for a in range(size):
                theta[a] += length * step[a]
            reached = _log_likelihood(x, sizes, observed, theta, chances)
            length = -abs(length) / 2
        if not reached > best:
            break
        best = reached
    return 2 * (best - start)


@kernel()
def likelihood_ratios(starts: Array, values: Array, labels: Array, weights: Array, n_classes: int, out: Array) -> None:
    """Write each sorted column's likelihood-ratio statistic and its degrees of freedom to the two rows of ``out``."""
    longest = 0
    for j in range(len(starts) - 1):
        longest = max(longest, starts[j + 1] - starts[j])
    points, chances = np.zeros((2, longest)), np.zeros((n_classes, longest))
    hessian, work = np.zeros((2 * n_classes, 2 * n_classes)), np.zeros((3, 2 * n_classes))
    x, sizes, observed, place = points[0], points[1], work[2], np.zeros(n_classes, np.int64)
    for j in range(len(starts) - 1):
        first, stop = starts[j], starts[j + 1]
        if first == stop or values[first] == values[stop - 1]:
            continue
        # Centring on the median keeps the bulk of the values apart when one lies far out.
        middle = values[(first + stop) // 2]
        width = values[(first + 3 * stop - 1) // 4] - values[(3 * first + stop) // 4]
        width = width if width > 0 else values[stop - 1] - values[first]
        for k in range(n_classes):
            place[k], observed[2 * k], observed[2 * k + 1] = -1, 0.0, 0.0
        present = n_points = 0
        for i in range(first, stop):
            if i == first or values[i - 1] < values[i]:
                x[n_points], sizes[n_points] = (values[i] - middle) / width, 0.0
                n_points += 1
            if place[labels[i]] < 0:
                place[labels[i]] = present
                present += 1
            sizes[n_points - 1] += weights[i]
            observed[2 * place[labels[i]]] += weights[i]
            observed[2 * place[labels[i]] + 1] += weights[i] * x[n_points - 1]
        out[0, j] = _deviance_drop(x[:n_points], sizes[:n_points], observed[: 2 * present], chances, hessian, work)
        out[1, j] = present - 1
