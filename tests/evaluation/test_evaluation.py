import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from featwise.evaluation.bootstrap import Bootstrap, Estimate
from featwise.evaluation.metrics import BALANCED_ACCURACY, METRICS, get_metric
from featwise.evaluation.splits import time_folds
from featwise.evaluation.task import make_folds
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


def test_a_perfect_score_on_few_rows_still_shows_doubt():
    y = np.arange(30) % 2
    bootstrap = Bootstrap(rows(y), np.arange(30), BALANCED_ACCURACY, 0)
    found = bootstrap.estimate(bootstrap.draws(np.eye(2)[y]).scores)
    assert (found.score, found.low, found.high) == pytest.approx((1, 30 / (30 + 1.644854**2), 1))


def test_a_costly_class_that_was_never_missed_still_shows_doubt():
    y = (np.arange(100) < 5).astype(int)
    bootstrap = Bootstrap(rows(y), np.arange(100), get_metric("cost", rows(y), cost={1: 100}), 0)
    found = bootstrap.estimate(bootstrap.draws(np.eye(2)[y]).scores)
    assert (found.score, found.low, found.high) == pytest.approx((0, 0, 5 * 1.644854**2 / (5 + 1.644854**2)))


def test_a_widened_interval_keeps_its_score_and_its_bounds():
    wider = Estimate(0.9, 0.8, 0.99).widened(1.5, (0, 1))
    assert (wider.score, wider.low, wider.high) == pytest.approx((0.9, 0.75, 1))
