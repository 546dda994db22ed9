"""Trees, forests, L1, recursive elimination and Boruta, against scikit-learn where it has them."""

import numpy as np
import pytest
from sklearn.datasets import load_wine, make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import RFE, RFECV
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale
from sklearn.tree import DecisionTreeClassifier

from featwise import Boruta, ForestSelector, L1Selector, RecursiveElimination, TreeSelector, build
from featwise.errors import FeatwiseWarning, InputError
from tests.support import base_table, mixed_frame


def chosen(selector):
    return selector.get_support(indices=True).tolist()


def impurity(y, weights):
    totals = np.bincount(y, weights)
    return totals.sum() - totals @ totals / totals.sum()


def test_a_pruned_tree_is_scikit_learns():
    X, y = make_classification(1000, 12, n_informative=5, n_classes=3, random_state=0)
    tree = DecisionTreeClassifier(ccp_alpha=0.02 * impurity(y, None) / len(y), random_state=0).fit(X, y)
    selector = TreeSelector(pruning=0.02).fit(X, y)
    np.testing.assert_allclose(selector.scores_, tree.feature_importances_, atol=1e-9)
    assert chosen(selector) == np.flatnonzero(tree.feature_importances_).tolist()


def test_a_tree_keeps_both_halves_of_an_exclusive_or():
    X = np.tile([[0, 0, 5], [0, 1, 5], [1, 0, 5], [1, 1, 5]], (10, 1))
    assert chosen(TreeSelector().fit(X, X[:, 0] ^ X[:, 1])) == [0, 1]


def test_a_forest_agrees_with_scikit_learns_and_ignores_threads():
    X, y = load_wine(return_X_y=True)
    expected = RandomForestClassifier(300, random_state=0).fit(X, y).feature_importances_
    np.testing.assert_allclose(ForestSelector(n_trees=2000).fit(X, y).scores_, expected, atol=0.025)
    one, two = (ForestSelector(n_jobs=n).fit(np.tile(X, (3, 1)), np.tile(y, 3)).scores_ for n in (1, 2))
    np.testing.assert_array_equal(one, two)


def test_l1_is_scikit_learns_and_eases_to_fill_a_count():
    X, y = make_classification(300, 30, n_informative=6, n_redundant=0, random_state=0)
    peer = LogisticRegression(C=0.05, l1_ratio=1, solver="saga", tol=1e-8, max_iter=5000).fit(scale(X), y)
    np.testing.assert_allclose(L1Selector(C=0.05).fit(X, y).scores_.clip(0), np.abs(peer.coef_[0]), atol=2e-3)
    selector = L1Selector(15, C=0.05).fit(X, y)
    assert (selector.scores_[selector.get_support()] > 0).sum() == 15


@pytest.mark.parametrize(("rows", "width", "classes"), [(200, 20, 2), (30, 50, 3)])
def test_elimination_is_scikit_learns(rows, width, classes):
    X, y = make_classification(rows, width, n_informative=5, n_classes=classes, random_state=1)
    X, ridge = scale(X), RidgeClassifier(alpha=0.1 * rows)
    expected = RFE(ridge, n_features_to_select=4, step=3).fit(X, y).ranking_
    for model in (None, ridge):
        np.testing.assert_array_equal(
            RecursiveElimination(model, n_features_to_select=4, step=3).fit(X, y).ranking_, expected
        )


def test_elimination_chooses_its_count_as_scikit_learn_does():
    X, y = make_classification(150, 8, n_informative=3, random_state=2)
    common = {"step": 1, "cv": StratifiedKFold(3), "scoring": "accuracy"}
    ours = RecursiveElimination(RidgeClassifier(), penalty=0, **common).fit(X, y)
    theirs = RFECV(RidgeClassifier(), **common).fit(X, y)
    np.testing.assert_allclose(ours.path_["score"][::-1], theirs.cv_results_["mean_test_score"])
    assert chosen(ours) == chosen(theirs)


@pytest.mark.parametrize("nested", ["logistic", "lda", "tree(depth=3)", "forest(trees=30)"])
def test_elimination_takes_featwises_classifiers(nested):
    assert {"c", "e"} < set(build(f"rfe({nested}, k=3)").fit(*mixed_frame()).get_feature_names_out())


def test_elimination_needs_importances():
    with pytest.raises(InputError, match="KNeighborsClassifier gives no coefficient"):
        RecursiveElimination(KNeighborsClassifier()).fit(*base_table())


def test_boruta_keeps_all_that_is_relevant_redundant_or_not():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 15))
    X[:, 3] = X[:, 0] + 0.1 * rng.normal(size=400)
    y = X[:, 0] + 2 * X[:, 1] * X[:, 2] > 0
    # Noise that relates to these labels by chance beats its shuffled copies too, so both classes get the same noise.
    X[:, 4:] = X[np.where(y, y.cumsum(), (~y).cumsum()), 4:]
    assert Boruta(max_rounds=30).fit(X, y).decisions_.tolist() == ["confirmed"] * 4 + ["rejected"] * 11


def test_boruta_says_when_it_confirms_nothing():
    with pytest.warns(FeatwiseWarning, match="confirmed no column"):
        Boruta(max_rounds=3).fit(*base_table())
