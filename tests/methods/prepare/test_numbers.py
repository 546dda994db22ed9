"""Smoothing, discretisation and normalisation."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import KBinsDiscretizer, MinMaxScaler, StandardScaler
from sklearn.tree import DecisionTreeRegressor

import featwise as fw
from featwise.kernels.columnwise import column_summary, rescale
from featwise.kernels.sorted_rows import map_piecewise, runs_of_ties
from tests.methods.prepare.steps import cells, column
from tests.support import base_frame, base_table, mixed_frame

PRICES = column(4, 8, 15, 21, 21, 24, 25, 28, 34)
tied = st.lists(st.integers(-5, 5) | st.none(), min_size=1, max_size=40).map(lambda values: column(*values))


def smoothed(values, by, bins=3):
    return fw.BinSmoother(bins, by).fit_transform(values).ravel().tolist()


def test_the_textbook_prices():
    assert smoothed(PRICES, "means") == [9] * 3 + [22] * 3 + [29] * 3
    assert smoothed(PRICES, "boundaries") == [4, 4, 15, 21, 21, 24, 25, 25, 34]


def test_the_prices_as_misprinted():
    prices = column(2, 4, 8, 15, 21, 24, 25, 28, 34)
    assert smoothed(prices, "means") == pytest.approx([14 / 3] * 3 + [20] * 3 + [29] * 3)
    assert smoothed(prices, "boundaries") == [2, 2, 8, 15, 24, 24, 25, 25, 34]


def test_new_values_are_binned_by_midpoints_and_ties_go_down():
    new = column(-100, 18, 18.1, 24.5, 24.6, 100, np.nan)
    assert cells(fw.BinSmoother(3).fit(PRICES).transform(new).ravel()) == [9, 9, 22, 22, 29, 29, None]
    assert fw.BinSmoother(3, "boundaries").fit(PRICES).transform(column(9.5, 9.6)).ravel().tolist() == [4, 15]


@given(tied, st.integers(2, 8))
def test_smoothing_agrees_with_grouping_by_equal_depth_bin(values, bins):
    bins = min(bins, max(2, len(values)))
    groups = pd.Series(values.ravel()).groupby(fw.BinDiscretizer(bins).fit_transform(values).ravel())
    low, high, x = groups.transform("min"), groups.transform("max"), values.ravel()
    np.testing.assert_allclose(smoothed(values, "means", bins), groups.transform("mean"), atol=1e-12)
    np.testing.assert_array_equal(smoothed(values, "boundaries", bins), np.where(x - low <= high - x, low, high))
    assert min(2, pd.Series(x).nunique()) <= groups.ngroups <= bins


@given(st.lists(st.integers(-9, 9), min_size=1, max_size=30), st.lists(st.floats(-12, 12), min_size=1))
def test_kernels_agree_with_numpy(knots, values):
    row = np.sort(np.array(knots, float))
    starts, stops = runs_of_ties(row[None], np.arange(len(row))[None])
    assert [starts[0].tolist(), stops[0].tolist()] == [np.searchsorted(row, row, s).tolist() for s in ("left", "right")]
    out = np.array([values])
    map_piecewise(out, np.arange(1), row[None], row[None] ** 3, True)
    np.testing.assert_allclose(out[0], np.interp(values, row, row**3), atol=1e-9)


@given(st.integers(0, 1000), st.sampled_from("CF"), st.sampled_from(["f4", "f8"]), st.sampled_from([0, 1e9]))
def test_column_kernels_agree_with_pandas(seed, order, dtype, offset):
    rng = np.random.default_rng(seed)
    X = np.where(rng.random((25, 5)) < [0, 0.3, 0.3, 0.9, 1], np.nan, rng.normal(size=(25, 5)) + offset)
    X = np.array(X, dtype, order=order)
    frame = pd.DataFrame(X.astype(float))
    expected = frame.mean(), (frame - offset).std(ddof=0), frame.min(), frame.max()
    np.testing.assert_allclose(column_summary(X), expected, rtol=1e-12, atol=1e-12)
    origin, unit, fill = rng.normal(size=(3, 5))
    np.testing.assert_array_equal(rescale(X, origin, unit, fill), np.where(np.isnan(X), fill, (X - origin) / unit))


def test_regression_gives_fitted_values():
    X, _ = base_frame()
    result = fw.RegressionSmoother(["a", "e"], columns="c").fit(X[:100]).transform(X[100:])
    fit = LinearRegression().fit(X[["a", "e"]][:100], X["c"][:100])
    np.testing.assert_allclose(result["c"], fit.predict(X[["a", "e"]][100:]))
    pd.testing.assert_frame_equal(result.drop(columns="c"), X[100:].drop(columns="c"))
    everything = fw.RegressionSmoother().fit_transform(X)
    others = X.drop(columns="e")
    np.testing.assert_allclose(everything["e"], LinearRegression().fit(others, X["e"]).predict(others))


def test_any_regressor_smooths():
    X = np.hstack([column(0, 1, 8, 9), column(1, 3, 14, 16)])
    result = fw.RegressionSmoother(estimator=DecisionTreeRegressor(max_depth=1), columns=1).fit_transform(X)
    assert result[:, 1].tolist() == [2, 2, 15, 15]


@pytest.mark.parametrize(("ours", "theirs"), [("width", "uniform"), ("depth", "quantile"), ("kmeans", "kmeans")])
def test_bins_are_scikit_learns(ours, theirs):
    X, _ = base_table()
    peer = KBinsDiscretizer(4, encode="ordinal", strategy=theirs, quantile_method="averaged_inverted_cdf").fit(X)
    binner = fw.BinDiscretizer(4, ours).fit(X)
    np.testing.assert_allclose(binner.cuts_, [edges[1:-1] for edges in peer.bin_edges_], atol=1e-9)
    np.testing.assert_array_equal(binner.transform(X), peer.transform(X))
    np.testing.assert_array_equal(fw.BinDiscretizer(4, ours).fit_transform(X * 1e-12), peer.transform(X))


def test_frames_get_named_intervals():
    result = fw.BinDiscretizer(3).fit_transform(pd.DataFrame({"price": PRICES.ravel(), "flat": 0.1}))
    assert result["price"].cat.categories.tolist() == ["<= 18", "(18, 24.5]", "> 24.5"]
    assert set(result["flat"]) == {"all"}


def test_a_rare_value_gets_a_bin_of_its_own():
    for values in (column(*[0] * 99, 1), column(0, *[1] * 99)):
        assert fw.BinDiscretizer(2).fit(values).cuts_[0].tolist() == [0.5]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (fw.ZScoreNormaliser(), StandardScaler()),
        (fw.MinMaxNormaliser(), MinMaxScaler()),
        (fw.MinMaxNormaliser((-1, 3)), MinMaxScaler((-1, 3))),
    ],
)
def test_normalises_as_scikit_learn_does(ours, theirs):
    X = mixed_frame()[0].assign(flat=0.5)
    numbers = [*"abcdef", "flat"]
    result = ours.fit(X[:50]).transform(X[50:])
    np.testing.assert_allclose(result[numbers], theirs.fit(X[numbers][:50]).transform(X[numbers][50:]), atol=1e-12)
    assert cells(result["letter"]) == cells(X["letter"][50:])


def test_the_top_of_the_range_is_exactly_one():
    assert fw.MinMaxNormaliser().fit_transform(column(0, 49))[1, 0] == 1


@given(tied)
def test_quantile_scores_are_normal_scores_of_mid_ranks(values):
    series = pd.Series(values.ravel())
    expected = stats.norm.ppf((series.rank() - 0.5) / max(series.count(), 1)) if series.nunique() > 2 else series
    np.testing.assert_allclose(fw.QuantileNormaliser().fit_transform(values).ravel(), expected, atol=1e-12)


def test_quantiles_make_a_skewed_column_normal():
    normal = np.random.default_rng(0).normal(size=(30_000, 1))
    scaler = fw.QuantileNormaliser().fit(np.exp(3 * normal))
    assert np.abs(scaler.transform(np.exp(3 * normal)) - normal).mean() < 0.02
    assert 3 < scaler.transform([[1e300]])[0, 0] < 4


def test_a_nominal_column_is_refused_by_name():
    with pytest.raises(fw.InputError, match="categories in 'colour'"):
        fw.ZScoreNormaliser(columns=["a", "colour"]).fit(mixed_frame()[0])
