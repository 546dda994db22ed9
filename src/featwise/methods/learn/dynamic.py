"""Dynamic integration of classifiers."""

from dataclasses import KW_ONLY, replace
from typing import Any

import numpy as np

from featwise.arrays import Array
from featwise.evaluation.splits import out_of_fold
from featwise.evaluation.task import make_folds
from featwise.methods.base import Method, Seed, check_choice, check_number, estimator
from featwise.methods.cost import Size, seconds
from featwise.methods.encoding import MAX_LEVELS, learn_encoding
from featwise.methods.extract.discriminant import NonparametricExtractor, ParametricExtractor
from featwise.methods.extract.pca import PCAExtractor
from featwise.methods.learn.base import Classifier
from featwise.methods.learn.members import count_members
from featwise.methods.training import fit_copy, train
from featwise.operations.base import Operation
from featwise.operations.dynamic import RULES, DynamicVote, LocalErrors, integrate
from featwise.operations.structure import Chain
from featwise.table import Labelled, Table

_EXTRACTORS: dict[str, Any] = {"pca": PCAExtractor, "par": ParametricExtractor, "npar": NonparametricExtractor}
_FOLDS = 5


@estimator
class DynamicIntegration(Classifier):
    """Lets several classifiers decide each row according to their errors on the training rows near it.

    Cross-validation records where each classifier errs; then all are refitted on every row. A classifier's local
    error is its mean error over a row's nearest training rows, weighted by 1 / distance. Ties go to the classifier
    with the lower overall error. Probabilities are shares of the vote. The model holds the training rows.

    Tsymbal et al. (2003).

    Parameters
    ----------
    estimators : list of classifiers or pipelines, or of (name, classifier) pairs
    rule : "ds", "dv" or "dvs"
        Selection: the least local error decides. Voting: each votes with 1 - its local error. Voting with
        selection: the same, among those in the better half of the range of local errors.
    n_neighbors : int
    space : "original", "pca", "par", "npar" or a featwise method
        Where neighbours are found: among z-scores, or in an extractor's output (FEDIC). The classifiers always see
        the original features.
    balanced : bool
        Errors count in inverse proportion to their class's size, which suits balanced accuracy.

    Attributes
    ----------
    estimators_ : list
        The fitted classifiers, in the order given.
    errors_ : array
        The overall cross-validated error of each.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from featwise import KNN, DynamicIntegration, NaiveBayes, Tree
    >>> X, y = load_iris(return_X_y=True)
    >>> DynamicIntegration([NaiveBayes(), Tree(3), KNN(3)]).fit(X, y).predict(X[::50]).tolist()
    [0, 1, 2]
    """

    estimators: Any
    _: KW_ONLY
    rule: str = "dvs"
    n_neighbors: int = 15
    space: Any = "original"
    balanced: bool = False
    random_state: Seed = 0
    n_jobs: int | None = None

    cross_validates = True

    def cost(self, size: Size) -> float:
        fitting = replace(size, rows=size.rows * (1 - 1 / _FOLDS))
        return 2e-3 + 2e-8 * size.cells + _FOLDS * sum(seconds(member, fitting) for member in self._members())

    def may_hang(self, size: Size) -> bool:
        return True

    def _fit(self, data: Labelled) -> None:
        members = self._members()
        check_choice("rule", self.rule, RULES)
        check_number("n_neighbors", self.n_neighbors, 1, whole=True)
        if data.weights is not None:
            data = data.rows(data.weights > 0)
        weights = np.ones(len(data)) if data.weights is None else data.weights
        if self.balanced:
            weights = weights / np.bincount(data.y, weights)[data.y]
        space = _learn_space(self.space, data, self.n_jobs)
        wrong = _held_out_errors(members, data, self._seed, self.n_jobs)
        self.estimators_ = [train(member, data) for member in members]
        self.errors_ = np.average(wrong, axis=0, weights=weights)
        self._order = np.argsort(self.errors_.round(12), kind="stable").tolist()
        reference, k = space.apply(data.table).dense(), min(int(self.n_neighbors), len(data))
        self.local_errors_ = LocalErrors(space, reference, wrong[:, self._order], weights, k)

    def scores(self, table: Table) -> Array:
        scores = [self.estimators_[m].scores(table) for m in self._order]
        return integrate(scores, table, self.local_errors_, self.rule, self.n_jobs)

    def export(self) -> Operation:
        return DynamicVote(tuple(self.estimators_[m].export() for m in self._order), self.local_errors_, self.rule)

    def _importances(self) -> Array:
        return np.asarray(np.mean([member.feature_importances_ for member in self.estimators_], axis=0))

    def _members(self) -> list[Any]:
        count_members(self.estimators)
        return [item[1] if isinstance(item, tuple) and len(item) == 2 else item for item in self.estimators]


def _held_out_errors(members: list[Any], data: Labelled, seed: int, n_jobs: int | None) -> Array:
    """Return whether each classifier (second axis) is wrong about each row when fitted without it."""
    smallest = data.class_counts[data.class_counts > 0].min()
    folds = make_folds(data, int(np.clip(smallest, 2, _FOLDS)), seed)

    def predict(fitting: Labelled, testing: Table) -> Array:
        return np.column_stack([train(member, fitting).scores(testing).argmax(axis=1) for member in members])

    return np.asarray(out_of_fold(predict, data, folds, n_jobs) != data.y[:, None])


def _learn_space(space: Any, data: Labelled, n_jobs: int | None) -> Operation:
    """Return the map from a row to the plain numbers among which its neighbours are found."""
    if not isinstance(space, Method):
        check_choice("space", space, ["original", *_EXTRACTORS])
        if space == "original":
            return learn_encoding(data.table, max_levels=MAX_LEVELS)
        space = _EXTRACTORS[space](n_jobs=n_jobs)
    extraction, rows = fit_copy(space, data)
    return Chain((extraction, learn_encoding(rows.table, scale=False, max_levels=MAX_LEVELS)))
