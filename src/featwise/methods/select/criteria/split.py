"""One fold's rows, ready for a classifier to be fitted to many subsets of the columns."""

from collections.abc import Iterable
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, clone

from featwise.arrays import Array
from featwise.errors import InputError, warn
from featwise.evaluation.splits import Fold, folds_from
from featwise.evaluation.task import make_folds
from featwise.methods.base import check_number, estimator
from featwise.methods.external import ExternalClassifier, encoding_for, seeded, weight_argument
from featwise.methods.learn.base import Classifier
from featwise.methods.select.criteria.base import for_user
from featwise.methods.select.criteria.scoring import Scoring
from featwise.methods.training import as_classifier
from featwise.table import Labelled, Schema, Table


def seeded_classifier(model: BaseEstimator, data: Labelled, seed: int) -> Classifier:
    """Return a copy of any classifier, in which every random state that was left open is ``seed``.

    Otherwise subsets would be compared by luck, and a search could not be repeated or resumed.
    """
    classifier: Classifier = seeded(as_classifier(model), seed)
    if data.weights is not None and not _takes_weights(classifier):
        warn(f"{type(model).__name__} cannot learn from sample weights, so they count only in the scores.")
    return classifier


def inner_folds(cv: Any, data: Labelled, seed: int) -> list[Fold]:
    """Return the folds for a number, a splitter or pairs of rows. Rows of no weight are left out."""
    if not isinstance(cv, str) and (hasattr(cv, "split") or isinstance(cv, Iterable)):
        try:
            folds = folds_from(cv, data)
        except (ValueError, TypeError, IndexError) as error:
            raise InputError(f"cv cannot split these rows into training and test parts: {error}") from error
    else:
        check_number("cv, unless it is a splitter or a list of training and test rows,", cv, 2, whole=True)
        folds = make_folds(data, int(cv), seed)
    if data.weights is not None:
        folds = [(train[data.weights[train] > 0], test[data.weights[test] > 0]) for train, test in folds]
    folds = [(train, test) for train, test in folds if len(train) and len(test)]
    if not folds:
        raise InputError("cv gave no fold with both training and test rows. A generator can be used only once.")
    return folds


class Split:
    """A fold's ``train`` and ``test`` rows, and the unit of each of their columns in ``owners``.

    For a classifier that is not featwise's they are encoded here, once, and not again for every subset.
    """

    def __init__(self, model: Classifier, data: Labelled, fold: Fold, unit_of: Array) -> None:
        self.model, self.owners, self._checked = model, unit_of, False
        self.train, self.test = data.rows(fold[0]), data.table.rows(fold[1])
        if not isinstance(model, ExternalClassifier):
            return
        inner, table = model.estimator, self.train.table
        if table.schema.categories or data.table.has_missing:
            encoding = encoding_for(inner, table)
            matrices, self.owners = (encoding.compute(table), encoding.compute(self.test)), unit_of[encoding.origins]
        else:
            matrices = np.asarray(table.dense(), np.float64), np.asarray(self.test.dense(), np.float64)
        table, self.test = (Table(matrix, Schema(len(self.owners))) for matrix in matrices)
        self.train = replace(self.train, table=table, weights=self.train.weights if _takes_weights(model) else None)
        self.model = _OfNumbers(inner)

    def fit(self, chosen: Array) -> tuple[Classifier, Table]:
        """Return the classifier fitted to the units in the mask ``chosen``, and the test rows that go with it."""
        columns = np.flatnonzero(chosen[self.owners])
        with config_context(skip_parameter_validation=self._checked):  # The parameters never change.
            fitted = copy(self.model).learn(self.train.with_table(self._take(self.train.table, columns)))
        self._checked = True
        return fitted, self._take(self.test, columns)

    def _take(self, table: Table, columns: Array) -> Table:
        # It needs no names, and making them costs as much as a small fit.
        if isinstance(self.model, ExternalClassifier):
            return Table(table.values.take(columns, axis=1), Schema(len(columns)))
        return table.take(columns)


def predictions(fitted: Classifier, test: Table, scoring: Scoring) -> Array:
    """Return the classes or the probabilities of the test rows, whichever ``scoring`` needs."""
    # A scikit-learn classifier need not pick the most probable class.
    if isinstance(fitted, ExternalClassifier) and not scoring.needs_probabilities:
        return np.asarray(np.searchsorted(scoring.classes, fitted.estimator_.predict(test.values)))
    return scoring.output_of(fitted.scores(test))


def fold_result(fitted: Classifier, test: Table, scoring: Scoring, fold: int) -> Any:
    """Return the predictions on one fold or, with a scikit-learn scorer, its score of the classifier itself."""
    if scoring.scorer is None:
        return predictions(fitted, test, scoring)
    model = fitted.estimator_ if isinstance(fitted, ExternalClassifier) else fitted
    return scoring.of_model(fold, model, for_user(test, False))


def score_results(outputs: list[Any], scoring: Scoring) -> float:
    """Return one subset's score from its :func:`fold_result` on each fold."""
    if scoring.scorer is not None:
        return float(np.mean(outputs))
    return float(scoring.of_predictions([output[None] for output in outputs])[0])


def _takes_weights(model: Classifier) -> bool:
    try:
        return not isinstance(model, ExternalClassifier) or bool(weight_argument(model.estimator, np.ones(1)))
    except InputError:
        return False


@estimator
class _OfNumbers(ExternalClassifier):
    """A scikit-learn classifier for rows that are already encoded."""

    def _fit(self, data: Labelled) -> None:
        model, self.encoding_, self.takes_frame_ = clone(self.estimator), None, False
        self.estimator_ = model.fit(data.table.values, data.classes[data.y], **weight_argument(model, data.weights))
