"""Samples of rows: stratified ones, which keep every class, and uniform ones. The seed fixes which rows are drawn."""

from dataclasses import replace

import numpy as np

from featwise.arrays import Array
from featwise.evaluation.task import task_of
from featwise.table import Labelled


def sample_rows(y: Array, size: int, seed: int) -> tuple[Array, Array]:
    """Return about ``size`` rows in their order, and how many rows of its class each stands for.

    Classes are sampled in proportion, but a rare one is thinned no further than to a quarter of an equal share.
    """
    counts = np.bincount(y)
    if len(y) <= size:
        return np.arange(len(y)), np.ones(len(y))
    floor = np.minimum(counts, max(1, size // (4 * len(counts))))
    quotas = floor + (counts - floor) * max(0, size - floor.sum()) // max(1, (counts - floor).sum())
    rows = sample_quotas(y, quotas, np.random.default_rng(seed))
    return rows, (counts / np.maximum(quotas, 1))[y[rows]]


def sample_quotas(y: Array, quotas: Array, rng: np.random.Generator | np.random.RandomState) -> Array:
    """Return up to ``quotas[c]`` random rows of each class c, in their order."""
    counts = np.bincount(y)
    shuffled = rng.permutation(len(y))
    by_class = shuffled[np.argsort(y[shuffled], kind="stable")]
    place = np.arange(len(y)) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.sort(by_class[place < np.repeat(quotas, counts)])


def subsample(items: Array, size: int, seed: int = 0) -> Array:
    """Return all the items, or a uniform sample of ``size`` of them in the order drawn."""
    return items if len(items) <= size else np.random.default_rng(seed).choice(items, size, replace=False)


def uniform_rows(n_rows: int, size: int, seed: int) -> Array | slice:
    """Return a uniform sample of ``size`` rows in their order, or a slice of all, which copies nothing."""
    return slice(None) if n_rows <= size else np.sort(subsample(np.arange(n_rows), size, seed))


def fewer_rows(data: Labelled, size: int, seed: int) -> Labelled:
    """Return a stratified sample of about ``size`` rows, without weights."""
    data = replace(data, weights=None)
    return data if len(data) <= size else data.rows(sample_rows(task_of(data).strata(data.y), size, seed)[0])


def reweighted(sample: Labelled, factors: Array) -> Labelled:
    """Multiply each row's weight by its factor, such as the number of rows that it stands for."""
    return replace(sample, weights=factors if sample.weights is None else factors * sample.weights)
