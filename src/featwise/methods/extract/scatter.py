"""Scatter within and between classes, and the axes that maximise their ratio (Fukunaga 1991)."""

import numpy as np

from featwise.arrays import Array
from featwise.kernels.neighbours import nearest
from featwise.methods.extract.eigen import NEGLIGIBLE, eigenpairs
from featwise.methods.extract.space import Space

_VANISHING = 1e-12
_VARIANCE_FLOOR = 1e-8
_DISTANCE_FLOOR = 1e-12


def whitening(space: Space, shrinkage: float) -> Array:
    """Return the r × r matrix that turns the shrunk within-class scatter into the identity."""
    variances = space.variances
    within = np.diag(variances) - (space.means.T * space.priors) @ space.means
    if (trace := within.trace()) <= _VANISHING * variances.sum():
        return np.eye(len(variances))
    values, vectors = np.linalg.eigh(within)
    values = (1 - shrinkage) * values + shrinkage * trace / len(values)
    return np.asarray(vectors / np.sqrt(np.maximum(values, _VARIANCE_FLOOR * values[-1])))


def parametric_axes(space: Space, shrinkage: float) -> tuple[Array, Array]:
    """Return Fisher's eigenvalues, descending, and the axes as columns that mix the principal ones.

    There are none if the classes have the same mean.
    """
    white = whitening(space, shrinkage)
    if not white.size:
        return np.empty(0), white
    _, roots, axes = np.linalg.svd(np.sqrt(space.priors)[:, None] * space.means @ white, full_matrices=False)
    values = roots[: len(space.priors) - 1] ** 2
    return _unless_vanishing(values, white, axes.T)


def nonparametric_axes(
    space: Space,
    y: Array,
    shrinkage: float,
    n_neighbors: int,
    alpha: float,
    rows: Array | None = None,
    n_jobs: int | None = None,
) -> tuple[Array, Array]:
    """Return what :func:`parametric_axes` does, for the scatter of :func:`local_scatter`."""
    white = whitening(space, shrinkage)
    if not white.size:
        return np.empty(0), white
    values, axes = eigenpairs(local_scatter(space.coordinates(white), y, n_neighbors, alpha, rows, n_jobs))
    return _unless_vanishing(values, white, axes)


def local_scatter(
    z: Array, y: Array, k: int, alpha: float, rows: Array | None = None, n_jobs: int | None = None
) -> Array:
    """Return the scatter of each row about the mean of its ``k`` nearest rows in each other class.

    A row weighs ½ on the boundary between two classes and 0 far from it. ``rows`` may name a sample that stands
    for all, class by class; its neighbours are still sought among all rows.
    """
    sizes = np.bincount(y)
    queries, labels = (z, y) if rows is None else (z[rows], y[rows])
    shares = (sizes / len(y))[labels] / np.bincount(labels)[labels]
    members = {label: z[y == label] for label in np.flatnonzero(sizes).tolist()}
    own = np.full(len(queries), np.nan)
    for label, reference in members.items():
        if len(reference) > 1:  # A row is its own nearest neighbour, or as near as that.
            inside = labels == label
            own[inside] = _reach(nearest(queries[inside], reference, k + 1, n_jobs)[1])
    scatter = np.zeros((z.shape[1], z.shape[1]))
    for label, reference in members.items():
        outside = labels != label
        gaps = queries[outside]
        indices, distances = nearest(gaps, reference, k, n_jobs)
        gaps -= sum(reference[column] for column in indices.T) / indices.shape[1]
        reach = _reach(distances)
        ratio = (np.fmin(own[outside], reach) / np.fmax(own[outside], reach)) ** alpha  # 1 where own is NaN.
        gaps *= np.sqrt(shares[outside] * ratio / (1 + ratio))[:, None]
        scatter += gaps.T @ gaps
    return scatter


def _reach(squared_distances: Array) -> Array:
    return np.asarray(np.maximum(np.sqrt(squared_distances[:, -1]), _DISTANCE_FLOOR))


def _unless_vanishing(values: Array, white: Array, axes: Array) -> tuple[Array, Array]:
    largest = values.max(initial=0)
    count = np.count_nonzero(values > NEGLIGIBLE * largest) if largest > _VANISHING else 0
    return values[:count], white @ axes[:, :count]
