"""A quick forest, for the questions that only a learner can answer."""

from dataclasses import replace

import numpy as np

from featwise.arrays import Array
from featwise.evaluation.metrics import BALANCED_ACCURACY
from featwise.evaluation.splits import Fold, sample_rows
from featwise.evaluation.task import make_folds
from featwise.methods.learn.quick import QuickForest
from featwise.methods.score.variance import ANOVA
from featwise.table import Labelled

_SAMPLE_ROWS = 3000
_MOST_COLUMNS = 30


def sample(data: Labelled) -> Labelled:
    """Return some thousand rows without weights."""
    plain = replace(data, weights=None)
    return plain if len(data) <= _SAMPLE_ROWS else plain.rows(sample_rows(data.y, _SAMPLE_ROWS, seed=0)[0])


def strongest_columns(data: Labelled, columns: Array, most: int) -> Array:
    """Return up to ``most`` of ``columns``, by their F statistic. Free text is not among them."""
    columns = np.setdiff1d(columns, list(data.table.schema.text), assume_unique=True)
    if len(columns) <= most:
        return columns
    scores = ANOVA("all", n_jobs=1).learn(data).scores_[columns]
    return np.sort(columns[np.argsort(-scores, kind="stable")[:most]])


def held_out_scores(data: Labelled, folds: list[Fold]) -> Array:
    """Return each tested row's class scores, from the columns that its training rows favour."""
    scores, width = np.zeros((len(data), data.n_classes)), data.table.schema.width
    for train, test in folds:
        known = data.rows(train)
        if len(columns := strongest_columns(known, np.arange(width), _MOST_COLUMNS)):
            forest = QuickForest().learn(known.with_table(known.table.take(columns)))
            scores[test] = forest.scores(data.table.rows(test).take(columns))
    return scores


def quick_score(data: Labelled) -> float:
    """Return the cross-validated balanced accuracy of a quick forest."""
    data = sample(data)
    return BALANCED_ACCURACY(data.y, held_out_scores(data, make_folds(data, 3, seed=0)))
