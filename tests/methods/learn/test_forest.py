"""The forest's stored trees, against walking them row by row."""

from collections import defaultdict

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

import featwise as fw
from featwise.kernels.tree_growing import MAX_RANKS, dense_ranks, grow_stored
from featwise.methods.learn import trees
from featwise.table import as_table

both_forms = pytest.mark.parametrize("extra", [False, True])


def table(n=150, gaps=0.1):
    X, y = make_classification(n, 6, n_informative=4, n_classes=3, flip_y=0.1, random_state=0)
    X[:, 1:] = X[:, 1:].round(1)
    X[:, 1:][np.random.default_rng(0).random((n, 5)) < gaps] = np.nan
    return X, y


def walk(root, nodes, thresholds, X):
    """Return the rows that take each whole path, which is a tuple of links."""
    reached = defaultdict(list)
    for i, row in enumerate(X):
        path = [root]
        while path[-1] >= 0:
            column, left, right, missing_left = nodes[path[-1]]
            goes_left = missing_left if np.isnan(row[column]) else row[column] <= thresholds[path[-1]]
            path.append(left if goes_left else right)
        reached[tuple(path)].append(i)
    return reached


def shares(y, weights):
    return np.bincount(y, weights, 3) / weights.sum()


def impurity(y, weights):
    return weights.sum() * (1 - np.square(shares(y, weights)).sum())


@both_forms
@pytest.mark.parametrize(("max_depth", "min_leaf"), [(150, 1), (3, 1), (150, 7), (150, 100)])
def test_a_stored_tree_describes_the_rows_that_reach_each_part(extra, max_depth, min_leaf):
    X, y = table()
    weights = np.random.default_rng(0).choice([0, 0.3, 1, 4], len(y))
    values, ranks = np.where(np.isnan(X), np.inf, X).T.copy(), None if extra else dense_ranks(X)
    tree = grow_stored(values, ranks, y.astype(np.uint32), weights, 3, 2, max_depth, min_leaf, 1)
    X, y, weights = X[weights > 0], y[weights > 0], weights[weights > 0]
    leaves, left_over = np.vstack([np.eye(3), tree.mixed_leaves]), 0
    reached = walk(tree.root, tree.nodes, tree.thresholds, X)
    for path, rows in reached.items():
        assert len(rows) >= min_leaf and len(path) - 1 <= max_depth
        np.testing.assert_allclose(leaves[~path[-1]], shares(y[rows], weights[rows]))
        left_over += impurity(y[rows], weights[rows])
    assert tree.gains.sum() == pytest.approx(impurity(y, weights) - left_over)
    assert (left_over == 0) == (max_depth == 150 and min_leaf == 1)


@pytest.mark.parametrize("min_leaf", [1, 60])
def test_the_best_cut_is_the_best_allowed_and_lies_midway(min_leaf):
    X, y = table(gaps=0)
    weights = np.random.default_rng(0).uniform(0.1, 2, len(y))
    cuts = {}
    for j, column in enumerate(X.T):
        distinct = np.unique(column)
        for cut in (distinct[1:] + distinct[:-1]) / 2:
            sides = column <= cut, column > cut
            if min(map(sum, sides)) >= min_leaf:
                cuts[j, cut] = sum(impurity(y[side], weights[side]) for side in sides)
    tree = grow_stored(X.T.copy(), dense_ranks(X), y.astype(np.uint32), weights, 3, 6, 1, min_leaf, 0)
    assert (tree.nodes[0, 0], tree.thresholds[0]) == pytest.approx(min(cuts, key=cuts.get))


@pytest.mark.parametrize(("max_depth", "min_leaf"), [(None, 1), (3, 1), (None, 7), (None, 100)])
def test_joined_trees_keep_their_own_leaves(max_depth, min_leaf):
    X, y = table()
    weights = np.random.default_rng(0).uniform(0.1, 2, len(y))
    model = fw.Forest(max_depth, min_leaf, n_trees=7, extra=True, balanced=False).fit(X, y, weights)
    stored, expected = model.trees_, np.zeros((len(y), 3))
    for root, _ in stored.trees:
        for path, rows in walk(root, stored.nodes, stored.thresholds, model.encoding_.compute(as_table(X))).items():
            assert len(rows) >= min_leaf and len(path) - 1 <= (max_depth or len(y))
            expected[rows] += shares(y[rows], weights[rows]) / 7
    np.testing.assert_allclose(model.predict_proba(X), expected)


@pytest.mark.parametrize(("extra", "peer"), [(False, RandomForestClassifier), (True, ExtraTreesClassifier)])
def test_votes_and_importances_are_near_scikit_learns(extra, peer):
    X, y = table(400, gaps=0)
    ours = fw.Forest(n_trees=300, extra=extra, balanced=False).fit(X[:300], y[:300])
    theirs = peer(300, random_state=0).fit(X[:300], y[:300])
    assert np.abs(ours.predict_proba(X[300:]) - theirs.predict_proba(X[300:])).mean() < 0.04
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=0.02)


@both_forms
def test_the_seed_matters_and_the_threads_do_not(extra):
    X, y = table(700)
    models = (fw.Forest(n_trees=12, extra=extra, n_jobs=n, random_state=seed) for n, seed in [(1, 0), (2, 0), (1, 1)])
    one, two, other = (model.fit(X[:600], y[:600]).predict_proba(X[600:]) for model in models)
    assert (one == two).all() and (one != other).any()


@both_forms
def test_weights_decide_between_equal_rows(extra):
    X, y = np.repeat([[0], [1]], 100, axis=0), np.arange(200) % 2
    model = fw.Forest(extra=extra, balanced=False).fit(X, y, np.where(y == X[:, 0], 4, 1))
    np.testing.assert_allclose(model.predict_proba([[0], [1]]), [[0.8, 0.2], [0.2, 0.8]], atol=0.02)


@both_forms
def test_a_tall_table_is_sampled_and_pure_leaves_take_no_room(extra, monkeypatch):
    monkeypatch.setattr(trees, "_ROWS_PER_TREE", 40)
    X, y = table(1000)[0], np.arange(1000) % 50
    stored = fw.Forest(n_trees=10, extra=extra).fit(X, y).trees_
    assert 10 * 20 < len(stored.nodes) < 10 * 40
    assert stored.leaves.shape == (50, 50)


@both_forms
def test_a_gap_that_training_never_had_goes_with_most_rows(extra):
    x = np.repeat([0.0, 1.0], [80, 20])[:, None]
    for column in (x, 1 - x):
        assert fw.Forest(n_trees=5, extra=extra).fit(column, x[:, 0]).predict([[np.nan]]).tolist() == [0]


def test_a_column_with_more_values_than_ranks_is_still_cut_in_its_place():
    x = np.random.default_rng(0).uniform(size=(3 * MAX_RANKS, 1))
    assert fw.Forest(n_trees=5).fit(x, x[:, 0] > 0.3).predict([[0.298], [0.302]]).tolist() == [False, True]
