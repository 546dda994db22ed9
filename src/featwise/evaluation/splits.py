"""Folds for cross-validation, and predictions made out of them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from featwise.arrays import Array
from featwise.errors import InputError
from featwise.table import Labelled, Table

Fold = tuple[Array, Array]
"""Training rows and test rows."""


def stratified_folds(strata: Array, groups: Array | None, n_folds: int, seed: int) -> list[Fold]:
    """Deal each stratum's rows, shuffled, round the folds. Rows of one group stay together.

    Any size works: a stratum with fewer rows than folds is absent from some test parts.
    """
    rng = np.random.default_rng(seed)
    unit_of = np.arange(len(strata)) if groups is None else np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(unit_of)
    if len(sizes) < 2:
        raise InputError("Cross-validation needs at least two groups of rows, and there is one.")
    n_folds = min(n_folds, len(sizes))
    # A group counts as its rarest class, so that rare classes are spread first.
    rarity = np.argsort(np.argsort(np.bincount(strata), kind="stable"))
    stratum = np.full(len(sizes), len(rarity))
    np.minimum.at(stratum, unit_of, rarity[strata])
    order = np.lexsort((rng.permutation(len(sizes)), -sizes, stratum))
    fold_of = np.empty(len(sizes), np.intp)
    fold_of[order] = np.arange(len(sizes)) % n_folds
    of_row = fold_of[unit_of]
    return [(np.flatnonzero(of_row != fold), np.flatnonzero(of_row == fold)) for fold in range(n_folds)]


def folds_from(cv: Any, data: Labelled) -> list[Fold]:
    """Return the folds of a scikit-learn splitter, or of pairs of training and test rows."""
    pairs = cv.split(np.zeros((len(data), 1)), data.y, data.groups) if hasattr(cv, "split") else cv
    rows = np.arange(len(data))
    return [(rows[train], rows[test]) for train, test in pairs]


def purged(folds: list[Fold], groups: Array | None) -> list[Fold]:
    """Take out of each fold's training rows those that share a group with one of its test rows."""
    if groups is None:
        return folds
    folds = [(train[~np.isin(groups[train], groups[test])], test) for train, test in folds]
    if not (folds := [fold for fold in folds if len(fold[0])]):
        raise InputError(
            "Every training row is a copy of a test row, or in the same group as one. "
            "To predict the later rows of the same groups, give the time without the groups."
        )
    return folds


def time_folds(times: Array, n_folds: int, gap: float) -> list[Fold]:
    """Test each of the later stretches of time with the rows that lie more than ``gap`` before it.

    The first third of the rows is never tested, and rows of one moment stay together.
    """
    starts = np.unique(np.quantile(times, np.linspace(1 / 3, 1, n_folds, endpoint=False), method="higher"))
    folds = [
        (np.flatnonzero(times < start - gap), np.flatnonzero((times >= start) & (times < end)))
        for start, end in zip(starts, [*starts[1:], np.inf], strict=True)
    ]
    if not (folds := [fold for fold in folds if len(fold[0])]):
        raise InputError(
            "No rows lie before the others by more than the gap. Check the time column, or shorten the gap."
        )
    return folds


def out_of_fold(
    predict: Callable[[Labelled, Table], Array], data: Labelled, folds: list[Fold], n_jobs: int | None = 1
) -> Array:
    """Return what ``predict(training rows, test table)`` gives for each tested row, and zeros for the others."""
    from featwise.kernels.threads import imap  # A saved model imports this module, and may need no threads.

    parts = list(imap(lambda fold: predict(data.rows(fold[0]), data.table.rows(fold[1])), folds, n_jobs))
    predictions = np.zeros((len(data), *parts[0].shape[1:]), parts[0].dtype)
    for (_, test), part in zip(folds, parts, strict=True):
        predictions[test] = part
    return predictions
