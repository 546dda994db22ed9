import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from featwise.evaluation.calibration import LogLoss, class_shares


def drawn(shares, rows, seed=0):
    """Return labels, row weights, and the true logarithmic lifts of unit Gaussians."""
    rng = np.random.default_rng(seed)
    y = rng.choice(len(shares), rows, p=shares)
    return y, rng.uniform(0.5, 2, rows), rng.normal(size=(rows, len(shares))) + np.eye(len(shares))[y]


def plain_loss(margins, y, weights):
    """The log loss of margins (rows × classes) over the weighted shares, with one imagined row of unknown class."""
    weights = weights * weights.sum() / (weights @ weights)
    shares, doubt = np.bincount(y, weights) / weights.sum(), 1 / (len(y) + 1)
    targets = (1 - doubt) * np.eye(len(shares))[y] + doubt * shares
    return -weights @ (targets * log_softmax(margins + np.log(shares), axis=1)).sum(axis=1)


@pytest.mark.parametrize("shares", [[0.9, 0.1], [0.6, 0.3, 0.1]])
@pytest.mark.parametrize(("sharpness", "evened"), [(0.4, False), (1, True), (3, False), (2, True)])
@pytest.mark.parametrize("balanced", [False, True])
def test_the_exponent_and_the_tilt_are_those_of_a_general_optimiser(shares, sharpness, evened, balanced):
    y, weights, evidence = drawn(shares, 2000)
    shares = class_shares(y, weights, len(shares))
    given = softmax(sharpness * evidence + (0 if evened else np.log(shares)), axis=1)
    class_weights = 1 / shares if balanced else np.ones(len(shares))
    loss = LogLoss.of(y, weights, shares, class_weights)
    found = loss.calibrate(loss.lifts([given]))
    lifts, rarity = np.log(given / shares + 0.02), np.log(shares) - np.log(shares).mean()
    # The tilt's penalty is set by the exponent, but does not pull on it.
    penalty = 0.5 * (rarity**2).sum() / min(found.exponents[0], 1) ** 2

    def objective(at):
        return plain_loss(at[0] * lifts + at[1] * rarity, y, weights * class_weights[y]) + penalty * at[1] ** 2

    exponent, tilt = minimize(objective, [1, 0], method="Nelder-Mead").x
    assert found.exponents[0] == pytest.approx(exponent, rel=0.005)
    assert found.shifts[0] == pytest.approx(tilt * rarity, abs=0.005)
    expected = softmax(exponent * lifts + tilt * rarity + np.log(shares), axis=1)
    np.testing.assert_allclose(found.temper(0).of(given), expected, atol=0.005)


def test_true_probabilities_are_recovered_from_evened_and_timid_ones():
    y, weights, evidence = drawn([0.9, 0.1], 20_000)
    loss = LogLoss.of(y, weights, class_shares(y, weights, 2), np.ones(2))
    given = softmax(evidence / 2, axis=1)
    found = loss.calibrate(loss.lifts([given])).temper(0).of(given)
    assert np.abs(found - softmax(evidence + np.log([0.9, 0.1]), axis=1)).mean() < 0.005
