import numpy as np
import pandas as pd
import pytest
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import featwise as fw
from featwise.errors import FeatwiseWarning
from tests.methods.prepare.steps import cells, column, training_frame, training_rows


def gappy(rows=150, seed=0):
    rng = np.random.default_rng(seed)
    whole = rng.normal(size=(rows, 2)) @ rng.normal(size=(2, 5)) + 0.1 * rng.normal(size=(rows, 5))
    return whole, np.where(rng.random(whole.shape) < 0.1, np.nan, whole)


@pytest.mark.parametrize(("ours", "theirs"), [("mean", "mean"), ("median", "median"), ("mode", "most_frequent")])
def test_fills_as_simple_imputer_does(ours, theirs):
    X = gappy()[1].round(1)
    expected = SimpleImputer(strategy=theirs).fit(X[:100]).transform(X[100:])
    np.testing.assert_allclose(fw.Imputer(ours).fit(X[:100]).transform(X[100:]), expected, atol=1e-12)


def test_categories_get_the_mode_dates_a_real_date_and_unseen_levels_stay():
    days = pd.to_datetime(["2024-01-01", "2024-01-04", "2024-03-01", None])
    frame = pd.DataFrame({"city": ["b", "a", "b", None], "day": days})
    imputer = fw.Imputer().fit(frame)
    assert imputer.transform(frame).iloc[3].tolist() == ["b", pd.Timestamp("2024-01-04")]
    assert imputer.transform(frame.assign(city=["new", None, "a", "b"]))["city"].tolist() == ["new", "b", "a", "b"]


def test_an_empty_column_is_not_invented():
    with pytest.warns(FeatwiseWarning, match="no value in x1"):
        result = fw.Imputer().fit_transform(np.array([[1, np.nan], [np.nan, np.nan]]))
    np.testing.assert_array_equal(result, [[1, np.nan], [1, np.nan]])


def test_only_training_rows_are_dropped():
    X = pd.DataFrame({"a": [1, None, 3, 4], "b": ["u", "v", None, "u"], "empty": np.nan})
    kept = training_rows("drop_missing", X, list("pqpq"), weights=[1, 2, 3, 4])
    assert (kept.table.values[:, 0].tolist(), kept.y.tolist(), kept.weights.tolist()) == ([1, 4], [0, 1], [1, 4])
    assert training_frame("drop_missing(columns=a)", X)["a"].tolist() == [1, 3, 4]
    assert len(fw.build("drop_missing > knn(k=1)").fit(X, list("pqpq")).predict(X)) == 4
    with pytest.raises(fw.InputError, match="drop all 4 rows"):
        training_rows("drop_missing(columns=empty)", X)


def test_class_values_reach_only_the_training_rows():
    X = pd.DataFrame({"n": [1, 3, None, 10, 12, None, None], "c": ["u", "u", None, "v", None, None, None]})
    y = list("aaabbbc")
    filled = training_frame("impute_class", X, y)
    assert filled["n"].tolist() == [1, 3, 2, 10, 12, 11, 6.5]
    assert filled["c"].tolist() == list("uuuvvvu")
    assert fw.ClassImputer().fit_transform(X, y)["n"].tolist() == [1, 3, 6.5, 10, 12, 6.5, 6.5]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_predicted_numbers_are_iterative_imputers():
    whole, X = gappy()
    peer = make_pipeline(SimpleImputer(), StandardScaler()).fit(X[:100])[1]
    iterative = IterativeImputer(tol=1e-3, max_iter=3).fit(peer.transform(X[:100]))
    result = fw.ModelImputer(max_iter=3).fit(X[:100]).transform(X[100:])
    np.testing.assert_allclose(result, peer.inverse_transform(iterative.transform(peer.transform(X[100:]))), atol=1e-8)
    by_mean = fw.Imputer().fit(X[:100]).transform(X[100:])
    assert np.abs(result - whole[100:]).sum() < 0.3 * np.abs(by_mean - whole[100:]).sum()


@pytest.mark.parametrize("classifier", ["tree", "bayes"])
def test_predicted_categories_follow_the_other_columns(classifier):
    size = np.r_[np.arange(20), 100 + np.arange(10)]
    truth = np.where(size > 50, "large", "small")
    X = pd.DataFrame({"size": size, "kind": pd.Series(truth).mask(size % 4 == 1)})
    imputer = fw.ModelImputer(classifier).fit(X)
    assert imputer.transform(X)["kind"].tolist() == truth.tolist()
    new = imputer.transform(pd.DataFrame({"size": [None, 104], "kind": ["unseen", None]}))
    assert (new["size"].tolist(), cells(new["kind"])) == ([pytest.approx(size.mean()), 104], ["unseen", "large"])


def test_predicting_thousands_of_columns_is_refused():
    X = np.random.default_rng(0).normal(size=(30, 3000))
    X[0] = np.nan
    with pytest.raises(fw.InputError, match="impute"):
        fw.ModelImputer().fit(X)


def test_named_columns_alone_are_filled():
    X = np.hstack([column(1, np.nan, 3)] * 2)
    for imputer in (fw.Imputer(columns=1), fw.ModelImputer(columns=1)):
        np.testing.assert_allclose(imputer.fit_transform(X)[1], [np.nan, 2])
