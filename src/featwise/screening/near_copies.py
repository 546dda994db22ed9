"""Rows that lie far nearer to each other than to any other, as copies with a little noise or other rounding do."""

import numpy as np

from featwise.arrays import Array
from featwise.evaluation.sampling import subsample
from featwise.kernels.neighbours import nearest
from featwise.screening.geometry import NEIGHBOURS, Points, fits_one_block, neighbourhoods
from featwise.screening.links import NO_LINKS, groups_of

_QUERIES = 240
_LEAST_RATIO = 1.5
_CHANCE = 0.01
_LEAST_SHARE = 0.2
_ROUNDS = 3


def near_copies(points: Points, y: Array) -> Array:
    """Link the rows of each tight clump, if some class is largely made of such. The rows must be distinct."""
    values, counts = points.values, np.bincount(y)
    classes = np.flatnonzero(counts >= 20)
    if len(values) <= NEIGHBOURS + 1 or values.shape[1] < 3 or not len(classes):
        return NO_LINKS
    queries = np.concatenate([subsample(np.flatnonzero(y == c), max(20, _QUERIES // len(classes))) for c in classes])
    distances = np.sqrt(nearest(values[queries], values, NEIGHBOURS + 1, 1)[1][:, 1:])
    ratio = _telling_ratio(distances)
    sizes = _clump_sizes(distances, ratio, points, queries)
    # A clump that is much of its class is just what that class looks like.
    clumped = (sizes > 0) & (sizes < counts[y[queries]] / 5)
    found = np.bincount(y[queries], clumped)
    if not (found >= np.maximum(8, _LEAST_SHARE * np.bincount(y[queries]))).any():
        return NO_LINKS
    links = []
    for seed in range(1 if fits_one_block(values) else _ROUNDS):
        for rows in neighbourhoods(values, seed):
            others, squares = nearest(values[rows], values[rows], NEIGHBOURS + 1, 1)
            sizes = _clump_sizes(np.sqrt(squares[:, 1:]), ratio, points, rows)
            own, place = np.nonzero((np.arange(NEIGHBOURS + 1) <= sizes[:, None]) & (sizes > 0)[:, None])
            links.append(np.column_stack([rows[own], rows[others[own, place]]]))
    pairs = np.vstack(links)
    groups = groups_of([pairs], len(y))
    return np.asarray(pairs[np.bincount(groups)[groups[pairs[:, 0]]] < counts[y[pairs[:, 0]]] / 3])


def _telling_ratio(distances: Array) -> float:
    """Return the ratio of successive distances that chance seldom gives, which in d dimensions has the odds r^-d."""
    growth = np.median(distances[:, -1] / np.maximum(distances[:, NEIGHBOURS // 2 - 1], 1e-12))
    dimensions = np.log(2) / np.log(max(growth, 1.001))
    return float(max(_LEAST_RATIO, _CHANCE ** (-1 / max(dimensions, 0.5))))


def _clump_sizes(distances: Array, ratio: float, points: Points, rows: Array) -> Array:
    """Count each row's neighbours up to the last leap in distance. Rounding alone makes no leap.

    Rows that are empty, or at the usual value, in nearly every column meet by chance, and so have none.
    """
    leaps = distances[:, 1:] > ratio * np.maximum(distances[:, :-1], np.linalg.norm(points.steps))
    leaps &= np.count_nonzero(points.values[rows], axis=1, keepdims=True) >= 2
    return np.asarray((leaps * np.arange(1, distances.shape[1])).max(axis=1))
