"""Subset filters against their definitions."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_selection import f_classif

import featwise as fw
from tests.methods.score import slow

NOMINAL = {"categorical_features": "all"}
tables = given(seed=st.integers(0, 999), levels=st.sampled_from([2, 3, 12]))


def codes(seed, levels):
    """Noisy copies of the labels and of each other. Twelve levels are too many to count as bits."""
    rng = np.random.default_rng(seed)
    y = rng.integers(3, size=150)
    X = np.where(rng.random((150, 6)) < rng.random(6) * 0.6, y[:, None] % levels, rng.integers(levels, size=(150, 6)))
    X[:, 5] = np.where(rng.random(150) < 0.7, X[:, 0], X[:, 5])
    return X, y


@tables
def test_greedy_filters_follow_their_formulas(seed, levels):
    X, y = codes(seed, levels)

    def relevance(j):
        return slow.information(X[:, j], y)

    def redundancy(j, chosen):
        return np.mean([slow.information(X[:, j], X[:, s]) for s in chosen])

    for selector, gain in (
        (fw.MRMR(4, **NOMINAL), lambda j, S: relevance(j) - redundancy(j, S)),
        (fw.MRMR(4, criterion="miq", **NOMINAL), lambda j, S: relevance(j) / (redundancy(j, S) + 1e-4)),
        (fw.JMI(4, **NOMINAL), lambda j, S: sum(slow.information(X[:, j] * 20 + X[:, s], y) for s in S)),
        (fw.CMIM(4, **NOMINAL), lambda j, S: min(slow.conditional(X[:, j], y, X[:, s]) for s in S)),
    ):
        assert selector.fit(X, y).order_.tolist() == slow.forward(6, 4, relevance, gain)


@tables
def test_fcq_follows_its_formula(seed, levels):
    X, y = codes(seed, levels)
    f, r = f_classif(X, y)[0], np.abs(np.corrcoef(X.T))
    expected = slow.forward(6, 5, f.__getitem__, lambda j, S: f[j] / (r[j, S].mean() + 1e-4))
    assert fw.MRMR(5, criterion="fcq").fit(X, y).order_.tolist() == expected


@tables
def test_fcbf_follows_its_rule(seed, levels):
    X, y = codes(seed, levels)
    expected = []
    for j in sorted(range(6), key=lambda j: -slow.uncertainty(X[:, j], y)):
        if all(slow.uncertainty(X[:, j], X[:, s]) < slow.uncertainty(X[:, j], y) for s in expected):
            expected.append(j)
    assert fw.FCBF(**NOMINAL).fit(X, y).order_.tolist() == expected


@tables
def test_a_patient_cfs_finds_the_best_subset(seed, levels):
    X, y = codes(seed, levels)
    X = X[:, [0, 1, 2, 5]]
    merits = {subset: slow.cfs_merit(X, y, subset) for k in range(1, 5) for subset in combinations(range(4), k)}
    search = fw.CFS(patience=20, locally_predictive=False, **NOMINAL)
    assert search.fit(X, y).merit_ == pytest.approx(max(merits.values()), abs=1e-5)
    search.set_params(feature_groups=[[0, 3]], keep=[1]).fit(X, y)
    allowed = [merit for subset, merit in merits.items() if 1 in subset and (0 in subset) == (3 in subset)]
    assert search.merit_ == pytest.approx(max(allowed), abs=1e-5)


@pytest.mark.parametrize("name", ["JMI", "CMIM"])
def test_conditional_filters_find_the_partner_of_an_exclusive_or(name):
    X = np.random.default_rng(0).integers(2, size=(400, 8))
    fitted = getattr(fw, name)(keep=[6], **NOMINAL).fit(X, X[:, 6] ^ X[:, 3])
    assert fitted.order_.tolist() == [6, 3]


@pytest.mark.parametrize("name", ["MRMR", "JMI", "CMIM"])
def test_auto_stops_before_the_noise(name):
    rng = np.random.default_rng(0)
    X = rng.integers(3, size=(1000, 60))
    assert sorted(getattr(fw, name)(**NOMINAL).fit(X, X[:, 10:14].sum(axis=1) > 4).order_) == [10, 11, 12, 13]


def test_a_kept_column_makes_its_copy_redundant():
    X, y = codes(1, 3)
    best = fw.MRMR(1, **NOMINAL).fit(X, y).order_[0]
    for name in ("MRMR", "CFS", "FCBF", "JMI", "CMIM"):
        order = getattr(fw, name)(2, keep=[6], **NOMINAL).fit(np.c_[X, X[:, best]], y).order_
        assert order[0] == 6
        assert order[1] != best


def test_columns_with_thousands_of_levels_are_merged_not_tabulated():
    y = np.arange(20_000) % 2
    X = pd.DataFrame({"id": np.arange(20_000).astype(str), "other": np.arange(20_000)[::-1].astype(str), "real": y})
    assert fw.CFS(locally_predictive=False).fit(X, y).get_feature_names_out().tolist() == ["real"]
    assert fw.JMI(3).fit(X, y).order_[0] == 2
