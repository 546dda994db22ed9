"""The kernel fit and the learned metric, as an extractor and as a ranker."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

import featwise as fw
from featwise.methods.kernel_ridge import fit_kernel
from featwise.table import as_table, labelled
from tests.methods import slow_metric as slow
from tests.support import base_table, mixed_frame

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
BOTH_FORMS = pytest.mark.parametrize("diagonal", [False, True], ids=["full", "diagonal"])


def table(rows=30, columns=4, classes=3, seed=0):
    """Return rows, classes that follow a product of two columns, and weights."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns))
    return X, (X[:, 0] * X[:, 1]).argsort().argsort() * classes // rows, rng.uniform(0.2, 3, rows)


def extractor(diagonal, **settings):
    return fw.LearnedMetricExtractor(threshold=1, diagonal=diagonal, **settings)


def metric_of(fitted):
    return fitted.loadings_.to_numpy() @ fitted.loadings_.to_numpy().T


def test_the_fit_solves_the_weighted_ridge_problem():
    X, y, weights = table()
    targets = slow.centred_classes(y, weights)
    gamma, coefficients = slow.kernel_fit(X, targets, weights, 0.05)
    fit = fit_kernel(X.astype(np.float32), targets, weights / weights.mean(), 0.05)
    assert fit.gamma == pytest.approx(gamma, rel=1e-5)
    np.testing.assert_allclose(fit.coefficients, coefficients, atol=1e-3)


def test_gradients_are_the_finite_differences():
    X, y, _ = table()
    points, ones = X.astype(np.float32), np.ones(30)
    fit = fit_kernel(points, slow.centred_classes(y, ones), ones, 0.05, gradients=True)
    expected = slow.gradients(X, np.eye(4), fit.gamma, fit.coefficients.astype(np.float64))
    np.testing.assert_allclose(fit.gamma * fit.gradients(points), np.vstack(expected.swapaxes(0, 1)), atol=1e-4)


def test_a_penalty_below_the_rounding_error_still_gives_a_fit():
    X, y, _ = table()
    points, ones = np.tile(X, (4, 1)).astype(np.float32), np.ones(120)
    fit = fit_kernel(points, slow.centred_classes(np.tile(y, 4), ones), ones, 1e-12)
    estimates = [slow.estimate(row, points, fit.gamma, fit.coefficients.astype(np.float64)) for row in points[:30]]
    np.testing.assert_array_equal(np.argmax(estimates, axis=1), y)


@BOTH_FORMS
@pytest.mark.parametrize(
    ("shape", "settings"),
    [((30, 4, 2), {}), ((30, 4, 3), {"repeats": 3, "power": 1, "penalty": 0.2}), ((12, 20, 2), {})],
    ids=["two classes", "three", "wide"],
)
def test_the_metric_follows_its_definition(diagonal, shape, settings):
    X, y, weights = table(*shape)
    expected = slow.metric(X, slow.centred_classes(y, weights), weights, diagonal=diagonal, **settings)
    fitted = extractor(diagonal, **settings).learn(labelled(as_table(X), y, weights))
    np.testing.assert_allclose(metric_of(fitted), expected, atol=2e-3)
    apart = pdist(slow.z_scores(X), "mahalanobis", VI=expected)
    np.testing.assert_allclose(pdist(fitted.transform(X)), apart, atol=5e-3)


@pytest.mark.parametrize("unit", [1, 1e-30, 1e30])
def test_a_continuous_target_is_fitted_as_it_is_and_the_scores_are_the_diagonal(unit):
    X, _, _ = table()
    y = X[:, 2] ** 2 + 1000
    expected = slow.metric(X, (y - y.mean())[:, None], np.ones(30), diagonal=True).diagonal()
    np.testing.assert_allclose(fw.LearnedMetricRanker().fit(X, y * unit).scores_, expected / expected.sum(), atol=1e-4)


@BOTH_FORMS
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "change",
    [
        lambda X: X * [1e-30, 1e30, -1, 7] + [0, 0, 1e6, 0],
        lambda X: X * 1e-30,
        lambda X: X * 1e30,
        lambda X: X[:, ::-1],
        lambda X: np.c_[X, np.full(len(X), 0.1), np.full(len(X), np.nan)],
        lambda X: np.c_[X, X] / 3,
    ],
    ids=["units", "tiny", "huge", "order", "constants", "every column twice"],
)
def test_distances_keep_their_proportions(diagonal, seed, change):
    X, y, _ = table(80, seed=seed)
    before, after = (pdist(extractor(diagonal).fit_transform(own, y)) for own in (X, change(X)))
    np.testing.assert_allclose(after / after.mean(), before / before.mean(), atol=2e-3)


@BOTH_FORMS
def test_repeated_rows_are_rows_of_more_weight(diagonal):
    X, y, _ = table(60)
    twice = extractor(diagonal, penalty=0.1).fit(np.r_[X, X], np.r_[y, y])
    np.testing.assert_allclose(metric_of(twice), metric_of(extractor(diagonal).fit(X, y)), atol=2e-3)


@BOTH_FORMS
def test_rows_of_no_weight_teach_nothing(diagonal):
    X, y, _ = table(60)
    data = labelled(as_table(np.r_[X, 9 * X]), np.r_[y, y[::-1]], np.repeat([5.0, 0.0], 60))
    np.testing.assert_allclose(metric_of(extractor(diagonal).learn(data)), metric_of(extractor(diagonal).fit(X, y)))


def spoiled(how):
    X, y, _ = table(400, 8, classes=2)
    if how == "one huge cell":
        X[0, 5] = 1e30
    elif how == "missing":
        X[np.random.default_rng(1).random(X.shape) < 0.1] = np.nan
    elif how == "a class of one row":
        y[0] = 2
    elif how == "many classes":
        y = np.arctan2(X[:, 0], X[:, 1]).argsort().argsort() * 24 // 400 % 12  # Opposite sectors share a class.
    elif how == "categories":
        X = pd.DataFrame(np.where(X > 0, "high", "low"))
    return X, y


@pytest.mark.parametrize(
    "how",
    ["one huge cell", "missing", "a class of one row", "categories", "many classes"],
)
def test_a_pair_that_matters_only_together_is_found(how):
    X, y = spoiled(how)
    assert fw.LearnedMetricRanker(2).fit(X, y).get_support(indices=True).tolist() == [0, 1]
    assert set(metric_of(extractor(False).fit(X, y)).diagonal().argsort()[-2:]) == {0, 1}


def test_many_classes_that_differ_in_many_columns_are_told_from_noise():
    rng, y = np.random.default_rng(0), np.arange(480) % 12
    X = rng.normal(size=(480, 20))
    X[:, :10] += 2 * rng.normal(size=(12, 10))[y]
    assert fw.LearnedMetricRanker().fit(X, y).scores_[:10].sum() > 0.55
    assert fw.build("rfm > kernel").fit(X[:360], y[:360]).score(X[360:], y[360:]) > 0.9


def test_the_full_form_finds_a_slanted_direction():
    X = np.random.default_rng(0).normal(size=(400, 6))
    axis = fw.LearnedMetricExtractor(1).fit(X, np.abs(X[:, 0] - X[:, 1]) > 1).components_[0]
    assert abs(axis[0] - axis[1]) / np.sqrt(2) > 0.99


@BOTH_FORMS
def test_a_table_of_constants_gives_one_feature_of_zeros(diagonal):
    X, y = np.ones((20, 3)), np.arange(20) % 2
    np.testing.assert_array_equal(extractor(diagonal).fit_transform(X, y), np.zeros((20, 1)))
    np.testing.assert_array_equal(fw.LearnedMetricRanker().fit(X, y).scores_, 0)


def test_the_diagonal_form_s_loadings_name_the_columns_that_it_keeps():
    X, y = mixed_frame()
    fitted = fw.LearnedMetricExtractor(2, diagonal=True).fit(X, y)
    loadings = fitted.loadings_
    assert loadings.columns.tolist() == loadings.idxmax().tolist() == ["c", "colour=red"]
    assert loadings.shape == (10, 2)
    np.testing.assert_allclose(np.sort(loadings.sum() ** 2)[::-1], fitted.eigenvalues_[:2])


@BOTH_FORMS
@pytest.mark.parametrize("shape", [(50_000, 10), (60, 20_000)], ids=["tall", "wide"])
def test_memory_does_not_grow_with_the_square_of_the_longer_side(diagonal, shape):
    X = np.random.default_rng(0).normal(size=shape)
    y = X[:, 0] > 0
    tracemalloc.start()
    try:
        fitted = fw.LearnedMetricExtractor(1, diagonal=diagonal).fit(X, y)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 100e6
    assert fitted.loadings_.abs().to_numpy().argmax() == 0


@pytest.mark.parametrize("settings", [{"repeats": 0}, {"power": 3}, {"penalty": 0}, {"max_samples": 10**6}])
@pytest.mark.parametrize("method", [fw.LearnedMetricExtractor, fw.LearnedMetricRanker])
def test_bad_parameters_are_named(method, settings):
    with pytest.raises(fw.InputError, match=next(iter(settings))):
        method(**settings).fit(*base_table())
