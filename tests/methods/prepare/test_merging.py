"""Aggregation and cluster centres."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import featwise as fw
from tests.methods.prepare.steps import cells, column, training_frame, training_rows
from tests.support import base_table

SALES = pd.DataFrame(
    {
        "shop": ["b", "a", "a", "a", None],
        "day": pd.to_datetime(["2024-01-31", "2024-01-01", "2024-01-07", "2024-05-08", "2024-05-09"]),
        "units": [None, 1, 2, 4, 8],
        "item": ["x", "y", "z", "z", "x"],
    }
)


@given(st.integers(0, 1000), st.sampled_from(["mean", "min", "max", "median", "count", "first", "last"]))
def test_statistics_are_pandas(seed, how):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.integers(0, 4, (30, 4)), columns=list("abcd")).mask(rng.random((30, 4)) < 0.2)
    expected = X.groupby(["b", "a"], dropna=False).agg(how).reset_index()[list("abcd")]
    np.testing.assert_allclose(fw.Aggregator(["b", "a"], how=how).merge(X), expected)


def test_by_key_with_several_statistics():
    step = fw.Aggregator("shop", how={"units": ["sum", "count"]}, size="rows")
    result = step.merge(SALES)
    assert {name: cells(values) for name, values in result.items()} == {
        "shop": ["a", "b", None],
        "day": pd.to_datetime(["2024-01-01", "2024-01-31", "2024-05-09"]).tolist(),
        "units_sum": [7, None, 8],
        "units_count": [3, 0, 1],
        "item": ["z", "x", "x"],
        "rows": [3, 1, 1],
    }
    alone = step.transform(SALES)
    assert (alone["units_count"].tolist(), alone["rows"].tolist()) == ([0, 1, 1, 1, 1], [1] * 5)


@pytest.mark.parametrize("period", ["hour", "day", "week", "month", "quarter", "year"])
def test_periods_are_pandas(period):
    hours = np.random.default_rng(0).integers(0, 24 * 900, 400)
    X = pd.DataFrame({"at": pd.Timestamp("1969-01-01") + pd.to_timedelta(hours, "h"), "n": hours})
    code = "h" if period == "hour" else period[0].upper()
    expected = X.groupby(X["at"].dt.to_period(code).dt.start_time)["n"].sum()
    result = fw.Aggregator(period=period, how="sum").merge(X)
    assert (result["at"].tolist(), result["n"].tolist()) == (expected.index.tolist(), expected.tolist())


def test_a_merged_row_has_its_most_frequent_class():
    assert training_rows("aggregate(by=shop)", SALES, list("pqqpp")).y.tolist() == [1, 0, 0]


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ("aggregate", "which rows"),
        ("aggregate(by=shop, how={item: sum})", "has no sum"),
        ("aggregate(by=shop, how={shop: count})", "is a key"),
        ("aggregate(by=shop, how=avg)", "Unknown statistic"),
        ("aggregate(period=decade)", "Unknown period"),
        ("dates > aggregate(period=year)", "needs a date column"),
    ],
)
def test_bad_aggregations_are_refused(recipe, message):
    with pytest.raises(fw.InputError, match=message):
        training_frame(recipe, SALES)


def test_centres_are_per_class_and_weighted_by_size():
    X = pd.DataFrame({"n": [0, 1, 2, 100, 102, 50], "c": list("uuvwwv")})
    rows = training_rows("centres(k=2)", X.assign(m=X["n"], o=X["n"]), list("aaaaab"))
    found = zip(rows.table.values[:, 0], rows.table.strings(1), rows.y, rows.weights, strict=True)
    assert sorted(found) == [(1, "u", 0, 3), (50, "v", 1, 1), (101, "w", 0, 2)]


def test_centres_keep_each_class_mean_and_weight():
    X, y = base_table()
    weights = np.arange(120) % 5
    rows = training_rows("centres(k=7)", X, y, weights)
    for label in (0, 1):
        mine = rows.rows(rows.y == label)
        assert (len(mine), mine.weights.sum()) == (7, weights[y == label].sum())
        expected = np.average(X[y == label], axis=0, weights=weights[y == label])
        np.testing.assert_allclose(np.average(mine.table.values, axis=0, weights=mine.weights), expected)


@pytest.mark.parametrize("weights", [None, np.arange(120) % 7 / 3])
def test_a_constant_with_gaps_stays_constant(weights):
    X, y = base_table()
    X[:, 0] = np.where(np.arange(120) < 30, np.nan, 0.1)
    assert pd.Series(training_rows("centres(k=9)", X, y, weights).table.values[:, 0]).dropna().unique() == [0.1]


def test_centres_without_labels_and_of_repeated_rows():
    rows = training_rows("centres(k=4)", column(1, 1, 1, 1, 9, 9))
    assert sorted(zip(rows.table.values[:, 0], rows.weights, strict=True)) == [(1, 4), (9, 2)]
