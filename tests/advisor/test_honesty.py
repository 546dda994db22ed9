"""Settings under which a score, or its comparison with chance, could mislead."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import KFold

import featwise as fw
from tests.support import base_frame


def advice(X, y, **settings):
    return fw.Advisor(**{"classifier": "lda", "cv": 3, **settings}).fit(X, y).advice_


def noise(rows, width=3):
    return pd.DataFrame(np.random.default_rng(0).normal(size=(rows, width))).add_prefix("x")


def leaky():
    X, y = base_frame()
    return X.assign(k=5 * y + X.a), y


def test_groups_hold_under_time_folds():
    group = np.arange(300) // 5
    X = (noise(60, 10).iloc[group].reset_index(drop=True) + 0.01 * noise(300, 10)).assign(g=group)
    X["t"] = group + 30 * np.random.default_rng(1).random(300)
    assert advice(X, group % 2, classifier="knn(k=1)", time="t", ignore="g").best.score > 0.8
    assert advice(X, group % 2, classifier="knn(k=1)", time="t", groups="g").best.score < 0.7


@pytest.mark.parametrize("how", [{"time": "t"}, {"cv": KFold(3, shuffle=True, random_state=0), "ignore": "t"}])
def test_copies_do_not_score_each_other_under_time_or_a_users_folds(how):
    row = np.arange(300) // 2
    X = noise(150, 10).iloc[row].assign(t=np.random.default_rng(1).random(300))
    found = advice(X, row % 2, classifier="knn(k=1)", **how)
    assert found.best.score < 0.65
    assert any("150 rows are duplicates" in warning for warning in found.warnings)


def test_copies_are_not_taken_for_a_leak():
    row = np.arange(200) // 5
    assert advice(noise(40, 10).iloc[row], row % 2).without_suspects is None


def test_a_missed_floor_is_a_warning_and_raises_chance():
    found = advice(noise(300), np.arange(300) % 2, metric="sensitivity", classifier="knn(k=1, balanced=false)")
    assert "floor of 0.9 on specificity is not met" in found.warnings[0]
    assert found.chance > 0.35
    assert not found.beats_chance


def test_chance_is_that_of_the_tested_rows():
    t = np.arange(300)
    found = advice(noise(300).assign(t=t), np.where(t < 100, t % 10 == 0, t % 5 < 3), time="t", metric="accuracy")
    assert found.chance == pytest.approx(0.6)


def test_five_positives_leave_sensitivity_in_doubt():
    y = np.arange(120) % 24 == 0
    found = advice(noise(120).add(8 * y, axis=0), y, metric="sensitivity")
    wilson = 5 / (5 + 1.644854**2)
    assert found.best.interval[0] == pytest.approx(1 - 1.2 * (1 - wilson), abs=0.02)


def test_a_given_classifier_is_not_balanced_under_accuracy():
    y = np.arange(200) % 6 == 0
    assert advice(noise(200), y, classifier="logistic(c=1)", metric="accuracy").best.score > 0.8


@pytest.mark.parametrize("role", ["time", "weights"])
def test_tested_rows_of_one_class_are_refused(role):
    X, y = base_frame()
    y[38:] = 0
    with pytest.raises(fw.InputError, match="only the class 0"):
        advice(X.assign(z=np.arange(120) if role == "time" else 1 - y), y, **{role: "z"})


def test_a_class_that_is_only_in_the_early_rows_is_named():
    X, y = base_frame()
    y[:10] = 2
    warnings = advice(X.assign(t=np.arange(120)), y, time="t").warnings
    assert any(warning.endswith("no row of theirs counted in a test: 2.") for warning in warnings)


def test_a_class_without_weight_is_never_predicted():
    X, y = noise(150), np.arange(150) % 3
    found = fw.Advisor(instant=True, n_jobs=1).fit(X, y, sample_weight=1.0 * (y != 2))
    assert 2 not in found.predict(3 * noise(1000))


def test_a_small_table_of_noise_does_not_beat_chance():
    found = advice(noise(50, 20), np.arange(50) % 2, classifier=None, cv=None)
    assert not found.beats_chance
    assert found.best.score < found.candidates[0].score


def test_stored_results_on_the_same_table_under_other_names_are_not_used():
    similar = advice(*load_iris(return_X_y=True), instant=True).similar
    assert len(similar) == 3
    assert "iris" not in [table.name for table in similar]


def test_instant_auc_follows_the_table():
    X, y = base_frame()
    assert advice(X, y, instant=True, metric="auc").best.score == pytest.approx(0.977, abs=0.1)  # That is Φ(2).
    assert not advice(noise(120), y, instant=True, metric="auc").beats_chance


@pytest.mark.parametrize("stage", ["Trying without", "Fitting the winner"])
def test_a_first_interrupt_after_the_race_keeps_its_result(stage):
    interrupts = [KeyboardInterrupt]

    def progress(name, done, total):
        if name.startswith(stage) and interrupts:
            raise interrupts.pop()

    found = advice(*leaky(), progress=progress)
    assert (found.stopped, found.best.score > 0.95) == ("interrupt", True)
    assert ("No time was left" in found.warnings[0]) == (stage == "Trying without")
