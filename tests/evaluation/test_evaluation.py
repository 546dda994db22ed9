import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from featwise.evaluation.bootstrap import Bootstrap
from featwise.evaluation.calibration import fit_calibration
from featwise.evaluation.metrics import BALANCED_ACCURACY, METRICS
from featwise.evaluation.splits import time_folds
from featwise.evaluation.task import make_folds
from featwise.operations.scores import Calibrate
from featwise.table import as_table, labelled

seeds = st.integers(0, 10_000)


def rows(y, groups=None):
    return labelled(as_table(np.zeros((len(y), 1))), y, groups=groups)


@given(seeds, st.integers(2, 4))
def test_metrics_are_scikit_learns(seed, c):
    rng = np.random.default_rng(seed)
    y, w = np.arange(40) % c, rng.integers(1, 4, 40).astype(float)
    scores = rng.integers(1, 5, (40, c)) / 1.0
    scores /= scores.sum(axis=1, keepdims=True)
    guess, average = scores.argmax(axis=1), "binary" if c == 2 else "macro"
    hot, curves = (y, scores[:, 1]) if c == 2 else (np.eye(c)[y], scores)
    focus = [1] if c == 2 else range(c)
    expected = {
        "balanced_accuracy": metrics.balanced_accuracy_score(y, guess, sample_weight=w),
        "accuracy": metrics.accuracy_score(y, guess, sample_weight=w),
        "auc": metrics.roc_auc_score(hot, curves, sample_weight=w),
        "average_precision": metrics.average_precision_score(hot, curves, sample_weight=w),
        "f1": metrics.f1_score(y, guess, average=average, sample_weight=w),
        "mcc": metrics.matthews_corrcoef(y, guess, sample_weight=w),
        "log_loss": metrics.log_loss(y, scores, sample_weight=w),
        "sensitivity": metrics.recall_score(y, guess, average=average, sample_weight=w),
        "specificity": np.mean([metrics.recall_score(y != k, guess != k, sample_weight=w) for k in focus]),
    }
    assert {name: METRICS[name](y, scores, w) for name in expected} == pytest.approx(expected)


@given(seeds, st.booleans())
def test_folds_test_each_row_once_and_split_no_group(seed, grouped):
    rng = np.random.default_rng(seed)
    y = np.r_[0, 1, 2, rng.choice(3, 47, p=[0.8, 0.17, 0.03])]
    groups = rng.integers(12, size=50) if grouped else np.arange(50)
    folds = make_folds(rows(y, groups), 5, seed)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(50))
    assert all(set(groups[train]).isdisjoint(groups[test]) and len(train) + len(test) == 50 for train, test in folds)
    assert grouped or np.ptp([np.bincount(y[test], minlength=3) for _, test in folds], axis=0).max() <= 1


@given(seeds, st.integers(0, 5))
def test_training_rows_precede_test_rows_by_the_gap(seed, gap):
    times = np.random.default_rng(seed).integers(40, size=100)
    folds = time_folds(times, 5, gap)
    assert folds
    assert all(times[train].max() + gap < times[test].min() for train, test in folds)


def test_the_best_of_many_coin_tossers_is_corrected_to_chance():
    plain, corrected = [], []
    for seed in range(30):
        rng = np.random.default_rng(seed)
        bootstrap = Bootstrap(rows(np.arange(60) % 2), np.arange(60), BALANCED_ACCURACY, seed)
        draws = [bootstrap.draws(rng.random((60, 2))) for _ in range(30)]
        picks = np.argmax([one.drawn for one in draws], axis=0)
        plain.append(max(one.merit for one in draws))
        corrected.append(bootstrap.estimate(np.array([draws[pick].left_out[b] for b, pick in enumerate(picks)])).score)
    assert np.mean(plain) > 0.6
    assert np.mean(corrected) == pytest.approx(0.5, abs=0.02)


def test_a_perfect_score_on_few_rows_still_shows_doubt():
    y = np.arange(30) % 2
    bootstrap = Bootstrap(rows(y), np.arange(30), BALANCED_ACCURACY, 0)
    found = bootstrap.estimate(bootstrap.draws(np.eye(2)[y]).left_out)
    assert (found.score, found.low, found.high) == pytest.approx((1, 30 / (30 + 1.644854**2), 1))


def test_calibration_recovers_true_probabilities_from_evened_overconfident_scores():
    rng = np.random.default_rng(0)
    y = (rng.random(20_000) < 0.1).astype(int)
    x = rng.normal(size=len(y)) + 1.5 * y
    evidence = 1.5 * x - 1.125
    scores = 1 / (1 + np.exp(3 * np.c_[evidence, -evidence]))
    found = Calibrate(*fit_calibration(y, scores, np.ones(len(y)))).compute(as_table(scores))[:, 1]
    assert np.abs(found - 1 / (1 + 9 * np.exp(-evidence))).mean() < 0.005
