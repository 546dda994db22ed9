"""Costs and thresholds, on Gaussians whose best decisions are known."""

import warnings

import numpy as np
import pytest
from scipy.stats import norm
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, fbeta_score, make_scorer

import featwise as fw
from tests.report.advices import advised, parts_apart, won_by


def gaussians(seed, rows, share):
    """The rare class lies two standard deviations up the first column."""
    rng = np.random.default_rng(seed)
    rare = rng.permutation(rows) < rows * share
    return rng.normal(size=(rows, 2)) + np.outer(rare, [2, 0]), np.where(rare, "rare", "usual")


def test_a_cost_gives_the_bayes_rule_and_its_risk(tmp_path):
    advisor = fw.Advisor(classifier="lda", cost={"rare": 4}, cv=3).fit(*gaussians(0, 4000, 0.1))
    advice, (X, y) = advisor.advice_, gaussians(1, 20_000, 0.1)
    cut = 1 + np.log(0.9 / 0.4) / 2
    risk = 0.4 * norm.cdf(cut - 2) + 0.9 * norm.sf(cut)
    assert (advice.metric, advice.chance, advice.beats_chance) == ("cost", pytest.approx(0.4), True)
    assert advice.best.score == pytest.approx(risk, abs=0.025)
    assert (advice.threshold.positive, advice.threshold.at) == ("rare", pytest.approx(0.2))
    assert any("costs 4 for the class rare, and 1 for any other" in reason for reason in advice.reasons)
    advisor.save(tmp_path / "m")
    model = fw.load(tmp_path / "m")
    labels = model.predict(X)
    assert np.mean((labels == "rare") == (X[:, 0] > cut)) > 0.985
    assert ((labels == "rare") == (model.predict_proba(X)[:, 0] > 0.2)).all()
    paid = np.mean((labels != y) * np.where(y == "rare", 4, 1))
    assert [model.score(X, y), advisor.score(X, y)] == pytest.approx([-paid] * 2)
    assert model.score(X, y, metric="balanced_accuracy") == pytest.approx(balanced_accuracy_score(y, labels))


def test_chance_under_a_high_cost_is_to_flag_every_row():
    advice = fw.Advisor(classifier="lda", cost={"rare": 50}, cv=3).fit(*gaussians(0, 300, 0.1)).advice_
    assert advice.chance == pytest.approx(0.9)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        *(({"cost": cost}, "cost maps a label") for cost in (5, 0, [1, 5], np.array([1, 5]), "rare=5")),
        *(({"cost": {"rare": n}}, "must be a number") for n in (0, -1, np.nan, np.inf, "5", True, None)),
        ({"cost": {"rar": 5}}, "Did you mean 'rare'"),
        ({"cost": {"rare": 5}, "metric": "f1"}, "Choose one"),
        ({"cost": {"rare": 5}, "floor": 0.9}, "goes with the metric"),
        ({"metric": "cost"}, "needs the cost"),
    ],
)
def test_a_bad_cost_is_named(settings, message):
    with pytest.raises(fw.InputError, match=message):
        fw.Advisor(**settings).fit(*gaussians(0, 100, 0.3))


@pytest.mark.parametrize(("metric", "most"), [("balanced_accuracy", 0.25), ("accuracy", 0.02)])
def test_an_estimator_that_balances_the_classes_itself_is_not_balanced_twice(metric, most):
    own = LogisticRegression(class_weight="balanced")
    advisor, (X, y) = fw.Advisor(classifier=own, metric=metric, cv=3), gaussians(1, 10_000, 0.02)
    advisor.fit(*gaussians(0, 4000, 0.02))
    assert np.mean(advisor.predict(X) == "rare") < most
    assert advisor.predict_proba(X)[:, 0].mean() == pytest.approx(0.02, abs=0.008)
    assert advisor.score(X, y) > 0.8


def test_compare_keeps_a_recipes_own_decision_and_gives_the_others_one_rule():
    recipes = ["lda", "logistic", "vote(lda, bayes)", "lda(balanced=false)", "threshold(lda, at=0.9)"]
    found = fw.compare(*gaussians(0, 4000, 0.1), recipes, cv=3)
    scores = {candidate.recipe: candidate.score for candidate in found.candidates}
    # Both the shares of 9 to 1 and a threshold of 0.9 move the cut up by log(9) / 2.
    cuts = np.array([1, 1, 1, 1 + np.log(9) / 2, 1 + np.log(9) / 2])
    expected = (norm.cdf(cuts) + norm.sf(cuts - 2)) / 2
    assert [scores[str(fw.Recipe.parse(text))] for text in recipes] == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize(
    ("settings", "estimate"),
    [
        ({"time": 1}, "measured"),
        ({"metric": "sensitivity", "floor": 0.8}, "measured"),
        ({"cost": {"rare": 3}}, "measured"),
        ({"metric": "log_loss"}, "measured"),
        ({"metric": "accuracy"}, "predicted"),
        ({"metric": make_scorer(fbeta_score, beta=2, pos_label="rare")}, "measured"),
    ],
    ids=["time", "floor", "cost", "log loss", "accuracy", "scorer"],
)
def test_instant_advice_serves_any_goal_and_measures_what_it_cannot_predict(settings, estimate):
    advisor = fw.Advisor(instant=True, n_jobs=1, **settings).fit(*gaussians(0, 600, 0.3))
    advice, (X, y) = advisor.advice_, gaussians(1, 5000, 0.3)
    assert (advice.estimate, advice.beats_chance) == (estimate, True)
    assert advice.best.score == pytest.approx(abs(advisor.score(X, y)), abs=0.07)
    assert any("also gave the score" in reason for reason in advice.reasons) == (estimate == "measured")
    if "floor" in settings:
        assert np.mean(advisor.predict(X)[y == "usual"] == "usual") == pytest.approx(0.8, abs=0.05)


def test_the_final_fit_does_not_warn_of_parameters_that_the_user_cannot_set():
    X, y = gaussians(0, 200, 0.3)
    recipe = "npar(max_samples=50) > lda"
    with pytest.warns(fw.FeatwiseWarning, match="Raise max_samples"):
        fw.build(recipe).fit(X, y)
    with warnings.catch_warnings(action="error"):
        won_by(recipe, advised(X, y))


def test_threads_change_neither_a_blend_nor_its_probabilities():
    X, y = parts_apart()
    one, three = (fw.Advisor(instant=True, metric="f1", n_jobs=n_jobs).fit(X, y) for n_jobs in (1, 3))
    assert one.advice_ == three.advice_
    np.testing.assert_array_equal(one.predict_proba(X), three.predict_proba(X))


@pytest.mark.parametrize("instant", [True, False])
def test_a_threshold_is_set_on_all_the_rows(instant, monkeypatch):
    monkeypatch.setattr("featwise.advisor.search._ENOUGH_ROWS", 0)
    classifier = "forest" if instant else "forest(trees=100)"
    advisor = fw.Advisor(instant=instant, metric="specificity", floor=0.7, classifier=classifier, n_jobs=1)
    advisor.fit(*gaussians(0, 12_000, 0.015))
    X, y = gaussians(1, 3000, 0.5)
    assert len(advisor.advice_.evidence.y) == 12_000
    assert np.mean(advisor.predict(X)[y == "rare"] == "rare") == pytest.approx(0.7, abs=0.08)


def test_a_floor_that_only_flagging_every_row_meets_is_missed_aloud():
    advisor = fw.Advisor(metric="specificity", floor=0.9, classifier="knn(k=1)").fit(*gaussians(0, 1000, 0.1))
    assert 0.05 < np.mean(advisor.predict(gaussians(1, 1000, 0.1)[0]) == "rare") < 0.15
    assert any("floor of 0.9 on sensitivity is not met" in warning for warning in advisor.advice_.warnings)


def test_a_floor_is_met_by_a_classifier_that_is_not_balanced():
    advisor = fw.Advisor(metric="specificity", floor=0.9, classifier="logistic(balanced=false)")
    X, y = gaussians(1, 3000, 0.5)
    called = advisor.fit(*gaussians(0, 3000, 0.1)).predict(X)
    assert np.mean(called[y == "rare"] == "rare") == pytest.approx(0.9, abs=0.04)


def test_balanced_keeps_its_meaning_under_accuracy():
    found = fw.compare(*gaussians(0, 4000, 0.1), ["lda", "vote(lda, bayes)", "lda(balanced=false)"], metric="accuracy")
    scores = {candidate.recipe: candidate.score for candidate in found.candidates}
    cut = 1 + np.log(9) / 2
    expected = {"lda": norm.cdf(1), "vote(lda, bayes)": norm.cdf(1)}
    expected["lda(balanced=false)"] = 0.9 * norm.cdf(cut) + 0.1 * norm.sf(cut - 2)
    assert scores == pytest.approx(expected, abs=0.015)
