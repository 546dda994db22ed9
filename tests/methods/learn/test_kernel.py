import tracemalloc

import numpy as np
import pytest

import featwise as fw
from featwise.operations.laplace import SoftClip
from featwise.table import as_table
from tests.methods import slow_metric as slow
from tests.support import base_table, mixed_frame

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize("classes", [2, 3, 9])
def test_probabilities_follow_the_definition(classes):
    rng = np.random.default_rng(0)
    X, new, weights = rng.normal(size=(45, 4)), rng.normal(size=(10, 4)), rng.uniform(0.2, 3, 45)
    y, new = np.arange(45) % classes, np.r_[new, X[:3]]
    shares = np.bincount(y, weights) / weights.sum()
    fit = slow.kernel_fit(X, slow.centred_classes(y, weights), weights, 0.1)
    lifts = 1 + np.array([slow.estimate(row, X, *fit) for row in new]) / shares
    expected = shares * (lifts + np.sqrt(lifts**2 + 0.04))
    result = fw.KernelMachine(0.1, scale=False).fit(X, y, sample_weight=weights).predict_proba(new)
    np.testing.assert_allclose(result, expected / expected.sum(axis=1, keepdims=True), atol=1e-4)


def test_importances_are_the_squared_finite_differences():
    X, y = (part[:30] for part in base_table())
    fit = slow.kernel_fit(slow.z_scores(X), slow.centred_classes(y, np.ones(30)), np.ones(30), 0.05)
    expected = (slow.gradients(slow.z_scores(X), np.eye(6), *fit) ** 2).sum(axis=(0, 1))
    np.testing.assert_allclose(fw.KernelMachine().fit(X, y).feature_importances_, expected / expected.sum(), atol=1e-4)


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize(
    "change",
    [lambda X: X * 1e-30, lambda X: X * 1e30, lambda X: X + 1e9, lambda X: X[:, ::-1], lambda X: np.c_[X, X, 0 * X]],
    ids=["tiny", "huge", "offset", "order", "copies and constants"],
)
def test_what_keeps_the_ratios_of_distances_changes_nothing(scale, change):
    X, y = base_table()
    before, after = (fw.KernelMachine(scale=scale).fit(own[40:], y[40:]).predict_proba(own) for own in (X, change(X)))
    np.testing.assert_allclose(after, before, atol=1e-4)


def test_a_row_far_from_all_others_gets_the_shares():
    X, y = base_table()
    model = fw.KernelMachine().fit(X, (y == 1) & (np.arange(120) < 60))
    np.testing.assert_allclose(model.predict_proba([[1e30, 0, 0, 0, 0, 0]]), [[0.75, 0.25]])


def test_a_huge_cell_gaps_and_categories_do_no_harm():
    X, y = mixed_frame()
    X.loc[50, "a"] = 1e30
    assert fw.KernelMachine().fit(X[40:], y[40:]).score(X[:40], y[:40]) >= 0.85


def test_a_class_of_one_row_is_rarely_the_likeliest():
    X, y = base_table()
    y[60] = 2
    probabilities = fw.KernelMachine().fit(X[40:], y[40:]).predict_proba(X)
    assert (probabilities[:40].argmax(axis=1) == y[:40]).mean() >= 0.9
    assert probabilities[60].argmax() == 2


def test_a_row_of_almost_no_weight_is_not_followed():
    X, y = base_table()
    wrong = np.r_[1 - y[0], y[1:]]
    light, lighter = (fw.KernelMachine().fit(X, wrong, np.r_[w, np.ones(119)]).predict_proba(X) for w in (1e-9, 1e-60))
    np.testing.assert_allclose(lighter, light, atol=1e-4)
    assert lighter[0].argmax() == y[0]


def test_a_tall_table_is_sampled_and_its_rare_class_weighed_back():
    y = np.arange(50_000) % 50 == 0
    X = np.random.default_rng(0).normal(size=(50_000, 3)) + y[:, None]
    tracemalloc.start()
    try:
        model = fw.KernelMachine(max_samples=1000).fit(X, y)
        probabilities = model.predict_proba(X[:20_000])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 100e6
    assert 990 <= len(model.estimates_.points) <= 1000
    np.testing.assert_allclose(model.estimates_.offset, [0.98, 0.02])
    assert 0.015 < probabilities[:, 1].mean() < 0.04  # It is an eighth of the sample.


def test_clipping_keeps_the_order_of_the_lifts():
    shares, estimates = np.array([0.7, 0.29, 0.01]), np.random.default_rng(0).normal(size=(200, 3))
    clipped = SoftClip(shares).compute(as_table(estimates))
    assert (clipped > 0).all()
    np.testing.assert_array_equal((clipped / shares).argsort(), (estimates / shares).argsort())
