"""A quick forest, for the questions that only a learner can answer."""

import numpy as np

from featwise.arrays import Array
from featwise.evaluation.metrics import BALANCED_ACCURACY
from featwise.evaluation.sampling import fewer_rows
from featwise.evaluation.splits import out_of_fold
from featwise.evaluation.task import make_folds
from featwise.methods.learn.quick import QuickForest
from featwise.methods.score.variance import ANOVA
from featwise.table import Labelled, Table

SAMPLE_ROWS = 3000
_MOST_COLUMNS = 30


def strongest_columns(data: Labelled, columns: Array, most: int) -> Array:
    """Return up to ``most`` of ``columns``, by their F statistic. Free text is not among them."""
    columns = np.setdiff1d(columns, list(data.table.schema.text), assume_unique=True)
    if len(columns) <= most:
        return columns
    scores = ANOVA("all", n_jobs=1).learn(data).scores_[columns]
    return np.sort(columns[np.argsort(-scores, kind="stable")[:most]])


def forest_scores(train: Labelled, test: Table) -> Array:
    """Return the test rows' class scores, from the columns that the training rows favour."""
    columns = strongest_columns(train, np.arange(test.schema.width), _MOST_COLUMNS)
    if not len(columns):
        return np.zeros((len(test), train.n_classes))
    return QuickForest().learn(train.with_table(train.table.take(columns))).scores(test.take(columns))


def quick_score(data: Labelled) -> float:
    """Return the cross-validated balanced accuracy of a quick forest."""
    data = fewer_rows(data, SAMPLE_ROWS, seed=0)
    return BALANCED_ACCURACY(data.y, out_of_fold(forest_scores, data, make_folds(data, 3, seed=0)))
