"""Learning to turn a classifier's scores into probabilities."""

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import log_softmax

from featwise.arrays import Array

_FLOORS = (1e-9, 1e-3, 3e-2)
"""Naive Bayes means something by a score of 1e-9, while a forest's 0 only means that no tree voted so."""


def fit_calibration(y: Array, scores: Array, weights: Array) -> tuple[float, float, Array]:
    """Return the slope, floor and shifts with which ``softmax(slope * log(scores + floor) + shifts)`` fits ``y`` best.

    The scores must be out of fold. The shifts bring the probabilities to the classes' real shares.
    """
    n_classes, weights = scores.shape[1], weights / weights.sum()
    targets, shares = _targets(y, weights, n_classes)

    def loss(parameters: Array, logs: Array) -> tuple[float, Array]:
        predicted = log_softmax(parameters[0] * logs + parameters[1:], axis=1)
        residual = (np.exp(predicted) - targets) * weights[:, None]
        return float(-weights @ (targets * predicted).sum(axis=1)), np.r_[(residual * logs).sum(), residual.sum(axis=0)]

    start, bounds = np.r_[0.5, np.log(shares)], [(1e-3, 50.0)] + [(None, None)] * n_classes
    fits = [minimize(loss, start, (np.log(scores + floor),), "L-BFGS-B", True, bounds=bounds) for floor in _FLOORS]
    best = int(np.argmin([fit.fun for fit in fits]))
    return float(fits[best].x[0]), _FLOORS[best], fits[best].x[1:]


def fit_power(y: Array, logs: Array, weights: Array) -> float:
    """Return, to two digits, the slope with which ``softmax(slope * logs)`` fits ``y`` best. No decision changes."""
    weights = weights / weights.sum()
    # Classes run down the columns here, because NumPy is slow to reduce over a short last axis.
    gaps = np.ascontiguousarray((logs - logs.max(axis=1, keepdims=True)).T)
    expected = weights @ (_targets(y, weights, logs.shape[1])[0].T * gaps).sum(axis=0)

    def loss(log_slope: float) -> float:
        slope = np.exp(log_slope)
        return float(weights @ np.log(np.exp(slope * gaps).sum(axis=0)) - slope * expected)

    best = minimize_scalar(loss, bounds=np.log([0.01, 8]), options={"xatol": 0.03}).x
    return float(f"{np.exp(best):.2g}")


def _targets(y: Array, weights: Array, n_classes: int) -> tuple[Array, Array]:
    """Return each row's probabilities to aim for, and the classes' shares."""
    shares = np.bincount(y, weights, n_classes) + 0.1 / len(y)
    # One imagined wrong row per class keeps perfect scores from becoming certainties, and leaves the shares alone.
    doubt = min(0.5, n_classes / (len(y) + n_classes))
    return (1 - doubt) * (y[:, None] == np.arange(n_classes)) + doubt * shares / shares.sum(), shares
