"""Landmarkers: the cross-validated balanced accuracy of cheap learners (Pfahringer et al. 2000)."""

from collections import defaultdict

import numpy as np

from featwise.arrays import Array
from featwise.evaluation.metrics import BALANCED_ACCURACY
from featwise.evaluation.splits import Fold
from featwise.measures.sample import first_that_fit
from featwise.methods.learn.base import Classifier
from featwise.methods.learn.bayes import NaiveBayes
from featwise.methods.learn.knn import KNN
from featwise.methods.learn.linear import LDA
from featwise.methods.learn.quick import LeastSquaresSVM, QuickForest
from featwise.methods.learn.svm import SVM
from featwise.methods.learn.trees import Tree
from featwise.methods.score.counts import Counts, ratio
from featwise.methods.score.moments import Moments
from featwise.methods.score.target import Target
from featwise.table import Labelled

_TREE_WIDTH = 40
_MOST_TOP = 40
_TOP_WIDTH = 200
_MOST_SVM_CLASSES = 20


def rank_columns(data: Labelled, rows: Array) -> Array:
    """Order the columns by their link with the class in these rows: ANOVA for numbers, chi-squared for categories."""
    table, weights = data.table, np.zeros(len(data))
    weights[rows] = 1  # Weighing the other rows 0 spares a copy of a wide table.
    moments = Moments.of(table.values, data.y, data.n_classes, weights)
    statistic, df = moments.n * ratio(moments.between, moments.between + moments.within), moments.n_groups - 1.0
    if (nominal := table.schema.nominal).any():
        target = Target.of_codes(data.y, data.n_classes, weights)
        found = Counts.of(table.values[:, nominal], table.schema.levels[nominal], target).association("separate")
        statistic[nominal], df[nominal] = found.chi_squared, found.df
    return np.argsort(-_normal_deviate(statistic, df).round(9), kind="stable")


def _normal_deviate(chi_squared: Array, df: Array) -> Array:
    """Put chi-squared statistics on one scale, by Wilson and Hilferty's rule. Unlike p-values it never underflows."""
    variance = 2 / (9 * np.maximum(df, 1))
    return np.where(df > 0, (np.cbrt(ratio(chi_squared, df)) - 1 + variance) / np.sqrt(variance), -np.inf)


def probe_scores(data: Labelled, columns: Array, folds: list[Fold], ranks: list[Array], seed: int) -> dict[str, float]:
    """Score each probe on these ``columns``, or on those that lead in each fold's ``ranks``."""
    table = data.table
    n_top = int(np.clip(round(1.2 * np.sqrt(table.schema.width)), 2, _MOST_TOP))
    scores: dict[str, Array] = defaultdict(lambda: np.zeros((len(data), data.n_classes)))
    every = data.with_table(table.take(columns))
    for (train, test), rank in zip(folds, ranks, strict=True):
        top = data.with_table(table.take(first_that_fit(table, rank[:n_top], _TOP_WIDTH)))
        leading = data.with_table(table.take(first_that_fit(table, rank[:_TREE_WIDTH], _TOP_WIDTH)))
        plans: list[tuple[Labelled, dict[str, Classifier]]] = [
            (every, _general(len(columns), len(train), data.n_classes, seed)),
            (top, {"top_lda": _lda(n_top, len(train)), "top_knn": KNN()}),
            (leading, {"stump": Tree(int(np.ceil(np.log2(data.n_classes)))), "tree": Tree(min_leaf=2)}),
        ]
        for part, learners in plans:
            known, new = part.rows(train), part.table.rows(test)
            for name, learner in learners.items():
                scores[name][test] = learner.learn(known).scores(new)
    return {f"probe_{name}": BALANCED_ACCURACY(data.y, held_out) for name, held_out in scores.items()}


def _general(width: int, n_rows: int, n_classes: int, seed: int) -> dict[str, Classifier]:
    svm = SVM() if n_classes <= _MOST_SVM_CLASSES else LeastSquaresSVM()
    forest = QuickForest(random_state=seed)
    return {"lda": _lda(width, n_rows), "bayes": NaiveBayes(), "knn": KNN(), "svm": svm, "forest": forest}


def _lda(width: int, n_rows: int) -> LDA:
    """The fewer rows there are to a column, the less their covariance is trusted."""
    return LDA(width / (width + n_rows))
