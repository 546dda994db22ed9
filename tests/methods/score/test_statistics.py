"""Univariate scores and p-values against SciPy and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score

import featwise as fw
from featwise.methods.score.counts import Counts
from featwise.methods.score.moments import CoMoments, Moments
from featwise.methods.score.target import Target


def table(n_classes, order="C"):
    """Skewed, tied and gappy columns, with classes or (for 0) a continuous target."""
    rng = np.random.default_rng(n_classes)
    y = rng.integers(n_classes, size=90) if n_classes else rng.normal(size=90).round(1) + 0.05
    X = rng.normal(size=(90, 5)) * (1 + (y[:, None] > 0)) + np.outer(y, [0, 1, -0.7, 0.5, -1])
    X[:, 1], X[:, 2] = np.exp(X[:, 1] / 2), X[:, 2].round()
    X[::7, 3] = X[:3, 4] = np.nan
    return np.asarray(X, order=order), y


def known(X, y):
    return [(column[~np.isnan(column)], y[~np.isnan(column)]) for column in X.T]


def split(values, groups):
    return [values[groups == group] for group in np.unique(groups)]


def agrees(ranker, results):
    assert_allclose(ranker.scores_, [abs(result.statistic) for result in results], rtol=1e-9)
    assert_allclose(ranker.pvalues_, [result.pvalue for result in results], rtol=1e-7)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("n_classes", [2, 4])
def test_anova(n_classes, order):
    X, y = table(n_classes, order)
    ranker = fw.ANOVA().fit(X, y)
    agrees(ranker, [stats.f_oneway(*split(*pair)) for pair in known(X, y)])
    assert_allclose(ranker.adjusted_pvalues_, stats.false_discovery_control(ranker.pvalues_))


def test_welch():
    X, y = table(2)
    agrees(fw.TTest().fit(X, y), [stats.ttest_ind(*split(*pair), equal_var=False) for pair in known(X, y)])
    X, y = table(3)
    assert_allclose(fw.TTest().fit(X, y).scores_ ** 2, fw.ANOVA().fit(X, y).scores_)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_auc(n_classes):
    X, y = table(n_classes)
    ranker, test = fw.AUC().fit(X, y), stats.mannwhitneyu if n_classes == 2 else stats.kruskal
    areas = np.array([[roc_auc_score(labels == k, x) for k in range(n_classes)] for x, labels in known(X, y)])
    assert_allclose(ranker.scores_, np.maximum(areas, 1 - areas).mean(axis=1))
    assert_allclose(ranker.pvalues_, [test(*split(*pair)).pvalue for pair in known(X, y)])


@pytest.mark.parametrize("n_classes", [2, 4])
def test_logistic(n_classes):
    X, y = table(n_classes)
    expected = []
    for x, labels in known(X, y):
        model = LogisticRegression(C=1e12, tol=1e-10, solver="newton-cg").fit(x[:, None], labels)
        loss = log_loss(labels, model.predict_proba(x[:, None]))
        expected.append(2 * len(x) * (stats.entropy(np.bincount(labels)) - loss))
    ranker = fw.UnivariateLogistic().fit(X, y)
    assert_allclose(ranker.scores_, expected, atol=1e-6)
    assert_allclose(ranker.pvalues_, stats.chi2.sf(expected, n_classes - 1), rtol=1e-5)


@pytest.mark.parametrize("n_classes", [2, 5])
def test_logistic_reaches_the_limit_when_classes_are_apart(n_classes):
    y = np.arange(100) % n_classes
    score = fw.UnivariateLogistic().fit((y + np.linspace(0, 0.5, 100))[:, None], y).scores_[0]
    assert score == pytest.approx(200 * np.log(n_classes), rel=1e-6)


@pytest.mark.parametrize("n_classes", [0, 2])
def test_correlations_and_lines(n_classes):
    X, y = table(n_classes)
    for ranker, test in ((fw.Pearson(), stats.pearsonr), (fw.Spearman(), stats.spearmanr)):
        results = [test(*pair) for pair in known(X, y)]
        agrees(ranker.fit(X, y), results)
        assert_allclose(ranker.correlations_, [result.statistic for result in results])
    ranker, lines = fw.Regression().fit(X, y), [stats.linregress(*pair) for pair in known(X, y)]
    found = np.c_[ranker.slopes_, ranker.intercepts_, ranker.scores_, ranker.pvalues_]
    assert_allclose(found, [(line.slope, line.intercept, line.rvalue**2, line.pvalue) for line in lines])


def test_grades_can_be_taken_as_measurements():
    X, y = table(4)
    agrees(fw.Pearson(continuous_target=True).fit(X, y**2), [stats.pearsonr(*pair) for pair in known(X, y**2)])
    with pytest.raises(fw.InputError, match="target of numbers"):
        fw.Pearson(continuous_target=True).fit(X, y.astype(str))


def test_a_nominal_column_groups_a_continuous_target():
    _, y = table(0)
    rng = np.random.default_rng(1)
    X = np.c_[y + rng.normal(size=90) > 0, rng.integers(4, size=90)].astype(float)
    X[::9] = np.nan
    groups = [split(values, codes) for codes, values in known(X, y)]
    agrees(fw.ANOVA(categorical_features="all").fit(X, y), [stats.f_oneway(*parts) for parts in groups])
    agrees(fw.TTest(categorical_features="all").fit(X[:, :1], y), [stats.ttest_ind(*groups[0], equal_var=False)])
    auc = fw.AUC(categorical_features="all").fit(X, y)
    assert auc.scores_[0] == pytest.approx(roc_auc_score(*known(X, y)[0]))
    assert_allclose(auc.pvalues_, [stats.mannwhitneyu(*groups[0]).pvalue, stats.kruskal(*groups[1]).pvalue])


@pytest.mark.parametrize("order", "CF")
def test_chi_squared(order):
    X, y = table(3)
    X = np.asarray(np.sign(X.round()), order=order)
    results = [stats.chi2_contingency(pd.crosstab(*pair), correction=False) for pair in known(X, y)]
    agrees(fw.ChiSquared(categorical_features="all", missing="drop").fit(X, y), results)
    assert_allclose(fw.InfoGain(categorical_features="all").fit(X, y).pvalues_, [result.pvalue for result in results])


@pytest.mark.parametrize("name", ["ANOVA", "BWRatio", "Pearson", "Spearman", "AUC", "UnivariateLogistic"])
@pytest.mark.parametrize("n_classes", [2, 4])
def test_two_levels_score_as_their_indicator_does(name, n_classes):
    X, y = table(n_classes)
    X, ranker = X > 1, getattr(fw, name)
    assert_allclose(ranker(categorical_features="all").fit(X, y).scores_, ranker().fit(X * 1.0, y).scores_, atol=1e-6)


@pytest.mark.parametrize("name", ["InfoGain", "ANOVA", "TTest", "AUC", "UnivariateLogistic", "Spearman"])
def test_p_values_of_noise_are_fair(name):
    X = np.random.default_rng(0).normal(size=(150, 2000))
    ranker = getattr(fw, name)().fit(X, np.arange(150) % 2)
    assert 0.03 < (ranker.pvalues_ < 0.05).mean() < 0.07
    assert ranker.get_support().sum() == 1


def test_counts_and_moments_of_parts_add_up():
    X, y = table(3)
    codes, weights, measured = np.abs(np.sign(X.round())), np.linspace(1, 2, 90), np.cos(X[:, 0]) + y

    def summarise(rows):
        return (
            Counts.of(codes[rows], np.full(5, 2), Target.of_codes(y[rows], 3, weights[rows])),
            Moments.of(X[rows], y[rows], 3, weights[rows]),
            CoMoments.of(X[rows], measured[rows], weights[rows]),
        )

    parts = zip(summarise(slice(2)), summarise(slice(2, 40)), summarise(slice(40, None)), strict=True)
    merged, whole = [a + b + c for a, b, c in parts], summarise(slice(None))
    assert_allclose(merged[0].association("spread"), whole[0].association("spread"))
    assert_allclose([merged[1].between, merged[1].within], [whole[1].between, whole[1].within])
    assert_allclose(merged[2].correlations, whole[2].correlations)
