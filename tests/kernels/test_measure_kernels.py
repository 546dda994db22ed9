from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_digits
from sklearn.ensemble import ExtraTreesClassifier

from featwise.kernels.joint_cells import explain_by_cells
from featwise.methods.learn.quick import QuickForest


@given(st.integers(0, 10**6), st.integers(1, 50), st.integers(2, 4), st.integers(1, 3))
def test_joint_cells_match_a_group_by(seed, n, order, channels):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(1, 5, 5)
    codes, residuals = rng.integers(sizes[:, None], size=(5, n)).astype(np.uint8), rng.normal(size=(channels, n))
    subsets = np.array(list(combinations(range(5), order)))
    out = np.zeros((2, len(subsets)))
    explain_by_cells(codes, sizes, subsets, residuals, 20, out)
    for subset, found in zip(subsets, out.T, strict=True):
        cells = pd.DataFrame(residuals.T).groupby(list(codes[subset]))
        expected = (cells.transform("mean") ** 2).to_numpy().sum(), cells.ngroups
        assert found == pytest.approx(expected if sizes[subset].prod() <= 20 else (0, 0))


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
