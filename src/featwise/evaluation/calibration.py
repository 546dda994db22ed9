"""Learning to turn a classifier's scores into probabilities."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from featwise.arrays import Array

_FLOORS = (1e-9, 1e-3, 3e-2)
"""Naive Bayes means something by a score of 1e-9, while a forest's 0 only means that no tree voted so."""


def fit_calibration(y: Array, scores: Array, weights: Array) -> tuple[float, float, Array]:
    """Return the slope, floor and shifts with which ``softmax(slope * log(scores + floor) + shifts)`` fits ``y`` best.

    The scores must be out of fold. The shifts bring the probabilities to the classes' real shares.
    """
    n, n_classes = scores.shape
    weights = weights / weights.sum()
    shares = np.bincount(y, weights, n_classes) + 0.1 / n
    # One imagined wrong row per class keeps perfect scores from becoming certainties, and leaves the shares alone.
    doubt = min(0.5, n_classes / (n + n_classes))
    targets = (1 - doubt) * (y[:, None] == np.arange(n_classes)) + doubt * shares / shares.sum()

    def loss(parameters: Array, logs: Array) -> tuple[float, Array]:
        predicted = log_softmax(parameters[0] * logs + parameters[1:], axis=1)
        residual = (np.exp(predicted) - targets) * weights[:, None]
        return float(-weights @ (targets * predicted).sum(axis=1)), np.r_[(residual * logs).sum(), residual.sum(axis=0)]

    start, bounds = np.r_[0.5, np.log(shares)], [(1e-3, 50.0)] + [(None, None)] * n_classes
    fits = [minimize(loss, start, (np.log(scores + floor),), "L-BFGS-B", True, bounds=bounds) for floor in _FLOORS]
    best = int(np.argmin([fit.fun for fit in fits]))
    return float(fits[best].x[0]), _FLOORS[best], fits[best].x[1:]
