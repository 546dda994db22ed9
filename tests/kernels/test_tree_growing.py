import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_digits
from sklearn.ensemble import ExtraTreesClassifier

from featwise.kernels.tree_growing import MAX_RANKS, dense_ranks, grow
from featwise.methods.learn.quick import QuickForest


def impurity(y, weights):
    totals = np.bincount(y, weights)
    return totals.sum() - totals @ totals / totals.sum()


@given(st.integers(0, 999), st.integers(5, 200), st.integers(2, 300))
def test_a_tree_takes_the_best_cut_and_ends_pure(seed, n, levels):
    rng = np.random.default_rng(seed)
    X, y, w = np.c_[rng.integers(levels, size=(n, 3)), rng.permutation(n)], np.arange(n) % 3, rng.random(n) + 0.1
    _, gains, _ = grow(dense_ranks(X), y.astype(np.uint32), w, 3, 4, n, 0)
    sides = [column <= cut for column in X.T for cut in np.unique(column)[:-1]]
    assert gains[0] == pytest.approx(impurity(y, w) - min(impurity(y[s], w[s]) + impurity(y[~s], w[~s]) for s in sides))
    assert gains.sum() == pytest.approx(impurity(y, w))


def test_ranks_keep_the_order_of_very_many_values():
    values = np.r_[np.random.default_rng(0).normal(size=10_000), np.nan]
    ranks = dense_ranks(values[:, None])[0].astype(int)
    assert set(np.diff(ranks[np.argsort(values)])) == {0, 1}
    assert ranks[-1] == MAX_RANKS - 1


@given(st.integers(0, 10**6), st.integers(1, 4))
def test_full_trees_give_a_known_row_the_class_shares_of_its_copies(seed, width):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(3, size=(40, width)), np.arange(40) % 3
    expected = pd.get_dummies(y, dtype=float).groupby(list(X.T)).transform("mean").to_numpy()
    assert QuickForest(balanced=False).fit(X, y).predict_proba(X) == pytest.approx(expected)


def test_the_quick_forest_votes_like_extra_trees():
    X, y = load_digits(return_X_y=True)
    models = QuickForest(balanced=False), ExtraTreesClassifier(random_state=0)
    ours, theirs = (model.fit(X[:300], y[:300]).predict_proba(X[300:800]) for model in models)
    assert np.corrcoef(ours.ravel(), theirs.ravel())[0, 1] > 0.97
    assert (ours.argmax(1) == y[300:800]).mean() > (theirs.argmax(1) == y[300:800]).mean() - 0.02
