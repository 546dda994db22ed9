"""Ranks, performance and the candidate search, against plain definitions."""

from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from featwise.kernels.fusion import fusion_performance
from featwise.methods.construct.candidates import best_subsets
from featwise.methods.construct.rankings import learn_fusion, learn_rankings
from featwise.table import as_table, labelled


def plain_performance(scores, rare):
    m = int(rare.sum())
    cut = sorted(scores)[m - 1]
    below, tied = scores < cut, scores == cut
    spare = Fraction(m - int(below.sum()), int(tied.sum()))
    return float((int((below & rare).sum()) + spare * int((tied & rare).sum())) / m)


def random_data(seed, n=60, p=5, levels=1000, gaps=0.0):
    rng = np.random.default_rng(seed)
    X = rng.integers(0, levels, (n, p)).astype(float)
    X[rng.random(X.shape) < gaps] = np.nan
    return labelled(as_table(X), rng.permutation(n) < max(2, n // 6))


def test_worked_example():
    X = np.c_[[1, 2, 3, 4, 5, 6, 7, 9], [80, 30, 70, 10, 60, 20, 50, 40]]
    data = labelled(as_table(X), [0, 0, 0, 0, 0, 1, 0, 1])
    rankings = learn_rankings(data, 1, 0)
    assert rankings.performance(np.array([[0], [1]])).tolist() == [0.5, 0.5]
    assert rankings.performance(np.array([[0, 1]])).tolist() == [1.0]
    fusion, values = learn_fusion(data, 1, [(0,), (1,), (0, 1)], rankings.descending, 0)
    assert (values.T * 16).tolist() == [
        [15, 13, 11, 9, 7, 5, 3, 1],
        [15, 5, 13, 1, 11, 3, 9, 7],
        [15, 9, 12, 5, 9, 4, 6, 4],
    ]
    unseen = fusion.apply(as_table(np.array([[6.5, 20], [100, 0], [np.nan, np.nan]])))
    assert (unseen.values[:, 2] * 16).tolist() == [3.5, 0, 8]
    assert unseen.schema.names[2] == "fuse(high x0, low x1)"


@given(st.integers(0, 999), st.integers(2, 300), st.sampled_from([1, 2, 9, 5000, 2**29]), st.integers(1, 3))
def test_performance_is_that_of_a_full_sort(seed, n, top, size):
    rng = np.random.default_rng(seed)
    ranks = rng.choice(rng.integers(0, top + 1, rng.integers(1, 2 * n)), (6, n)).astype(np.int32)
    m = int(rng.integers(1, n))
    subsets = np.array(list(combinations(range(6), size)), np.int32)
    expected = [plain_performance(ranks[subset].sum(axis=0), np.arange(n) < m) for subset in subsets]
    assert fusion_performance(ranks, m, top, subsets).tolist() == expected


@given(st.integers(0, 999), st.sampled_from([1, 3, 1000]), st.sampled_from([0, 0.3, 1]))
def test_search_and_saved_operation_rank_alike_by_the_definition(seed, levels, gaps):
    data = random_data(seed, levels=levels, gaps=gaps)
    X = data.table.values
    counted = (X[None] < X[:, None]).sum(axis=1) + (X[None] <= X[:, None]).sum(axis=1)
    rising = np.where(np.isnan(X), 0.5, counted / np.maximum(1, 2 * (~np.isnan(X)).sum(axis=0)))
    rankings = learn_rankings(data, 1, 0)
    expected = np.where(rankings.descending, 1 - rising, rising)
    rare_first = np.argsort(data.y != 1, kind="stable")
    assert rankings.ranks.T / rankings.top == pytest.approx(expected[rare_first], abs=1e-7)
    fusion, _ = learn_fusion(data, 1, [(j,) for j in range(5)], rankings.descending, 0)
    assert fusion.compute(data.table) == pytest.approx(expected)
    for column in expected.T:
        assert plain_performance(column, data.y == 1) >= plain_performance(-column, data.y == 1)


def test_a_tie_between_the_ends_goes_by_the_auc():
    y = [0, 0, 0, 0, 0, 1, 1, 0, 0, 0]
    rankings = learn_rankings(labelled(as_table(np.c_[np.arange(10), -np.arange(10)]), y), 1, 0)
    assert rankings.descending.tolist() == [True, False]


@given(st.integers(0, 999), st.integers(2, 5), st.sampled_from([0, 0.9, 1.05, 2]))
def test_best_subsets_are_those_of_a_plain_search(seed, k, min_diversity):
    rankings = learn_rankings(random_data(seed, levels=6), 1, 0)
    diversity = 1 - np.corrcoef(rankings.ranks)
    expected = {
        subset: plain_performance(rankings.ranks[list(subset)].sum(axis=0), np.arange(60) < 10)
        for size in range(2, k + 1)
        for subset in combinations(range(5), size)
        if all(diversity[pair] >= min_diversity for pair in combinations(subset, 2))
    }
    best, scored = best_subsets(rankings, np.arange(5), k, min_diversity, 7)
    assert scored == len(expected)
    assert list(best.items()) == sorted(expected.items(), key=lambda item: (-item[1], len(item[0]), item[0]))[:7]


def test_threads_do_not_change_the_scores():
    data = random_data(0, n=20_000, p=16)
    triples = np.array(list(combinations(range(16), 3)))
    one, two = (learn_rankings(data, 1, 0, jobs).performance(triples, jobs) for jobs in (1, 2))
    assert np.array_equal(one, two)
