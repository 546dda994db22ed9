"""Columns that decide the label alone."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
from scipy.stats import entropy

from featwise.advisor.copies import groups_with_copies
from featwise.arrays import Array
from featwise.errors import listed
from featwise.evaluation.metrics import Metric
from featwise.evaluation.splits import sample_rows, stratified_folds
from featwise.methods.classify.trees import Tree
from featwise.recipes.catalog import lookup
from featwise.table import Labelled

_DECIDES = ((0.7, 0.97), (0.9, 0.95))
"""A column decides the label if it passes either pair: its share of the class entropy, and its score out of fold."""
_SAMPLE_ROWS = 3000
_MOST_SUSPECTS = 20
_MOST_LEVELS = 100
_MOST_STAND_INS = 2000


def deciding_columns(data: Labelled, columns: Array) -> list[int]:
    """Return those of ``columns`` that nearly decide the label alone, the strongest first."""
    if len(data) * entropy(data.class_counts, base=2) < np.log2(len(columns)) + 20:
        return []  # With so few rows, one of so many columns may match by luck.
    sample = _sample(data)
    gains = lookup("infogain").estimator_class().learn(sample).scores_[columns] / entropy(sample.class_counts, base=2)
    strongest = np.argsort(-gains, kind="stable")[:_MOST_SUSPECTS]
    needed = {int(columns[i]): [score for share, score in _DECIDES if gains[i] > share] for i in strongest}
    if any(needed.values()):
        sample = replace(sample, groups=groups_with_copies(sample)[0])
    return [j for j, scores in needed.items() if scores and _score_alone(sample, j) >= min(scores)]


def leak_warning(suspects: Collection[str]) -> str:
    return (
        f"Possible leak: the label nearly follows from {'each of ' * (len(suspects) > 1)}{listed(suspects)} alone. "
        "Ignore any column that is not known when a prediction is needed."
    )


def restates_label(data: Labelled, column: int) -> bool:
    """Tell whether a column has one value per class and one class per value."""
    codes = _codes(data, column)
    return bool(codes.max() + 1 == data.n_classes == len(np.unique(codes * data.n_classes + data.y)))


def stand_ins(data: Labelled, suspect: int, columns: Array) -> list[int]:
    """Return the other ``columns`` that follow from the suspect, as its indicators do, or from which it follows."""
    sample = _sample(data)
    own = _codes(sample, suspect)
    if own.max() >= _MOST_LEVELS or len(columns) > _MOST_STAND_INS:
        return []
    found = []
    for j in columns[columns != suspect].tolist():
        other = _codes(sample, j)
        alone = _entropy(own), _entropy(other)
        shared = sum(alone) - _entropy(own * (other.max() + 1) + other)
        if other.max() < min(_MOST_LEVELS, len(other) / 10) and shared > 0.95 * min(alone) > 0.01:
            found.append(j)
    return found


def _sample(data: Labelled) -> Labelled:
    plain = replace(data, weights=None)
    return plain if len(data) <= _SAMPLE_ROWS else plain.rows(sample_rows(data.y, _SAMPLE_ROWS, seed=0)[0])


def _score_alone(data: Labelled, column: int) -> float:
    alone = data.with_table(data.table.take([column]))
    scores = np.zeros((len(data), data.n_classes))
    for train, test in stratified_folds(alone, 3, seed=0):
        scores[test] = Tree(min_leaf=2).learn(alone.rows(train)).scores(alone.table.rows(test))
    return Metric()(data.y, scores)


def _codes(data: Labelled, column: int) -> Array:
    return np.unique(data.table.take([column]).dense().ravel(), return_inverse=True)[1]


def _entropy(codes: Array) -> float:
    return float(entropy(np.unique(codes, return_counts=True)[1]))
