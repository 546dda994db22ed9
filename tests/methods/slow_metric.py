"""The kernel machine and its learned metric by their definitions: in float64, with a loop for every sum."""

import math

import numpy as np


def z_scores(X):
    return (X - X.mean(axis=0)) / X.std(axis=0)


def centred_classes(y, weights):
    indicators = np.eye(y.max() + 1)[y]
    return indicators - weights @ indicators / weights.sum()


def kernel_fit(points, targets, weights, penalty):
    """Return gamma and the coefficients."""
    apart = np.array([[math.dist(a, b) for b in points] for a in points])
    gamma = 1 / (3 * np.median(apart[apart > 0]))
    return gamma, np.linalg.solve(np.exp(-gamma * apart) + np.diag(penalty * weights.mean() / weights), targets)


def estimate(row, points, gamma, coefficients):
    return sum(math.exp(-gamma * math.dist(row, point)) * own for point, own in zip(points, coefficients, strict=True))


def slopes(function, row, step=1e-6):
    """Return the outputs × columns of a function's slopes, by central differences."""
    return np.array([function(row + move) - function(row - move) for move in step * np.eye(len(row))]).T / (2 * step)


def gradients(X, stretch, gamma, coefficients):
    """Return rows × outputs × columns: the slopes at each row of the fit to ``X @ stretch``, without its own term."""
    found = []
    for i, row in enumerate(X):
        others = np.delete(X, i, axis=0) @ stretch, gamma, np.delete(coefficients, i, axis=0)
        found.append(slopes(lambda moved, others=others: estimate(moved @ stretch, *others), row))
    return np.array(found)


def metric(X, targets, weights, *, diagonal, repeats=2, power=0.5, penalty=0.05):
    """Return the matrix M under which the squared distance between two rows of z-scores is dᵀ M d."""
    X, stretch = z_scores(X), np.eye(X.shape[1])
    for _ in range(repeats):
        found = gradients(X, stretch, *kernel_fit(X @ stretch, targets, weights, penalty))
        products = sum(np.outer(gradient, gradient) for outputs in found for gradient in outputs)
        values, axes = np.linalg.eigh(np.diag(products.diagonal()) if diagonal else products)
        stretch = axes * (values.clip(0) / values.max()) ** (power / 2)
    return stretch @ stretch.T
