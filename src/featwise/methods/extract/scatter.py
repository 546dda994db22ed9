"""Scatter within and between classes, and the axes that maximise their ratio (Fukunaga 1991)."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.linalg.lapack import dtrtri

from featwise.arrays import Array
from featwise.kernels.kd_tree import tree_pays
from featwise.kernels.neighbours import nearest, nearest_per_group
from featwise.methods.extract.eigen import NEGLIGIBLE, eigenpairs, exceeds
from featwise.methods.extract.principal import PrincipalAxes

_VANISHING = 1e-12
_VARIANCE_FLOOR = 1e-8
_DISTANCE_FLOOR = 1e-12
_SHARED_FROM_ROWS = 1_500
_SHARED_CELLS = 10_000_000


def whitening(basis: PrincipalAxes, shrinkage: float) -> Array:
    """Return the r × r matrix that turns the shrunk within-class scatter into the identity."""
    total, identity = basis.covariance, np.eye(len(basis.variances))
    within = total - (basis.means.T * basis.priors) @ basis.means
    if (trace := within.trace()) <= _VANISHING * total.trace():
        return identity
    shrunk = (1 - shrinkage) * within + shrinkage * trace / len(within) * identity
    if shrinkage >= _VARIANCE_FLOOR * len(within) or exceeds(shrunk, _VARIANCE_FLOOR):
        return np.asarray(dtrtri(np.linalg.cholesky(shrunk).T)[0])  # No eigenvalue needs the floor, so none is sought.
    values, vectors = np.linalg.eigh(shrunk)
    return np.asarray(vectors / np.sqrt(np.maximum(values, _VARIANCE_FLOOR * values[-1])))


def parametric_axes(basis: PrincipalAxes, shrinkage: float) -> tuple[Array, Array]:
    """Return Fisher's eigenvalues, descending, and the axes as columns that mix those of ``basis``.

    There are none if the classes have the same mean.
    """
    white = whitening(basis, shrinkage)
    if not white.size:
        return np.empty(0), white
    _, roots, axes = np.linalg.svd(np.sqrt(basis.priors)[:, None] * basis.means @ white, full_matrices=False)
    values = roots[: len(basis.priors) - 1] ** 2
    return _unless_vanishing(values, white, axes.T)


def nonparametric_axes(
    basis: PrincipalAxes, shrinkage: float, scatter: Callable[[Array], Array]
) -> tuple[Array, Array]:
    """Return what :func:`parametric_axes` does, given a function from whitened rows to their ``scatter``."""
    white = whitening(basis, shrinkage)
    if not white.size:
        return np.empty(0), white
    values, axes = eigenpairs(scatter(basis.coordinates(white)))
    return _unless_vanishing(values, white, axes)


def local_scatter(z: Array, y: Array, k: int, alpha: float, rows: Array | None, n_jobs: int | None) -> Array:
    """Return the scatter of each row about the mean of its ``k`` nearest rows in each other class.

    A row weighs ½ on the boundary between two classes and 0 far from it. ``rows`` may name a sample that stands
    for all, class by class; its neighbours are still sought among all rows.
    """
    sizes = np.bincount(y)
    members = {label: z[y == label] for label in np.flatnonzero(sizes).tolist()}
    chosen = np.argsort(y, kind="stable") if rows is None else rows
    queries, labels = z[chosen], y[chosen]
    shares = (sizes / len(y))[labels] / np.bincount(labels)[labels]
    search = _searcher(queries, members, k + 1, rows is None, n_jobs)
    own = np.full(len(queries), np.nan)
    for label, reference in members.items():
        if len(reference) > 1:  # A row is its own nearest neighbour, or as near as that.
            inside = labels == label
            own[inside] = _reach(search(inside, label, k + 1)[1])
    scatter = np.zeros((z.shape[1], z.shape[1]))
    for label, reference in members.items():
        outside = labels != label
        gaps = queries[outside]
        indices, distances = search(outside, label, k)
        gaps -= _mean_rows(reference, indices)
        reach = _reach(distances)
        ratio = (np.fmin(own[outside], reach) / np.fmax(own[outside], reach)) ** alpha  # 1 where own is NaN.
        gaps *= np.sqrt(shares[outside] * ratio / (1 + ratio))[:, None]
        scatter += gaps.T @ gaps
    return scatter


def _searcher(
    queries: Array, members: dict[int, Array], most: int, whole: bool, n_jobs: int | None
) -> Callable[[Array, int, int], tuple[Array, Array]]:
    """Return a function that finds up to ``most`` neighbours in one class for a mask of the queries.

    Where the queries are the ``whole`` of the classes, in order, one product can serve a pair of rows both ways.
    """
    n, width = queries.shape
    size = n // len(members)
    if not whole or size < _SHARED_FROM_ROWS or n * len(members) * most > _SHARED_CELLS or tree_pays(n, size, width):
        return lambda mask, label, k: nearest(queries[mask], members[label], k, n_jobs)
    found = dict(zip(members, zip(*nearest_per_group(list(members.values()), most, n_jobs), strict=True), strict=True))

    def look_up(mask: Array, label: int, k: int) -> tuple[Array, Array]:
        indices, distances = found[label]
        k = min(k, len(members[label]))
        return indices[mask, :k], distances[mask, :k]

    return look_up


def _mean_rows(rows: Array, indices: Array) -> Array:
    n, k = indices.shape
    weights = np.full(n * k, 1 / k), indices.ravel(), np.arange(0, n * k + 1, k)
    return np.asarray(sparse.csr_array(weights, shape=(n, len(rows))) @ rows)


def _reach(squared_distances: Array) -> Array:
    return np.asarray(np.maximum(np.sqrt(squared_distances[:, -1]), _DISTANCE_FLOOR))


def _unless_vanishing(values: Array, white: Array, axes: Array) -> tuple[Array, Array]:
    largest = values.max(initial=0)
    count = np.count_nonzero(values > NEGLIGIBLE * largest) if largest > _VANISHING else 0
    return values[:count], white @ axes[:, :count]
