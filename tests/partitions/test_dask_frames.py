"""Fitting on a Dask DataFrame gives what fitting on its rows in memory does."""

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import featwise as fw
from featwise.errors import FeatwiseWarning, InputError
from featwise.partitions.dask_frames import read_frame

pytestmark = pytest.mark.filterwarnings("ignore::featwise.errors.FeatwiseWarning")
FEATURES = ["signal", "offset", "colour", "gappy", "constant", "noise"]


@pytest.fixture(autouse=True)
def in_this_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


def lazy(pieces):
    return dd.from_map(lambda i: pieces[i], range(len(pieces)), meta=pieces[0][:0], enforce_metadata=False)


def whole(pieces, target, features=FEATURES):
    rows = pd.concat(pieces).dropna(subset=target)
    return rows[features], rows[target]


@pytest.mark.parametrize("target", ["kind", "side", "amount"])
@pytest.mark.parametrize("ranker", [fw.ANOVA, fw.BWRatio, fw.TTest, fw.Pearson, fw.Regression])
def test_moments_add_up(pieces, ranker, target):
    frame = lazy(pieces)
    merged, expected = ranker().fit(frame[FEATURES], frame[target]), ranker().fit(*whole(pieces, target))
    np.testing.assert_allclose(merged.scores_, expected.scores_, rtol=1e-4)
    np.testing.assert_allclose(merged.pvalues_, expected.pvalues_, rtol=1e-2)
    assert merged.scores_[FEATURES.index("constant")] == 0
    assert merged.get_feature_names_out().tolist() == expected.get_feature_names_out().tolist()
    if ranker is fw.Regression:
        np.testing.assert_allclose(merged.slopes_, expected.slopes_, rtol=1e-4)


@pytest.mark.parametrize("missing", ["spread", "separate", "drop"])
@pytest.mark.parametrize("ranker", [fw.InfoGain, fw.GainRatio, fw.SymmetricalUncertainty, fw.ChiSquared])
def test_counts_add_up_within_the_samples_cuts(pieces, ranker, missing):
    frame = lazy(pieces)[[*FEATURES, "kind"]]
    with pytest.warns(FeatwiseWarning, match="counts every row, but cuts numbers .* stratified sample of 400 of"):
        merged = ranker(missing=missing).fit(frame, "kind")
    X, y = whole(pieces, "kind")
    cuts = fw.MDLDiscretizer("candidates").learn(read_frame(frame, "kind").sample).operation_.by_column()
    assert len(cuts[0]) > 0
    X = X.assign(**{FEATURES[j]: pd.cut(X.iloc[:, j], [-np.inf, *at, np.inf], precision=15) for j, at in cuts.items()})
    np.testing.assert_allclose(merged.scores_, ranker(missing=missing).fit(X, y).scores_, rtol=1e-12)


def test_a_continuous_target_is_cut_where_the_sample_says(pieces):
    frame = lazy(pieces)[["colour", "amount"]]
    sampled = read_frame(frame, "amount").sample.y
    tops = np.sort(sampled)[np.ceil(np.arange(1, 7) * len(sampled) / 7 - 0.5).astype(int) - 1]
    X, y = whole(pieces, "amount", ["colour"])
    expected = fw.InfoGain().fit(X, np.searchsorted(tops, y)).scores_
    np.testing.assert_allclose(fw.InfoGain().fit(frame, "amount").scores_, expected, rtol=1e-12)


def test_numbered_categories_may_differ_between_partitions():
    rng = np.random.default_rng(0)
    shops = [rng.integers(low, low + 4, 500) for low in (0, 2, 7)]
    pieces = [pd.DataFrame({"shop": pd.Categorical(shop), "y": (shop % 2) ^ (rng.random(500) < 0.2)}) for shop in shops]
    X, y = whole(pieces, "y", ["shop"])
    for ranker in fw.ChiSquared, fw.ANOVA:
        expected = ranker(categorical_features="all").fit(X, y).scores_
        np.testing.assert_allclose(ranker().fit(lazy(pieces), "y").scores_, expected, rtol=1e-12)


def test_rows_without_a_label_are_counted(pieces):
    absent = pd.concat(pieces)["kind"].isna().sum()
    with pytest.warns(FeatwiseWarning, match=f"Left out {absent} of 3,000 rows, which have no label"):
        fw.ANOVA().fit(lazy(pieces), "kind")


@pytest.mark.parametrize("method", [fw.AUC, fw.Spearman, fw.UnivariateLogistic, fw.MRMR, fw.ReliefF])
def test_other_methods_say_that_they_sample(pieces, method):
    frame = lazy(pieces)[["noise", "signal", "kind"]]
    with pytest.warns(FeatwiseWarning, match=f"{method.__name__} learns from a stratified sample of 400 of the 2,8"):
        fitted = method(n_features_to_select=1).fit(frame, "kind")
    assert fitted.transform(frame).compute().equals(pd.concat(pieces)[["signal"]])


def test_a_rare_class_is_kept_and_weighted_to_its_real_share():
    frame = pd.DataFrame({"row": np.arange(5000.0), "y": ["usual"] * 4980 + ["rare"] * 20})
    samples = [read_frame(dd.from_pandas(frame, npartitions=n), "y").sample for n in (1, 7)]
    sample = samples[0]
    assert sample.class_counts.tolist() == [20, 399]
    np.testing.assert_allclose(np.bincount(sample.y, sample.weights) / sample.weights.sum(), [0.004, 0.996])
    np.testing.assert_array_equal(sample.table.values, samples[1].table.values)
    assert np.histogram(sample.table.values[sample.y == 1], 4)[0].min() > 70


def test_a_small_frame_is_used_whole(pieces):
    small = [piece[::10] for piece in pieces]
    merged = fw.InfoGain().fit(lazy(small)[[*FEATURES, "kind"]], "kind")
    np.testing.assert_allclose(merged.scores_, fw.InfoGain().fit(*whole(small, "kind")).scores_, rtol=1e-12)


def test_what_cannot_be_done_is_refused(pieces, monkeypatch):
    frame = lazy(pieces)
    for fit, message in [
        (lambda: fw.ANOVA().fit(frame, "kinds"), "Did you mean 'kind'"),
        (lambda: fw.ANOVA().fit(frame, np.zeros(3000)), "name of one of its columns, or a Dask Series"),
        (lambda: fw.ANOVA().fit(frame, "kind", np.ones(3000)), "Weights and groups need a table in memory"),
        (lambda: fw.ANOVA().fit(lazy(pieces[1:2]), "kind"), "No row has a label"),
        (lambda: fw.KNN().fit(frame, "amount"), "looks continuous"),
        (lambda: fw.Advisor().fit(frame, frame["kind"]), r"Call compute\(\)"),
    ]:
        with pytest.raises(InputError, match=message):
            fit()
    monkeypatch.setattr("featwise.partitions.parts.MAX_LEVELS", 5)
    with pytest.raises(InputError, match="'colour' has over 5 levels"):
        fw.ANOVA().fit(frame[["colour", "kind"]], "kind")
