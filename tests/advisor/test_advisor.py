import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GroupKFold

import featwise as fw
from featwise.advisor import search
from featwise.advisor.adapter import RecipeAdapter
from featwise.advisor.requirements import Requirements
from featwise.evaluation.metrics import BALANCED_ACCURACY
from featwise.lab.examples import monk
from featwise.table import as_table, labelled
from tests.report.advices import MEMBERS, blended, parts_apart
from tests.support import base_frame, base_table, mixed_frame


def quick(**settings):
    return fw.Advisor(**{"classifier": "lda", "cv": 3, **settings})


@pytest.fixture(scope="module")
def advisor():
    X, y = mixed_frame()
    return fw.Advisor(n_jobs=2).fit(X.assign(id=[f"u{i}" for i in range(120)]), y)


def test_the_advice_has_a_score_reasons_and_the_users_own_names(advisor):
    advice = json.loads(json.dumps(advisor.advice_.to_dict()))
    assert advice["data"] == {
        "rows": 120,
        "features": 8,
        "classes": {"no": 60, "yes": 60},
        "left_out": {"id": "identifier"},
    }
    low, high = advice["best"]["interval"]
    assert 0.75 < low < advice["best"]["score"] < high <= 1
    assert {"c", "e"} <= set(advice["best"]["features_used"])
    assert advice["beats_chance"]
    assert advice["reasons"]
    assert advice["no_reduction"]["recipe"] in {candidate["recipe"] for candidate in advice["candidates"]}
    assert [count["n_features"] for count in advice["feature_counts"]] == [1, 2, 3, 5]


def test_threads_do_not_change_the_advice(advisor):
    X, y = mixed_frame()
    assert fw.Advisor(n_jobs=1).fit(X.assign(id=[f"u{i}" for i in range(120)]), y).advice_ == advisor.advice_


def test_the_simple_advice_is_the_best_single_recipe(advisor):
    simple = fw.Advisor(prefer="simple", n_jobs=1).fit(*mixed_frame()).advice_
    assert (simple.best.recipe, simple.blend) == (advisor.advice_.best_single, [])


def test_a_blends_text_builds_the_same_members_and_weights():
    advice, (X, y) = blended(), parts_apart()
    assert str(fw.Recipe.parse(advice.best.recipe)) == advice.best.recipe
    assert {member.recipe for member in advice.blend} == {str(fw.Recipe.parse(text)) for text in MEMBERS}
    assert sum(member.weight for member in advice.blend) == pytest.approx(1)
    assert advice.best.score > max(member.score for member in advice.blend)
    shares = np.unique(y, return_counts=True)[1] / len(y)
    lifts = [(fw.build(m.recipe).fit(X, y).predict_proba(X) / shares + 0.02) ** m.weight for m in advice.blend]
    odds = shares * np.prod(lifts, axis=0)
    built = fw.build(advice.best.recipe).fit(X, y)
    np.testing.assert_allclose(built.predict_proba(X), odds / odds.sum(axis=1, keepdims=True), atol=1e-9)


def test_advisor_pipeline_and_file_agree_on_new_rows(advisor, tmp_path):
    new = mixed_frame()[0].assign(colour="green", extra=1).iloc[:, ::-1]
    advisor.save(tmp_path / "model.featwise")
    model = fw.load(tmp_path / "model.featwise")
    for other in (model, advisor.pipeline_):
        assert other.predict(new).tolist() == advisor.predict(new).tolist()
        np.testing.assert_allclose(other.predict_proba(new), advisor.predict_proba(new))
    assert set(model.predict(new[advisor.advice_.best.features_used])) == {"yes", "no"}
    with pytest.raises(fw.InputError, match="lacks the column 'c'"):
        model.predict(new.drop(columns="c"))


@pytest.mark.parametrize("wrap", [np.asarray, sparse.csr_matrix, lambda X: pl.DataFrame(X), pd.DataFrame])
def test_any_container_works(wrap, tmp_path):
    X, y = base_table()
    found = quick().fit(wrap(X), y)
    found.save(tmp_path / "m")
    assert (fw.load(tmp_path / "m").predict(wrap(X)) == y).mean() > 0.85
    assert (clone(found.pipeline_).fit(wrap(X), y).predict(wrap(X)) == found.predict(wrap(X))).all()


def test_noise_scores_about_chance():
    found = [quick().fit(np.random.default_rng(s).normal(size=(60, 500)), np.arange(60) % 2).advice_ for s in range(8)]
    assert np.mean([advice.best.score for advice in found]) == pytest.approx(0.5, abs=0.06)
    assert np.mean([advice.candidates[0].score - advice.best.score for advice in found]) > 0.03
    assert sum("Nothing clearly beats chance" in advice.warnings[0] for advice in found if advice.warnings) >= 7


def test_copies_of_rows_do_not_inflate_the_score():
    X = np.repeat(np.random.default_rng(0).normal(size=(40, 10)), 5, 0)
    advice = quick(classifier="knn").fit(X, np.arange(200) // 5 % 2).advice_
    assert advice.best.score < 0.7
    assert any("160 rows are duplicates" in warning for warning in advice.warnings)


@pytest.mark.parametrize("how", ["column", "argument", "splitter"])
def test_groups_stay_in_one_fold(how):
    rng, patient = np.random.default_rng(0), np.arange(200) // 5
    X = pd.DataFrame(rng.normal(size=(40, 10))[patient] + 0.01 * rng.normal(size=(200, 10))).add_prefix("x")
    if how == "column":
        found = quick(classifier="knn", groups="patient").fit(X.assign(patient=patient), patient % 2)
    else:
        found = quick(classifier="knn", cv=GroupKFold(3) if how == "splitter" else 3).fit(
            X, patient % 2, groups=patient
        )
    assert found.advice_.best.score < 0.7
    assert "patient" not in found.advice_.best.features_used


def test_time_folds_do_not_let_the_future_score_the_past():
    rng, day = np.random.default_rng(0), np.arange(300)
    X = pd.DataFrame({"drift": day + rng.normal(size=300) * 0.1, "noise": rng.normal(size=300), "day": day + 0.5})
    y = day // 15 % 2
    assert quick(classifier="tree", ignore="day").fit(X, y).advice_.best.score > 0.85
    assert quick(classifier="tree", time="day", gap=5).fit(X, y).advice_.best.score < 0.7


def test_rows_without_weight_have_no_say():
    X, y = base_frame()
    X = pd.concat([X.assign(w=1.0), (X + 0.001).assign(w=0.0)])
    assert quick(weights="w").fit(X, np.r_[y, 1 - y]).advice_.best.score > 0.8


def test_a_column_of_weights_multiplies_the_weights_given_to_fit():
    X, y = base_frame()
    found = quick(weights="w").fit(X.assign(w=1.0 + y), y, sample_weight=3.0 - y)
    assert found.advice_.evidence.data.weights.tolist() == (3.0 + y).tolist()


def test_probabilities_follow_the_real_shares_and_predictions_find_the_rare_class():
    rng = np.random.default_rng(0)
    y = rng.random(3000) < 0.05
    X = rng.normal(size=(3000, 3)) + np.outer(y, [1.5, 0, 0])
    found = quick(classifier="logistic").fit(X[:1500], y[:1500])
    assert found.predict_proba(X[1500:])[:, 1].mean() == pytest.approx(y.mean(), abs=0.015)
    assert found.predict(X[1500:])[y[1500:]].mean() > 0.6


@pytest.mark.parametrize(
    ("metric", "chance"),
    [
        ("accuracy", 0.75),
        ("auc", 0.5),
        ("average_precision", 0.25),
        ("f1", 0.4),
        ("mcc", 0),
        ("log_loss", 0.5623),
        ("sensitivity", 0.1),
        ("specificity", 0.1),
    ],
)
def test_each_metric_beats_its_own_chance(metric, chance, tmp_path):
    y = np.arange(200) % 4 == 0
    X = np.random.default_rng(0).normal(size=(200, 4)) + np.outer(y, [2, 1, 0, 0])
    found = quick(metric=metric).fit(X, np.where(y, "rare", "usual"))
    found.save(tmp_path / "m")
    # Chance rises by as much as the held-out rows fell short of a floor.
    assert found.advice_.chance == pytest.approx(chance, abs=0.03 if metric.endswith("ity") else 1e-4)
    assert found.advice_.beats_chance


def test_a_floor_on_specificity_holds_on_new_rows():
    y = np.arange(4000) % 4 == 0
    X = np.random.default_rng(0).normal(size=(4000, 2)) + np.outer(y, [1.2, 0])
    predicted = quick(metric="sensitivity", floor=0.95).fit(X[:2000], y[:2000]).predict(X[2000:])
    assert 0.93 < (~predicted[~y[2000:]]).mean() < 0.985


def test_limits_on_features_are_kept():
    X, y = base_frame()
    assert quick(prefer="small").fit(X, y).advice_.best.features_used == ["c", "e"]
    used = fw.Advisor(max_features=2, keep="a", cv=3, budget=3).fit(X, y).advice_.best.features_used
    assert used in (["a", "c"], ["a", "e"])


def test_a_users_estimator_is_used_but_cannot_be_saved(tmp_path):
    X, y = mixed_frame()
    found = quick(classifier=RidgeClassifier()).fit(X, y)
    assert found.score(X, y) > 0.85
    with pytest.raises(fw.InputError, match="your own RidgeClassifier"):
        found.save(tmp_path / "m")


def test_a_suspect_column_gets_both_scores():
    X, y = base_frame()
    advice = quick().fit(X.assign(after=y + np.random.default_rng(1).random(120) / 2), y).advice_
    assert advice.best.score > 0.98
    assert advice.without_suspects.columns == ["after"]
    assert 0.8 < advice.without_suspects.score < 0.97


def test_an_interaction_is_found():
    table = monk(2)
    assert fw.Advisor(cv=3).fit(table.iloc[:, :-1], table.iloc[:, -1]).advice_.best.score > 0.9


def test_text_and_dates_become_features_and_the_file_reads_them_raw(tmp_path):
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    words = np.array([[f"{side}{letter}" for letter in "abcdefghij"] for side in ("glad", "sad")])
    notes = [" ".join([*rng.choice(words[label], 2), *rng.choice(words.ravel(), 3)]) for label in y]
    X = pd.DataFrame({"note": notes, "day": pd.date_range("2020-01-01", periods=200)[rng.permutation(200)]})
    quick(classifier="logistic").fit(X[:150], y[:150]).save(tmp_path / "m")
    assert (fw.load(tmp_path / "m").predict(X[150:]) == y[150:]).mean() > 0.8


@pytest.mark.parametrize("cause", ["budget", "interrupt"])
def test_a_search_that_is_cut_short_returns_a_model_and_says_so(cause):
    def interrupt(stage, done, total):
        if stage.startswith("Racing") and done == 5:
            raise KeyboardInterrupt

    X, y = base_table()
    found = fw.Advisor(**({"budget": 0.01} if cause == "budget" else {"progress": interrupt})).fit(X, y)
    assert found.advice_.stopped == cause
    assert any("best found so far" in warning for warning in found.advice_.warnings)
    assert found.score(X, y) > 0.8


def test_a_tall_table_is_raced_on_a_growing_sample(monkeypatch):
    monkeypatch.setattr(search, "FIRST_ROWS", 100)
    y = np.arange(1600) % 2
    advice = quick().fit(np.random.default_rng(0).normal(size=(1600, 4)) + np.outer(y, [2, 0, 0, 0]), y).advice_
    assert {candidate.rows for candidate in advice.candidates} == {100, 1600}
    assert advice.best.score == pytest.approx(0.841, abs=0.025)


def test_a_large_sparse_table_is_screened_before_it_is_made_dense_or_split():
    data = labelled(as_table(sparse.random_array((1000, 30_000), density=1e-4, rng=0)), np.arange(1000) % 2)
    adapter = RecipeAdapter(Requirements(BALANCED_ACCURACY), data, 800, all_rows=50_000)
    made = [str(adapter(fw.Recipe.parse(text))) for text in ("logistic", "forest", "svm")]
    assert made == ["logistic", "anova(k=500) > forest", "anova(k=100) > svm"]


def test_fusion_is_a_candidate_for_a_rare_class():
    y = np.arange(300) % 15 == 0
    X = np.random.default_rng(0).normal(size=(300, 4)) + np.outer(y, [2, 1, 0, 0])
    assert "fusion > tree(leaf=5)" in [c.recipe for c in fw.Advisor(cv=2).fit(X, y).advice_.candidates]


def test_tiny_classes_do_not_stop_the_run():
    X, y = base_table()
    y[0] = 2
    assert any("2 (1)" in warning for warning in quick().fit(X, y).advice_.warnings)
    low, high = quick().fit(X, np.arange(120) < 4).advice_.best.interval
    assert high - low > 0.3


def test_instant_advice_is_labelled_as_a_prediction():
    X, y = base_frame()
    found = fw.Advisor(instant=True).fit(X, y)
    assert found.advice_.estimate == "predicted"
    assert found.advice_.best.interval[0] < 0.92 < found.advice_.best.interval[1]
    assert found.score(X, y) > 0.85
    assert not any("unlike any" in warning for warning in found.advice_.warnings)


def test_instant_advice_says_when_a_table_is_unlike_any_stored():
    y = np.arange(900) % 300
    X = np.random.default_rng(0).normal(size=(900, 2)) * 0.01 + y[:, None]
    advice = fw.Advisor(instant=True, classifier="knn").fit(X, y.astype(str)).advice_
    assert any("unlike any" in warning for warning in advice.warnings)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"metric": "acuracy"}, "Did you mean 'accuracy'"),
        ({"classifier": "forrest"}, "Did you mean 'forest'"),
        ({"classifier": 3}, "Expected a scikit-learn classifier"),
        ({"classifier": "knn(k=0)"}, "n_neighbors must be"),
        ({"positive": "maybe"}, "Unknown class"),
        ({"keep": "a", "ignore": "a"}, "both kept and ignored"),
        ({"time": "c"}, "in every row"),
        ({"gap": 3}, "needs a time column"),
        ({"floor": 0.9}, "goes with the metric"),
        ({"budget": -1}, "budget must be"),
        ({"max_features": 0}, "max_features must be"),
    ],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises(fw.InputError, match=message):
        fw.Advisor(**settings).fit(*mixed_frame())
