import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from featwise.errors import InputError
from featwise.kernels.neighbours import nearest, nearest_per_group


def check(queries, reference, k, n_jobs=1):
    squared = cdist(queries, reference, "sqeuclidean")
    expected = np.argsort(squared.round(9), axis=1, kind="stable")[:, :k]
    indices, distances = nearest(queries, reference, k, n_jobs)
    np.testing.assert_array_equal(indices, expected)
    np.testing.assert_allclose(distances, np.take_along_axis(squared, expected, 1), rtol=1e-12)


KINDS = {
    "normal": lambda X: X,
    "ties": lambda X: np.round(X) * 0.1,
    "offset": lambda X: X + 1e9,
    "tiny": lambda X: X * 3e-5,
    "uneven": lambda X: X * np.logspace(0, 6, X.shape[1]),
    "two far clusters": lambda X: X + 1e5 * np.sign(X[:, :1]),
    "constant": lambda X: X * 0 + 0.1,
    "sorted": lambda X: np.sort(X, axis=0),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("n", "width"), [(2100, 1), (2100, 3), (1100, 20)])
def test_tree_and_product_agree_with_a_full_sort(kind, n, width):
    X = KINDS[kind](np.random.default_rng(0).normal(size=(n + 100, width)))
    check(X[-520:], X[:n], 7, n_jobs=2)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(1, 90), st.integers(1, 12), st.integers(1, 100), st.sampled_from(list(KINDS)))
def test_small_tables(n, width, k, kind):
    X = KINDS[kind](np.random.default_rng(n).normal(size=(n + 5, width)))
    check(np.asfortranarray(X), X[:n], k)


@pytest.mark.parametrize("kind", KINDS)
def test_comparing_each_pair_once_finds_the_same(kind):
    X = KINDS[kind](np.random.default_rng(0).normal(size=(1700, 6)))
    groups = np.split(X, [1100, 1103])
    for group, indices, distances in zip(groups, *nearest_per_group(groups, 5, n_jobs=2), strict=True):
        expected = nearest(X, group, 5)
        np.testing.assert_array_equal(indices[:, : len(group)], expected[0])
        np.testing.assert_allclose(distances[:, : len(group)], expected[1], rtol=1e-12)


def test_more_neighbours_than_a_tile_holds():
    X = np.random.default_rng(0).integers(0, 2, (1500, 3)).astype(float)
    check(X[:4], X, 1300)


def test_values_beyond_single_precision():
    X = np.random.default_rng(0).normal(size=(200, 4))
    X[3] *= 1e45
    check(X, X, 3)
    check(X, X[4:], 3)


def test_nothing_to_find():
    assert nearest(np.ones((2, 3)), np.ones((0, 3)), 5)[0].shape == (2, 0)
    assert nearest(np.ones((0, 3)), np.ones((2, 3)), 5)[0].shape == (0, 2)


def test_refuses_what_has_no_distance():
    with pytest.raises(InputError, match="finite"):
        nearest(np.array([[np.nan]]), np.ones((2, 1)), 1)
    with pytest.raises(InputError, match="columns"):
        nearest(np.ones((1, 2)), np.ones((2, 1)), 1)
