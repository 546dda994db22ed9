import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import softmax

from featwise.evaluation.blending import MOST_MEMBERS, blend_shares, fit_blend
from featwise.evaluation.calibration import LogLoss, class_shares
from featwise.operations.pooling import pooled
from tests.evaluation.test_calibration import plain_loss


def candidates(signals, rows=1500, n_classes=2):
    """Return labels, weights, and the probabilities of candidates that err apart."""
    rng = np.random.default_rng(0)
    y, weights = rng.integers(n_classes, size=rows), rng.uniform(0.5, 2, rows)
    return y, weights, [softmax(s * np.eye(n_classes)[y] + rng.normal(size=(rows, n_classes)), axis=1) for s in signals]


def calibrated(y, weights, probabilities):
    n_classes = probabilities[0].shape[1]
    loss = LogLoss.of(y, weights, class_shares(y, weights, n_classes), np.ones(n_classes))
    return loss, loss.calibrate(loss.lifts(probabilities))


def blend(y, weights, probabilities):
    return fit_blend(*calibrated(y, weights, probabilities), np.ones(len(probabilities)))


@pytest.mark.parametrize(("rows", "n_classes"), [(60, 2), (1500, 2), (600, 4)])
def test_the_shares_are_those_of_a_general_optimiser(rows, n_classes):
    y, weights, given = candidates([1, 0.5, 0.8], rows, n_classes)
    given.append(softmax(np.log(given[0]) + np.random.default_rng(1).normal(size=given[0].shape), axis=1))
    loss, found = calibrated(y, weights, given)
    margins, expected = found.margins.astype(np.float64), np.array([0.4, 0.3, 0.29, 0.01])
    spreads = margins.std(axis=2).sum(axis=1)
    expected = np.where(spreads < 0.2 * spreads.max(), 0, expected)  # Nothing is expected of a flat candidate.
    expected /= expected.sum()

    def objective(shares):
        return plain_loss(np.tensordot(shares, margins, 1).T, y, weights) + 10 * ((shares - expected) ** 2).sum()

    best = minimize(objective, expected, bounds=[(0, None)] * 4).x
    assert blend_shares(loss, found.margins, 7 * expected) == pytest.approx(best, abs=0.005)


def test_a_useless_candidate_gets_no_weight():
    members, weights = blend(*candidates([1, 0, 0.5]))
    assert members.tolist() == [0, 2]
    assert weights == pytest.approx([2 / 3, 1 / 3], abs=0.05)


def test_a_duplicate_changes_little():
    y, weights, given = candidates([1, 0.5, 0.8])
    shares, results = class_shares(y, weights, 2), []
    for own in (given, [*given, given[1]]):
        members, found = blend(y, weights, own)
        results.append(pooled([own[member] for member in members], found, shares))
    assert np.abs(results[0] - results[1]).mean() < 0.01


def test_of_many_good_candidates_few_are_kept():
    members, weights = blend(*candidates([0.5] * 12))
    assert len(members) == MOST_MEMBERS
    assert weights.sum() == pytest.approx(1)
    assert weights.tolist() == sorted(weights, reverse=True)
