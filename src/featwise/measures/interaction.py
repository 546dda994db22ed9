"""A sign of interactions that single features hide.

In each fold an additive model learns what the binned columns tell one by one. A search then finds the few columns
whose joint cells best explain its errors, and the held-out rows say how much error a table of those cells removes.
"""

from collections import Counter
from itertools import chain, combinations
from math import comb

import numpy as np
from scipy.special import chdtrc

from featwise.arrays import Array
from featwise.evaluation.metrics import BALANCED_ACCURACY
from featwise.evaluation.splits import Fold
from featwise.kernels.joint_cells import explain_by_cells
from featwise.measures.sample import by_frequency
from featwise.methods.learn.linear import Logistic
from featwise.methods.score.cells import Cells
from featwise.methods.score.counts import Counts, ratio
from featwise.methods.score.target import Target
from featwise.table import Labelled, Schema, Table

MAX_COLUMNS = 100
_MAX_ORDER = 6
_MOST_LEVELS = 6
_MOST_CHANNELS = 4
_STEPS_PER_ORDER = 5_000_000
_MOST_SUBSETS = 10_000
_ROWS_FOR_QUARTILES = 60
_ALONE = 0.01
"""The p-value under which a column joins the additive model."""
_ERROR_FLOOR = 0.1
"""The error to be removed counts as at least this share of the class's variance: a share of next to none is noise."""


def find_interaction(data: Labelled, folds: list[Fold], ranks: list[Array]) -> tuple[dict[str, float], list[str]]:
    """Search each fold's ``MAX_COLUMNS`` leading columns. Return the measures, and the columns that most folds found.

    The share of error removed is two standard errors under its estimate. If it is 0, no columns are named.
    """
    truth = np.eye(data.n_classes)[data.y]
    additive, joint, balanced = np.zeros((3, *truth.shape))
    found: Counter[tuple[int, ...]] = Counter()
    for (train, test), rank in zip(folds, ranks, strict=True):
        binned = data.with_table(_binned(data.table.take(rank[:MAX_COLUMNS]), train))
        alone = _useful_alone(binned.rows(train))
        fitted = corrected = _additive(binned, alone, train, C=0.1)
        if subset := _best_subset(binned.table.rows(train), (truth - fitted)[train], data.y[train]):
            found[tuple(sorted(rank[subset].tolist()))] += 1
            # The cells must get no credit for their columns' own effects, nor for what a strong penalty held back.
            fitted = _additive(binned, sorted({*alone, *subset}), train, C=1)
            corrected = np.clip(fitted + _cell_means(binned.table.take(subset), truth - fitted, train), 0, 1)
        additive[test], joint[test] = fitted[test], corrected[test]
        balanced[test] = ratio(corrected[test], truth[train].mean(axis=0))
    before, after = (((truth - scores) ** 2).sum(axis=1) for scores in (additive, joint))
    removed = (before - after).mean() - 2 * (before - after).std() / np.sqrt(len(data))
    strength = max(0.0, float(removed / max(before.mean(), _ERROR_FLOOR * truth.var(axis=0).sum())))
    names = [data.table.schema.names[j] for j in found.most_common(1)[0][0]] if strength else []
    return {"interaction": strength, "probe_interaction": BALANCED_ACCURACY(data.y, balanced)}, names


def _binned(table: Table, train: Array) -> Table:
    """Cut numbers at the training rows' median or quartiles, and merge rare levels. Missing is a level."""
    values, nominal = table.values, table.schema.nominal
    codes = np.zeros(table.shape, order="F")
    cells = Cells.of(values[train], Target.of_codes(np.zeros(len(train), np.intp), 1, np.ones(len(train))))
    cuts, starts = cells.cuts(cells.quantile_marks(4 if len(train) >= _ROWS_FOR_QUARTILES else 2))
    for j, column in enumerate(values.T):
        levels = column if nominal[j] else np.searchsorted(cuts[starts[j] : starts[j + 1]], column)
        codes[:, j] = by_frequency(np.where(np.isnan(column), 0, levels + 1).astype(np.intp), _MOST_LEVELS, train)
    sizes = codes[train].max(axis=0).astype(np.intp) + 1
    categories = {j: tuple(map(str, range(size))) for j, size in enumerate(sizes.tolist())}
    return Table(np.minimum(codes, sizes - 1), Schema(len(sizes), None, categories))


def _useful_alone(data: Labelled) -> list[int]:
    target = Target.of_codes(data.y, data.n_classes, np.ones(len(data)))
    found = Counts.of(data.table.values, data.table.schema.levels, target).association()
    most = np.clip(150 // data.n_classes, 6, 25)  # The additive model's time grows with columns times classes.
    return list(np.flatnonzero(chdtrc(np.maximum(found.df, 1), found.chi_squared) < _ALONE)[:most].tolist())


def _additive(data: Labelled, columns: list[int], train: Array, C: float) -> Array:
    """Return every row's class probabilities by a logistic model of the training rows."""
    if not columns:
        return np.tile(np.bincount(data.y[train], minlength=data.n_classes) / len(train), (len(data), 1))
    data = data.with_table(data.table.take(columns))
    return np.asarray(Logistic(C=C, balanced=False).learn(data.rows(train)).scores(data.table))


def _best_subset(table: Table, residuals: Array, y: Array) -> list[int]:
    """Return the columns whose cells explain the residuals most surely, if more than the best of so many would by luck.

    Each order of subsets is searched in full, over as many of the leading columns as there is time for.
    """
    n, width = table.shape
    largest = np.argsort(-np.bincount(y), kind="stable")[: min(_MOST_CHANNELS, len(np.unique(y)) - 1)]
    channels = (residuals - residuals.mean(axis=0))[:, largest].T
    channels = np.ascontiguousarray(ratio(channels, channels.std(axis=1, keepdims=True)))
    codes = np.ascontiguousarray(table.values.T, np.uint8)
    affordable = min(_STEPS_PER_ORDER // max(channels.size, 1), _MOST_SUBSETS)
    best, most = [], 0.0
    for order in range(2, min(width, _MAX_ORDER) + 1):
        reach = max(m for m in range(order, width + 1) if comb(m, order) <= affordable)
        if order > 3 and reach < width:
            break
        subsets = np.fromiter(chain.from_iterable(combinations(range(reach), order)), np.intp).reshape(-1, order)
        out = np.zeros((2, len(subsets)))
        explain_by_cells(codes, table.schema.levels, subsets, channels, max(4, n // 2), out)
        surprises = _surprise(out[0], (out[1] - 1) * len(channels)) - np.log(len(subsets))
        if surprises.max() > most:
            best, most = subsets[surprises.argmax()].tolist(), surprises.max()
    return best


def _surprise(chi_squared: Array, df: Array) -> Array:
    """Return Chernoff's bound on -log p. Far out in the tail it still charges for cells that add nothing."""
    excess = np.maximum(ratio(chi_squared, df), 1)
    return np.asarray(df * (excess - 1 - np.log(excess)) / 2)


def _cell_means(table: Table, residuals: Array, train: Array) -> Array:
    """Return, for every row, the mean residual of the training rows in its cell, shrunk as if one more had none."""
    cell = np.ravel_multi_index(tuple(table.values.T.astype(np.intp)), tuple(table.schema.levels))
    sums = np.zeros((cell.max() + 1, residuals.shape[1]))
    np.add.at(sums, cell[train], residuals[train])
    return np.asarray((sums / (np.bincount(cell[train], minlength=len(sums))[:, None] + 1))[cell])
