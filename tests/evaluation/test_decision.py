from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score, matthews_corrcoef

from featwise.evaluation.decision import fit_factors, threshold_factors, threshold_of
from featwise.evaluation.metrics import METRICS

seeds = st.integers(0, 10_000)


def drawn(seed, positive):
    """Return which rows are positive, their weights and probabilities, which tie, and the labels and both columns."""
    rng = np.random.default_rng(seed)
    own = rng.integers(1, 16, 80) / 16
    real = np.r_[True, False, rng.random(78) < own[2:]]
    probabilities = np.c_[1 - own, own] if positive else np.c_[own, 1 - own]
    return real, rng.integers(1, 4, 80) / 2, own, np.where(real, positive, 1 - positive), probabilities


def flagged(metric, y, probabilities, weights):
    factors = fit_factors(metric, y, probabilities, weights, np.ones(2) / 2)
    return (probabilities * factors).argmax(axis=1) == metric.positive


def cuts(own):
    return [own > cut for cut in (0, *np.unique(own))]


@pytest.mark.parametrize(("name", "score"), [("f1", f1_score), ("mcc", matthews_corrcoef)])
@given(seeds, st.integers(0, 1))
def test_a_threshold_is_the_best_cut_of_the_counts_averaged_with_their_expectation(name, score, seed, positive):
    real, weights, own, y, probabilities = drawn(seed, positive)
    share = (real + own) / 2

    def value(called):
        truth = np.arange(160) < 80
        return score(truth, np.tile(called, 2), sample_weight=np.r_[weights * share, weights * (1 - share)])

    found = flagged(replace(METRICS[name], positive=positive), y, probabilities, weights)
    assert value(found) == pytest.approx(max(map(value, cuts(own))))


@pytest.mark.parametrize("name", ["sensitivity", "specificity"])
@given(seeds, st.integers(0, 1), st.sampled_from([0.51, 0.83, 0.99]))
def test_a_threshold_is_the_best_cut_that_meets_the_floor(name, seed, positive, floor):
    real, weights, own, y, probabilities = drawn(seed, positive)

    def rates(called):
        both = np.average(called, weights=weights * real), np.average(~called, weights=weights * ~real)
        return both if name == "sensitivity" else both[::-1]

    found = flagged(replace(METRICS[name], positive=positive, floor=floor), y, probabilities, weights)
    useful = [rates(called) for called in cuts(own) if 0 < called.sum() < len(called)]
    if meeting := [pair for pair in useful if pair[1] >= floor]:
        assert rates(found) == pytest.approx(max(meeting))
    else:
        assert rates(found) == pytest.approx(max(useful, key=lambda pair: pair[::-1]))


def test_factors_hold_one_threshold_only_if_the_other_classes_are_alike():
    assert threshold_of(threshold_factors(0.2, 1, 3), 1) == pytest.approx(0.2)
    assert threshold_of(np.array([1, 4, 2]), 1) is None
