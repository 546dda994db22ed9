"""Published figures, and the cases in which a wrapper finds what ranking misses (after Pošík 2015)."""

import numpy as np
import pytest
from scipy.io import arff
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import load_iris
from sklearn.model_selection import LeaveOneOut
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from featwise import ANOVA, KNN, LDA, WrapperSelector
from tests.support import SHARED, needs_shared

SUBSETS = ["0", "1", "2", "3", "01", "02", "03", "12", "13", "23", "012", "013", "023", "123", "0123"]


class AllTiedVote(ClassifierMixin, BaseEstimator):
    """Three neighbours on min-max scaled columns, joined by every row as near as the third."""

    def fit(self, X, y):
        self.X_, self.y_, self.classes_ = X, y, np.unique(y)
        return self

    def predict(self, X):
        distances = np.square((X[:, None] - self.X_) / np.ptp(self.X_, axis=0)).sum(axis=2).round(9)
        near = distances <= np.sort(distances, axis=1)[:, [2]]
        return self.classes_[(near @ (self.y_[:, None] == self.classes_).astype(int)).argmax(axis=1)]


def errors(model, X, y):
    """Return the leave-one-out errors of each subset, and of none."""
    selector = WrapperSelector(model, cv=LeaveOneOut(), scoring="accuracy")
    criterion = selector._criterion(selector.read(X, y), np.arange(4), 0)
    scores = criterion.scores(frozenset(), [tuple(map(int, subset)) for subset in SUBSETS])
    return np.rint(150 * (1 - np.append(scores, criterion.baseline()))).tolist()


@needs_shared
def test_iris_with_the_published_three_neighbours():
    rows = arff.loadarff(SHARED / "reference" / "iris.arff")[0].tolist()
    found = errors(AllTiedVote(), np.array([row[:4] for row in rows]), [row[4].decode() for row in rows])
    np.testing.assert_allclose(found, [43, 71, 12, 6, 36, 8, 6, 9, 7, 8, 11, 8, 5, 7, 7, 150], atol=2)
    assert SUBSETS[np.argmin(found)] == "023"


def test_iris_with_scikit_learns_classifiers():
    X, y = load_iris(return_X_y=True)
    assert errors(KNeighborsClassifier(3), X, y) == [66, 77, 12, 6, 38, 7, 6, 8, 8, 6, 8, 6, 6, 7, 6, 150]
    tree = DecisionTreeClassifier(random_state=0)
    assert errors(tree, X, y) == [44, 75, 12, 7, 49, 11, 12, 12, 11, 8, 10, 11, 7, 7, 7, 150]


def gaussians(means, correlation, n=10_000):
    y = np.arange(n) % 2
    noise = np.random.default_rng(0).multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], n)
    return noise + np.outer(2 * y - 1, means), y


def xor(n):
    rng = np.random.default_rng(0)
    signs = rng.choice([-1, 1], (n, 2))
    return 2 * signs + rng.normal(size=(n, 2)), signs.prod(axis=1)


def accuracies(model, X, y):
    settings = {"scoring": "accuracy", "n_features_to_select": "all"}
    return [WrapperSelector(model, **settings).fit(X[:, columns], y).score_ for columns in ([0], [1], [0, 1])]


@pytest.mark.filterwarnings("ignore::featwise.errors.FeatwiseWarning")
@pytest.mark.parametrize(
    ("means", "correlation", "expected"),
    [
        ((1, 1), 0, (0.841, 0.841, 0.921)),
        ((2**0.5, 0), 0, (0.921, 0.5, 0.921)),
        ((1, 1), 0.95, (0.841, 0.841, 0.844)),
        ((1, 1), -0.95, (0.841, 0.841, 1)),
        ((1, 0), 0.9, (0.841, 0.5, 0.989)),
    ],
)
def test_subsets_score_their_bayes_accuracy(means, correlation, expected):
    np.testing.assert_allclose(accuracies(LDA(), *gaussians(means, correlation)), expected, atol=0.02)


@pytest.mark.filterwarnings("ignore::featwise.errors.FeatwiseWarning")
def test_exclusive_or_scores_its_bayes_accuracy():
    np.testing.assert_allclose(accuracies(KNN(15), *xor(10_000)), (0.5, 0.5, 0.956), atol=0.02)


@pytest.mark.parametrize(
    ("table", "model", "strength", "expected"),
    [
        (gaussians((1, 0), 0.9, 1000), LDA(), 0.3, [0, 1]),
        (xor(1000), KNN(9), 0.15, [0, 1]),
        (gaussians((1, 1), 0.99, 1000), LDA(), 0.7, [2]),
    ],
    ids=["useful only together", "exclusive or", "redundant"],
)
def test_a_wrapper_finds_the_pair_that_ranking_misses(table, model, strength, expected):
    """A third column is weakly useful alone, and so draws the ranking away or is passed over by it."""
    pair, y = table
    X = np.c_[pair, np.random.default_rng(1).normal(size=len(y)) + strength * np.where(y > 0, 1, -1)]
    assert not ANOVA(2).fit(X, y).get_support()[expected].all()
    assert WrapperSelector(model, search="best_first", n_features_to_select=2).fit(X, y).get_support()[expected].all()
