"""The ways in which a generated table's class follows from its relevant columns.

Each takes the design, the sorted classes of the rows, each column's number of levels (0 if numeric) and a generator.
It returns the columns on about a standard normal scale.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.special import ndtri

from featwise.arrays import Array
from featwise.lab.design import Design

_MOST_CAUSES = 6
_NUMERIC_STEPS = 12


def related(rows: int, width: int, correlation: float, rng: Generator) -> Array:
    """Return standard normal columns in a few families, each correlated through a factor of its own."""
    families = max(1, round(np.sqrt(width) / 3))
    factors = rng.normal(size=(rows, families))[:, np.arange(width) % families] * rng.choice([-1, 1], width)
    return np.asarray(np.sqrt(correlation) * factors + np.sqrt(1 - correlation) * rng.normal(size=(rows, width)))


def clusters(design: Design, y: Array, levels: Array, rng: Generator) -> Array:
    width, n_clouds = len(levels), design.classes * design.mixtures
    centres = rng.normal(size=(n_clouds, width))
    centres = (centres - centres.mean(axis=0)) / centres.std(axis=0) * _strengths(width, rng)
    centres *= design.separation / np.sqrt(2 * centres.var(axis=0, ddof=1).sum())
    spreads = design.spread_ratio ** rng.uniform(-0.5, 0.5, (design.classes, width))
    cloud = y * design.mixtures + rng.integers(design.mixtures, size=len(y))
    values = centres[cloud] + spreads[y] * related(len(y), width, design.correlation, rng)
    return np.asarray((values - values.mean(axis=0)) / values.std(axis=0))


def linear(design: Design, y: Array, levels: Array, rng: Generator) -> Array:
    values = related(len(y), len(levels), design.correlation, rng)
    weights = _strengths(len(levels), rng) * rng.choice([-1, 1], len(levels))
    return values[np.argsort(values @ weights)]


def curved(design: Design, y: Array, levels: Array, rng: Generator) -> Array:
    """The classes are shells of a tilted bowl or saddle."""
    width = min(len(levels), _MOST_CAUSES)
    values = related(len(y), width, design.correlation, rng)
    axes = np.linalg.qr(rng.normal(size=(width, width)))[0]
    bends = rng.uniform(0.5, 1, width) * rng.choice([-1, 1], width, p=[0.25, 0.75])
    heights = (values @ axes + rng.normal(0, 0.3, width)) ** 2 @ bends
    return _with_echoes(values[np.argsort(heights)], len(levels), design, rng)


def parity(design: Design, y: Array, levels: Array, rng: Generator) -> Array:
    """Each cause falls in one of as many ranges as there are classes, and the class is their sum, modulo that."""
    digits = rng.integers(design.classes, size=(len(y), design.order))
    digits[:, -1] = (y - digits[:, :-1].sum(axis=1)) % design.classes
    return _with_echoes(_normal((digits + rng.random(digits.shape)) / design.classes), len(levels), design, rng)


def rules(design: Design, y: Array, levels: Array, rng: Generator) -> Array:
    """The classes take turns at the leaves of a random tree, and each row falls in a leaf of its class."""
    n_leaves = max(2 ** (design.order - 1) + 1, design.classes + design.order - 1)
    steps = np.where(levels > 0, levels, _NUMERIC_STEPS)[: min(_MOST_CAUSES, n_leaves - 1)]
    boxes = _leaves(steps, n_leaves, rng)
    volumes = (boxes[:, 1] - boxes[:, 0]).prod(axis=1)
    leaf = np.empty(len(y), np.intp)
    for label in range(design.classes):
        own = np.arange(label, len(boxes), design.classes)
        leaf[y == label] = rng.choice(own, (y == label).sum(), p=volumes[own] / volumes[own].sum())
    return _with_echoes(_normal(rng.uniform(boxes[leaf, 0], boxes[leaf, 1])), len(levels), design, rng)


def _leaves(steps: Array, n_leaves: int, rng: Generator) -> Array:
    """Cut the unit cube into boxes (leaves × low and high × columns), splitting each column in turn.

    A cut lies between two of a column's ``steps`` while there is room, so that a nominal column's levels stay whole.
    """
    boxes = [np.array([np.zeros(len(steps)), steps])]
    for split in range(n_leaves - 1):
        j = split % len(steps)
        sizes = np.array([(box[1] - box[0]).prod() * (1 if box[1, j] - box[0, j] >= 2 else 1e-9) for box in boxes])
        at = int(rng.choice(len(boxes), p=sizes / sizes.sum()))
        low, high = boxes[at][:, j]
        cut = low + (high - low) * rng.uniform(0.3, 0.7)
        lower, upper = boxes[at].copy(), boxes[at].copy()
        lower[1, j] = upper[0, j] = round(cut) if high - low >= 2 else cut
        boxes[at : at + 1] = lower, upper
    return np.asarray(np.array(boxes) / steps)


def _with_echoes(causes: Array, width: int, design: Design, rng: Generator) -> Array:
    """Fill up to ``width`` columns with blurred copies of the causes."""
    copied = causes[:, np.arange(width - causes.shape[1]) % causes.shape[1]]
    likeness = max(design.correlation, 0.5)
    return np.hstack([causes, likeness * copied + np.sqrt(1 - likeness**2) * rng.normal(size=copied.shape)])


def _strengths(width: int, rng: Generator) -> Array:
    """A few columns matter much, and many a little."""
    return np.asarray(np.arange(1, width + 1) ** -rng.uniform(0.1, 0.8))


def _normal(shares: Array) -> Array:
    return np.asarray(ndtri(np.clip(shares, 1e-9, 1 - 1e-9)))


MAKERS: dict[str, Callable[[Design, Array, Array, Generator], Array]] = {
    maker.__name__: maker for maker in (clusters, linear, rules, curved, parity)
}
