"""MDL cuts, and the operation that applies cuts."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import featwise as fw
from featwise.operations.bins import Bins, interval_names
from featwise.table import Schema
from tests.methods.score import slow
from tests.support import base_table, mixed_frame


@given(seed=st.integers(0, 999), n_classes=st.integers(2, 5), digits=st.integers(0, 2), by_candidates=st.booleans())
def test_cuts_follow_the_rule(seed, n_classes, digits, by_candidates):
    rng = np.random.default_rng(seed)
    y = np.arange(80) % n_classes
    x = (y + rng.normal(size=80) * rng.random()).round(digits)
    fitted = fw.MDLDiscretizer("candidates" if by_candidates else "rows").fit(x[:, None], y)
    assert fitted.cuts_[0].tolist() == pytest.approx(slow.mdl_cuts(x, y, by_candidates))


def test_a_value_on_a_cut_falls_below_it_and_gaps_stay():
    fitted = fw.MDLDiscretizer().fit([[1.0]] * 10 + [[3.0]] * 10, [0] * 10 + [1] * 10)
    binned = fitted.transform(np.array([[2], [2.001], [-1e30], [1e30], [np.nan]]))
    np.testing.assert_array_equal(binned[:, 0], [0, 1, 0, 1, np.nan])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_neighbouring_floats_are_told_apart(dtype):
    low = np.nextafter(dtype(1), dtype(2))
    X, y = np.array([[low], [np.nextafter(low, dtype(2))]] * 10), [0, 1] * 10
    assert fw.MDLDiscretizer().fit_transform(X, y)[:, 0].tolist() == y


def test_a_frame_gets_intervals():
    X, y = mixed_frame()
    fitted = fw.MDLDiscretizer().fit(X, y)
    binned = fitted.transform(X)
    assert binned["a"].unique().tolist() == ["all"]
    assert tuple(binned["e"].cat.categories) == interval_names(fitted.cuts_[4])
    assert binned["colour"].tolist() == X["colour"].tolist()


def test_a_continuous_target_is_refused():
    X, _ = base_table()
    with pytest.raises(fw.InputError, match="looks continuous"):
        fw.MDLDiscretizer().fit(X, X[:, 0])


def test_interval_names_are_short_and_distinct():
    assert interval_names(np.array([3.3499999999999996, 5])) == ("<= 3.35", "(3.35, 5]", "> 5")
    assert interval_names(np.array([1, 1 + 1e-9]))[1] == "(1, 1.000000001]"
    assert interval_names(np.array([19723.5]), dates=True) == ("<= 2024-01-01", "> 2024-01-01")


@pytest.mark.parametrize(
    ("columns", "sizes", "cuts"),
    [([2], [1], [0.0]), ([0], [2], [0.0]), ([0], [2], [1.0, 0.0]), ([0], [1], [np.nan]), ([1], [1], [0.0])],
)
def test_damaged_bins_are_refused(columns, sizes, cuts):
    with pytest.raises(fw.InputError, match="inconsistent"):
        Bins(np.array(columns), np.array(sizes), np.array(cuts)).output(Schema(2, None, {1: ("a",)}))
