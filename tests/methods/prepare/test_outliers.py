import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.cluster import DBSCAN
from sklearn.covariance import EllipticEnvelope
from sklearn.neighbors import LocalOutlierFactor, NearestNeighbors

import featwise as fw
from featwise.errors import FeatwiseWarning
from featwise.methods.prepare.column_outliers import grubbs_critical
from tests.methods.prepare.steps import column, training_frame, training_rows

KEYS = ["outliers", *(f"outliers_{name}" for name in ("ellipsoid", "distance", "lof", "dbscan", "kmeans"))]
HEAVY = np.random.default_rng(0).standard_t(3, size=(300, 3))


def planted():
    X = pd.DataFrame(np.random.default_rng(0).uniform(size=(200, 3)), columns=list("abc")).assign(name="x")
    X.loc[7, "a"], X.loc[50, "b"] = 30, -30
    return X


def test_z_and_iqr_rules():
    by_z = fw.ColumnOutliers(action="missing").fit_transform(HEAVY)
    np.testing.assert_array_equal(np.isnan(by_z), np.abs(stats.zscore(HEAVY)) > 3)
    first, third = np.quantile(HEAVY, [0.25, 0.75], axis=0)
    beyond = np.maximum(first - HEAVY, HEAVY - third) > 1.5 * (third - first)
    np.testing.assert_array_equal(np.isnan(fw.ColumnOutliers("iqr", action="missing").fit_transform(HEAVY)), beyond)


def test_grubbs_critical_values_are_the_published_ones():
    assert [grubbs_critical(n, 0.05) for n in (3, 10, 20, 100)] == pytest.approx([1.155, 2.29, 2.709, 3.384], abs=1e-3)


@given(st.integers(0, 10_000), st.integers(5, 80))
def test_grubbs_agrees_with_the_test_repeated_by_hand(seed, n):
    values = np.random.default_rng(seed).standard_cauchy(n)
    values[0] *= 1e12
    kept = np.ones(n, bool)
    while kept.sum() > 3:
        scores = np.where(kept, np.abs(values - values[kept].mean()) / values[kept].std(ddof=1), 0)
        if scores.max() <= grubbs_critical(kept.sum(), 0.05):
            break
        kept[scores.argmax()] = False
    np.testing.assert_array_equal(fw.ColumnOutliers("grubbs").fit(values[:, None]).outliers_, ~kept)


@pytest.mark.parametrize("rule", ["z", "iqr", "grubbs"])
def test_a_rare_indicator_is_no_outlier_but_a_lone_value_is(rule):
    assert not fw.ColumnOutliers(rule).fit(column(*[0] * 50, 1)).outliers_.any()
    assert fw.ColumnOutliers(rule).fit(column(*[0] * 50, 9)).outliers_.nonzero()[0].tolist() == [50]


def test_distance_is_to_the_fifth_other_row():
    distances = NearestNeighbors(n_neighbors=5).fit(stats.zscore(HEAVY)).kneighbors()[0][:, -1]
    first, third = np.quantile(distances, [0.25, 0.75])
    expected = distances > third + 3 * (third - first)
    step = fw.DistanceOutliers().fit(HEAVY)
    assert expected.any()
    np.testing.assert_array_equal(step.outliers_, expected)
    np.testing.assert_array_equal(step.transform(HEAVY)[:, -1], expected)


@pytest.mark.parametrize(("eps", "least"), [(0.3, 5), (0.6, 10), (1, 2)])
def test_noise_is_dbscans(eps, least):
    expected = DBSCAN(eps, min_samples=least).fit_predict(stats.zscore(HEAVY)) < 0
    step = fw.DBSCANOutliers(eps, least).fit(HEAVY)
    np.testing.assert_array_equal(step.outliers_, expected)
    np.testing.assert_array_equal(step.transform(HEAVY)[:, -1], expected)


def test_local_factor_and_ellipsoid_are_scikit_learns():
    expected = LocalOutlierFactor().fit_predict(stats.zscore(HEAVY)) < 0
    np.testing.assert_array_equal(training_rows("outliers_lof", HEAVY).table.values[:, -1], expected)
    distances = EllipticEnvelope(random_state=0).fit(HEAVY).mahalanobis(HEAVY)
    np.testing.assert_array_equal(fw.EllipsoidOutliers().fit(HEAVY).outliers_, distances > stats.chi2.isf(0.001, 3))


def test_a_distant_cluster_counts_only_while_it_is_small():
    bulk = np.random.default_rng(0).normal(size=(500, 2))
    for size, found in ((5, 5), (100, 0)):
        assert fw.KMeansOutliers(4).fit(np.r_[bulk, 40 + bulk[:size] / 10]).outliers_.sum() == found


@pytest.mark.parametrize("key", KEYS)
def test_each_action(key):
    X = planted()
    flags = training_frame(key, X)["outlier"].to_numpy(bool)
    assert flags[[7, 50]].all()
    assert flags.sum() <= 12
    assert training_frame(f"{key}(action=drop)", X)["c"].tolist() == X["c"][~flags].tolist()
    assert len(fw.build(f"{key}(action=drop)").fit_transform(X)) == 200
    blanked = training_frame(f"{key}(action=missing)", X)
    assert blanked.isna().any(axis=1).tolist() == flags.tolist()
    assert blanked.loc[7].isna().tolist() == [True, key != "outliers", key != "outliers", False]
    new = pd.DataFrame({"a": [0.5, 40], "b": [None, 0.5], "c": 0.5, "name": "unseen"})
    assert fw.build(key).fit(X).transform(new)["outlier"].tolist() == [0, 1]


@pytest.mark.parametrize("key", KEYS[2:])
def test_a_sample_judges_every_row(key):
    X = planted()
    X.loc[[7, 50], ["a", "b"]] *= 10
    with pytest.warns(FeatwiseWarning, match="150 of the 200 rows"):
        assert len(training_frame(f"{key}(max_rows=150)", X)["outlier"].dropna()) == 200


def test_an_ellipsoid_refuses_what_it_cannot_fit():
    with pytest.raises(fw.InputError, match="twice as many rows"):
        fw.EllipsoidOutliers().fit(HEAVY.reshape(10, 90))
    with pytest.raises(fw.InputError, match="Most rows are equal"):
        fw.EllipsoidOutliers().fit(np.r_[np.zeros((50, 3)), HEAVY[:5]])
