"""Selection by a classifier's cross-validated score, or by any other criterion of a subset."""

from collections.abc import Callable
from dataclasses import KW_ONLY, field

from sklearn.base import BaseEstimator

from featwise.arrays import Array
from featwise.evaluation.metrics import Scorer
from featwise.methods.base import check_choice, check_number, estimator
from featwise.methods.cost import Size, steps_of
from featwise.methods.learn.knn import KNN
from featwise.methods.score.target import weighted_rows
from featwise.methods.select.criteria.base import Criterion, Custom
from featwise.methods.select.criteria.incremental import Incremental, find_shortcut
from featwise.methods.select.criteria.scatter import Scatter
from featwise.methods.select.criteria.scoring import Scoring
from featwise.methods.select.criteria.split import inner_folds, seeded_classifier
from featwise.methods.select.criteria.validated import Validated
from featwise.methods.select.searching import SearchSelector
from featwise.table import Labelled


@estimator
class WrapperSelector(SearchSelector):
    """Searches for the subset with which a classifier cross-validates best (Kohavi and John 1997).

    Nearest neighbours, Gaussian naive Bayes and linear discriminant analysis, scikit-learn's or featwise's, get the
    same scores without being refitted. Ctrl-C leaves the selector fitted with the best subset so far.

    Parameters
    ----------
    estimator : any classifier or pipeline; by default three nearest neighbours on z-scores
    search : "forward", "backward", "floating", "floating_backward", "best_first", "best_first_backward",
        "exhaustive", "branch_and_bound", "annealing" or "genetic"
    n_features_to_select : a count, ``(least, most)``, or "auto" to stop when nothing improves
    cv : a number of shuffled, stratified folds, a scikit-learn splitter, or pairs of training and test rows
    scoring : the name of a featwise metric or a scikit-learn scorer, or ``scorer(estimator, X, y)``
    penalty : what each feature takes off the score when subsets of different sizes are compared
    incremental : ``False`` refits every classifier
    keep, feature_groups : columns that must stay, and columns that move as one
    max_evaluations, patience, compound, n_iterations, population_size, callback, checkpoint : see ``SearchSelector``

    Attributes
    ----------
    score_ : the chosen subset's score. It is optimistic: report a score from other rows
    path_ : a DataFrame of the subsets that the search moved to
    incremental_ : whether scores were computed without refitting

    Examples
    --------
    >>> import numpy as np
    >>> from featwise import WrapperSelector
    >>> X = np.random.default_rng(0).normal(size=(300, 5))
    >>> WrapperSelector(search="best_first").fit(X, X[:, 1] * X[:, 3] > 0).get_support(indices=True).tolist()
    [1, 3]
    """

    estimator: BaseEstimator | None = None
    _: KW_ONLY
    cv: object = 5
    scoring: str | Scorer | None = "balanced_accuracy"
    penalty: float = 0.001
    incremental: bool = True
    n_jobs: int | None = None

    cross_validates = True

    def cost(self, size: Size) -> float:
        # This is the least that it takes, with a classifier that needs no refitting.
        subsets = min(min(size.width, 8) * size.width, 2.0 ** min(size.width, 60), self.max_evaluations or 1e300)
        finds_neighbours = self.estimator is None or hasattr(steps_of(self.estimator)[-1], "n_neighbors")
        return 0.02 + subsets * (2e-5 + 1e-7 * size.rows + 5e-11 * size.rows**2 * finds_neighbours)

    def may_hang(self, size: Size) -> bool:
        # With either of these the user has planned for a long search.
        return self.checkpoint is None and self.callback is None

    def _criterion(self, data: Labelled, unit_of: Array, seed: int) -> Criterion:
        check_number("penalty", self.penalty, 0, 1e12)
        model = seeded_classifier(KNN() if self.estimator is None else self.estimator, data, seed)
        folds = inner_folds(self.cv, data, seed)
        scoring = Scoring(self.scoring, data, folds)
        kind = find_shortcut(model) if self.incremental and not scoring.needs_model else None
        self.incremental_ = kind is not None
        arguments = model, data, unit_of, self.penalty, folds, scoring, self.n_jobs
        return Validated(*arguments) if kind is None else Incremental(kind, *arguments)


@estimator
class CriterionSelector(SearchSelector):
    """Searches for the subset with the best criterion, without a classifier.

    The default is Fukunaga's (1991) pair: branch and bound, which finds the exact optimum of the scatter ratio
    ``tr(S_W⁻¹ S_B)`` for a number of features. The other parameters and attributes are those of ``WrapperSelector``.

    Parameters
    ----------
    criterion : "scatter", or ``function(X, y)`` of a subset's columns and the labels; higher is better
        The function also gets ``sample_weight`` and ``groups`` if ``fit`` did.
    penalty : what each feature costs when subsets of different sizes are compared
        By default 0.001 for a function. For the scatter ratio J, with s one less than the number of classes,
        ``s log(1 + J / s)`` is compared and a feature costs ``s log(rows) / rows``.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from featwise import CriterionSelector
    >>> selector = CriterionSelector(n_features_to_select=3).fit(*load_wine(return_X_y=True))
    >>> selector.get_support(indices=True).tolist(), round(selector.score_, 4)
    ([6, 9, 12], 7.9666)
    """

    criterion: str | Callable[..., float] = "scatter"
    search: str = field(default="branch_and_bound", kw_only=True)
    penalty: float | None = field(default=None, kw_only=True)

    def cost(self, size: Size) -> float:
        return 0.003 + 2e-8 * size.cells + 2e-4 * float(1.4 ** min(size.width, 28))

    def _criterion(self, data: Labelled, unit_of: Array, seed: int) -> Criterion:
        if self.penalty is not None:
            check_number("penalty", self.penalty, 0, 1e12)
        if callable(self.criterion):
            return Custom(self.criterion, data, unit_of, 0.001 if self.penalty is None else self.penalty)
        check_choice("criterion", self.criterion, ["scatter"])
        return Scatter(weighted_rows(data), unit_of, self.penalty)
