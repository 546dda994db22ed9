"""Which candidate fusions to keep: by a classifier's validation scores, or by their own ranking of the rows."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from math import comb

import numpy as np
from scipy.special import ndtr, stdtr
from sklearn.base import BaseEstimator

from featwise.arrays import Array
from featwise.evaluation.metrics import AUC
from featwise.evaluation.splits import Fold
from featwise.evaluation.task import make_folds
from featwise.kernels.threads import imap
from featwise.methods.construct.rankings import Rankings, Subset, learn_fusion
from featwise.methods.training import train
from featwise.operations.fusion import rank_against
from featwise.table import Labelled, Table

Accepted = dict[Subset, float]
"""The p-value of each fusion that is kept, in the order of acceptance."""

_FOLDS = 5
_REPEATS = 2
_NO_DIFFERENCE = 1e-12


def accept_by_validation(
    model: BaseEstimator,
    data: Labelled,
    rare: int,
    candidates: Sequence[Subset],
    descending: Array,
    alpha: float,
    seed: int,
    n_jobs: int | None = None,
) -> Accepted:
    """Keep each candidate in turn that raises the model's cross-validated AUC, by a one-sided paired t-test."""
    folds = _folds_with_both_sides(data, rare, seed)
    if len(folds) < 2:
        return {}

    def fuse(fold: Fold) -> Table:
        operation, fitted = learn_fusion(data.rows(fold[0]), rare, candidates, descending, seed)
        values = np.empty((len(data), len(candidates)))
        values[fold[0]], values[fold[1]] = fitted, operation.compute(data.table.rows(fold[1]))
        return Table(values, operation.output(data.table.schema))

    fused = list(imap(fuse, folds, n_jobs))

    def aucs(chosen: list[int]) -> Array:
        def auc(f: int) -> float:
            wider = data.with_table(data.table.join(fused[f].take(chosen))) if chosen else data
            fitting, testing = (wider.rows(rows) for rows in folds[f])
            return replace(AUC, positive=rare)(testing.y, train(model, fitting).scores(testing.table), testing.weights)

        return np.array(list(imap(auc, range(len(folds)), n_jobs)))

    accepted: dict[int, float] = {}
    current = aucs([])
    for i in range(len(candidates)):
        if current.min() == 1:
            break
        trial = aucs([*accepted, i])
        gains = trial - current
        pvalue = _one_sided(gains.mean(), gains.var(ddof=1) / len(gains), len(gains) - 1)
        if pvalue <= alpha:
            accepted[i], current = pvalue, trial
    return {candidates[i]: pvalue for i, pvalue in accepted.items()}


def accept_by_ranking(rankings: Rankings, candidates: Sequence[Subset], alpha: float) -> Accepted:
    """Keep each candidate in turn whose own AUC beats chance, its members and the accepted fusions that it overlaps.

    The test against chance allows for the search, by Bonferroni's bound. The others are DeLong's paired test.
    """
    accepted: Accepted = {}
    placements = cache(partial(_placements, rankings))
    for subset in candidates:
        rivals = [other for other in accepted if set(other) & set(subset)] + [(j,) for j in subset]
        pvalue = _against_chance(rankings, subset)
        for rival in rivals:
            if pvalue <= alpha:
                pvalue = max(pvalue, _delong(placements(subset), placements(rival)))
        if pvalue <= alpha:
            accepted[subset] = pvalue
    return accepted


def _folds_with_both_sides(data: Labelled, rare: int, seed: int) -> list[Fold]:
    """Return repeated folds, without those whose AUC is undefined because a part lacks rare rows or other ones."""
    n_folds = min(_FOLDS, int(data.class_counts[rare]))
    folds = [fold for repeat in range(_REPEATS) for fold in make_folds(data, n_folds, seed + repeat)]
    return [fold for fold in folds if all(0 < (data.y[rows] == rare).sum() < len(rows) for rows in fold)]


def _placements(rankings: Rankings, subset: Subset) -> tuple[Array, Array]:
    """Return, for the rare rows and for the others, the share of the other side that each is rightly ordered with."""
    rare, common = np.split(_summed(rankings, subset), [rankings.n_rare])
    return 1 - rank_against(np.sort(common), rare), rank_against(np.sort(rare), common)


def _summed(rankings: Rankings, subset: Subset) -> Array:
    return np.asarray(rankings.ranks[list(subset)].sum(axis=0, dtype=np.float64))


def _against_chance(rankings: Rankings, subset: Subset) -> float:
    """Return a bound on the chance that any oriented subset of this size puts shuffled labels so far forward."""
    (width, n), m = rankings.ranks.shape, rankings.n_rare
    sums = _summed(rankings, subset)
    spread = np.sqrt(sums.var(ddof=1) * (1 / m - 1 / n))
    if not spread:
        return 1.0
    searched = comb(width, len(subset)) * 2 ** len(subset)
    return min(1.0, float(ndtr((sums[:m].mean() - sums.mean()) / spread)) * searched)


def _delong(ours: tuple[Array, Array], theirs: tuple[Array, Array]) -> float:
    sides = [mine - other for mine, other in zip(ours, theirs, strict=True)]
    variance = sum(side.var(ddof=1) / len(side) for side in sides)
    return _one_sided(sides[0].mean(), variance, min(map(len, sides)) - 1)


def _one_sided(gain: float, variance: float, freedom: int) -> float:
    """Return the p-value of a t-test that a gain is positive. A constant gain passes, and no gain never does."""
    if gain <= _NO_DIFFERENCE:
        return 1.0
    return float(stdtr(freedom, -gain / np.sqrt(variance))) if variance else 0.0
