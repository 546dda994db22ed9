"""Recursive feature elimination."""

from collections.abc import Callable
from dataclasses import KW_ONLY
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from featwise.arrays import Array
from featwise.errors import InputError
from featwise.evaluation.metrics import Scorer
from featwise.evaluation.splits import Fold
from featwise.methods.base import Seed, check_number, estimator
from featwise.methods.cost import Size
from featwise.methods.learn.base import Classifier
from featwise.methods.learn.linear import LDA
from featwise.methods.select.criteria.scoring import Scoring
from featwise.methods.select.criteria.split import Split, fold_result, inner_folds, score_results, seeded_classifier
from featwise.methods.select.embedded.importance import RIDGE, RidgeWeights, model_importances
from featwise.methods.selector import Request, Selector, TakesGroups
from featwise.table import Labelled, Table


@estimator
class RecursiveElimination(TakesGroups, Selector):
    """Fits a model, drops the features that it leans on least, and repeats (Guyon et al. 2002).

    With a range or ``"auto"``, the elimination is first run inside each fold, and the number of features with the best
    mean score, less ``penalty`` for each, is kept.

    Parameters
    ----------
    estimator : a linear model, a tree or a forest, or any classifier with ``coef_`` or ``feature_importances_``
        The default is least squares on z-scores with a ridge of 0.1 per row, which needs no refitting. Its subsets
        are scored by the discriminant analysis that corresponds to it.
    step : how many features go each round or, below 1, what share of those that are left
    cv, scoring, penalty : as in ``WrapperSelector``

    Attributes
    ----------
    ranking_ : 1 for the selected columns, 2 for those dropped last, and so on
    path_ : with a range or ``"auto"``, a DataFrame of the cross-validated score for each number of features

    Examples
    --------
    >>> import numpy as np
    >>> from featwise import RecursiveElimination
    >>> X = np.random.default_rng(0).normal(size=(200, 30))
    >>> RecursiveElimination().fit(X, X[:, 3] > X[:, 7]).get_support(indices=True).tolist()
    [3, 7]
    """

    estimator: BaseEstimator | None = None
    _: KW_ONLY
    step: float = 0.2
    cv: object = 5
    scoring: str | Scorer | None = "balanced_accuracy"
    penalty: float = 0.001
    random_state: Seed = 0

    cross_validates = True

    def cost(self, size: Size) -> float:
        return 0.05 + size.cells * (4e-7 + 1e-9 * min(size.rows, size.width))

    def may_hang(self, size: Size) -> bool:
        return True

    def _select(self, data: Labelled, request: Request) -> Array:
        check_number("step", self.step, 1e-9, 1e12)
        check_number("penalty", self.penalty, 0, 1e12)
        data = data.with_table(Table(data.table.dense(), data.table.schema))
        model = seeded_classifier(LDA(RIDGE) if self.estimator is None else self.estimator, data, self._seed)
        sizes = self._sizes(request)
        self.path_ = None
        if request.least < request.most:
            self.path_ = self._validate(model, data, request, sizes, inner_folds(self.cv, data, self._seed))
            sizes = [size for size in sizes if size >= self.path_["objective"].round(10).iloc[::-1].idxmax()]
        rows = np.arange(len(data)) if data.weights is None else np.flatnonzero(data.weights)
        rounds = self._eliminate(Split(model, data, (rows, rows[:1]), request.unit_of), request, sizes, None)
        self.ranking_ = (len(sizes) + 1 - rounds)[request.unit_of]
        return np.flatnonzero(rounds == len(sizes))

    def _sizes(self, request: Request) -> list[int]:
        """Return the falling numbers of units, which include both ends of the allowed range."""
        sizes = [request.n_units]
        while (size := sizes[-1]) > request.least:
            fewer = size - max(1, int(self.step * size if self.step < 1 else self.step))
            sizes.append(max(fewer, request.most if size > request.most else request.least))
        return sizes

    def _eliminate(
        self, split: Split, request: Request, sizes: list[int], judge: Callable[[Classifier, Table], None] | None
    ) -> Array:
        """Return how many of ``sizes`` each unit lasts for. ``judge`` gets the fitted model at each allowed size."""
        chosen, rounds = np.ones(request.n_units, bool), np.zeros(request.n_units, np.intp)
        ridge = RidgeWeights(split.train, split.owners) if self.estimator is None else None
        for size, fewer in zip(sizes, [*sizes[1:], None], strict=True):
            rounds += chosen
            fitted = None
            if judge is not None and size <= request.most:
                fitted, test = split.fit(chosen)
                judge(fitted, test)
            if fewer is not None:
                values = model_importances(split, chosen, fitted) if ridge is None else ridge(chosen)
                values = np.where(chosen, np.nan_to_num(values), -np.inf)
                values[request.kept] = np.inf
                chosen[np.argsort(-values, kind="stable")[fewer:]] = False
        return rounds

    def _validate(
        self, model: Classifier, data: Labelled, request: Request, sizes: list[int], folds: list[Fold]
    ) -> pd.DataFrame:
        scoring, allowed = Scoring(self.scoring, data, folds), [size for size in sizes if size <= request.most]
        results: list[Any] = []
        for number, fold in enumerate(folds):

            def judge(fitted: Classifier, test: Table, number: int = number) -> None:
                results.append(fold_result(fitted, test, scoring, number))

            self._eliminate(Split(model, data, fold, request.unit_of), request, sizes, judge)
        scores = np.array([score_results(results[i :: len(allowed)], scoring) for i in range(len(allowed))])
        if np.isnan(scores).all():
            raise InputError("scoring is undefined on these folds. Choose another, or give n_features_to_select.")
        columns = {"score": scores, "objective": scores - self.penalty * np.array(allowed)}
        return pd.DataFrame(columns, pd.Index(allowed, name="n_features"))
