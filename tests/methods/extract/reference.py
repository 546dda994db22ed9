"""Eigenvector extraction written out slowly, as the definitions go."""

import numpy as np


def z_scores(X):
    centred = X - X.mean(axis=0)
    return np.divide(centred, X.std(axis=0), out=np.zeros_like(centred), where=np.ptp(X, axis=0) > 0)


def pca(X):
    """Return the eigenvalues, the axes as rows, and the z-scores."""
    Z = z_scores(X)
    _, roots, axes = np.linalg.svd(Z, full_matrices=False)
    kept = roots**2 > 1e-10 * roots[0] ** 2
    return roots[kept] ** 2 / len(X), axes[kept], Z


def discriminants(X, y, between, shrinkage, power):
    """Return the eigenvalues and every feature of the training rows."""
    _, basis, Z = pca(X)
    x = Z @ basis.T
    residuals = np.array([row - x[y == label].mean(axis=0) for row, label in zip(x, y, strict=True)])
    within = residuals.T @ residuals / len(x)
    shrunk = (1 - shrinkage) * within + shrinkage * np.trace(within) / len(within) * np.eye(len(within))
    values, vectors = np.linalg.eigh(shrunk)
    white = vectors / np.sqrt(np.maximum(values, 1e-8 * values.max()))
    values, vectors = np.linalg.eigh(between(x @ white, y))
    kept = np.flatnonzero(values > 1e-10 * values.max())[::-1]
    loadings = basis.T @ white @ vectors[:, kept] * (values[kept] / values.max()) ** power
    loadings *= np.sign(loadings[np.abs(loadings).argmax(axis=0), np.arange(len(kept))])
    return values[kept], Z @ loadings


def parametric(z, y):
    gaps = np.array([z[y == label].mean(axis=0) - z.mean(axis=0) for label in y])
    return gaps.T @ gaps / len(z)


def nonparametric(z, y, k=5, alpha=1):
    scatter = 0
    for i, row in enumerate(z):
        squared = ((z - row) ** 2).sum(axis=1)
        order = [j for j in np.argsort(squared.round(9), kind="stable") if j != i]
        near = {label: [j for j in order if y[j] == label][:k] for label in set(y)}
        reach = {label: max(squared[rows[-1]] ** 0.5, 1e-12) ** alpha for label, rows in near.items() if rows}
        for label in set(y) - {y[i]}:
            own = reach.get(y[i], reach[label])
            gap = row - z[near[label]].mean(axis=0)
            scatter += min(own, reach[label]) / (own + reach[label]) * np.outer(gap, gap)
    return scatter / len(z)
