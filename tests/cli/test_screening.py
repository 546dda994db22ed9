"""What each command makes of the findings."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import KFold

import featwise as fw
from featwise.report.page import report_html
from tests.screening.tables import classes, dated, noise, oversampled, smote, visits
from tests.support import SHARED, needs_shared

KNN = "knn(k=1)"


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def run(command, tmp_path):
    """Run a command on a table, and return its JSON and, from a second run, all its text."""

    def run(name, table, *flags):
        table[0].assign(y=np.asarray(table[1])).to_csv(tmp_path / "table.csv", index=False)
        code, out, errors = command(name, tmp_path / "table.csv", *flags, "--json")
        assert code == 0, errors
        return json.loads(out), " ".join(command(name, tmp_path / "table.csv", *flags)[1:])

    return run


@pytest.mark.parametrize("flags", [[], ["--ignore", "pacjent_kod"]])
def test_every_command_keeps_an_entity_in_one_fold_and_says_so(rng, run, flags):
    table = visits(rng)
    for name, more in (("advise", ["--classifier", KNN]), ("compare", [KNN]), ("profile", []), ("rank", [])):
        result, text = run(name, table, *more, *flags)
        (decision,) = result["screening"]
        assert (decision["kind"], decision["columns"], decision["flag"]) == ("groups", ["pacjent_kod"], "--independent")
        assert text.count(decision["text"]) == 1
        if name == "rank":
            assert result["data"]["rows"] == 150
        else:
            assert (result["measures"]["probe_knn"] if name == "profile" else result["best"]["score"]) < 0.62
    assert run("compare", table, KNN, "--independent", *flags)[0]["best"]["score"] > 0.9


def test_a_doubtful_entity_gets_both_scores(rng, run):
    table = visits(rng, 60, 8, spread=30)
    result, text = run("advise", table, "--classifier", "logistic(c=1)")
    assert result["best"]["score"] < 0.6 < 0.9 < result["if_independent"]["score"]
    assert f"For known values of pacjent_kod: {result['if_independent']['score']:.3f}" in text
    page = report_html(fw.Advisor(classifier="logistic(c=1)").fit(*table).advice_, None, None)
    assert "known values of" in page
    assert "may belong together" in page


@pytest.mark.parametrize("pad", [smote, oversampled])
@pytest.mark.parametrize("cv", [None, KFold(3, shuffle=True, random_state=0)])
def test_padding_changes_neither_the_score_nor_the_probabilities(rng, pad, cv):
    advisor = fw.Advisor(classifier=KNN, cv=cv).fit(*pad(rng, noise(rng, 400)))
    assert advisor.advice_.best.score < 0.6
    assert advisor.predict_proba(noise(rng, 1000))[:, 1].mean() == pytest.approx(0.15, abs=0.04)


def test_drift_is_scored_forwards_and_the_other_columns_are_still_used(rng):
    X, y = dated(rng, 1500)
    advice = fw.Advisor(classifier="forest(trees=20)").fit(X, y).advice_
    assert advice.best.score < 0.6
    assert "forwards in time" in " ".join(advice.warnings)
    assert fw.Advisor(classifier="forest(trees=20)", independent=True).fit(X, y).advice_.best.score > 0.7
    instant = fw.Advisor(classifier="lda", instant=True).fit(X, y).advice_
    assert (instant.estimate, instant.beats_chance) == ("measured", False)


def test_a_date_that_helps_later_rows_stays_a_feature(rng):
    X, _ = dated(rng, 1200)
    y = (X["when"] > "2022-01-01") ^ (rng.random(1200) < 0.1)
    advisor = fw.Advisor(classifier="logistic(c=1)").fit(X[:400], y[:400])
    assert balanced_accuracy_score(y[400:], advisor.predict(X[400:])) > 0.8


def test_independent_does_not_go_with_groups(rng):
    with pytest.raises(fw.InputError, match="independent"):
        fw.Advisor(independent=True, groups="x0").fit(noise(rng, 50), classes(rng, 50))


def test_the_score_without_a_leak_is_given_by_compare_and_rank(rng, run):
    X = noise(rng, 300, 3)
    y = X["x0"] + rng.normal(size=300) > 0
    table = X.assign(refund=np.where(y, rng.gamma(2, 30, 300).round(2), np.nan)), y
    for name, more in (("compare", ["logistic"]), ("rank", [])):
        result, text = run(name, table, *more)
        assert result["without_suspects"]["columns"] == ["refund"]
        assert result["without_suspects"]["score"] == pytest.approx(0.75, abs=0.1)
        assert f"{result['without_suspects']['score']:.3f}" in text
    assert [feature["name"] for feature in result["features"] if feature["flag"]] == ["refund"]


def test_few_groups_are_each_shown(rng):
    X = noise(rng, 400, 3).assign(site=np.repeat(["Oslo", "Bern", "Rome", "Riga"], 100))
    advice = fw.Advisor(classifier="lda", groups="site").fit(X, 2 * X["x0"] + rng.normal(size=400) > 0).advice_
    assert advice.beats_chance
    assert [(one.group, one.rows) for one in advice.group_scores] == [(site, 100) for site in X["site"].unique()]
    assert [one.score for one in advice.group_scores] == pytest.approx([0.85] * 4, abs=0.1)
    (warning,) = advice.warnings
    assert "only 4 groups" in warning
    assert f"Bern {advice.group_scores[1].score:.3f}" in warning


@pytest.mark.parametrize("key", ["infogain", "su", "chi2", "mrmr", "jmi", "cmim", "cfs", "fcbf"])
@pytest.mark.parametrize("n_levels", [60, 300, 700])
def test_adjusted_filters_put_a_weak_column_above_noise_of_many_levels(rng, key, n_levels):
    y = rng.random(900) < 0.5
    X = pd.DataFrame({"batch": pd.Categorical(rng.permutation(900) % n_levels), "smoker": y ^ (rng.random(900) < 0.37)})
    assert fw.build(f"{key}(k=1, adjusted=true)").fit(X, y).get_feature_names_out().tolist() == ["smoker"]


@needs_shared
def test_on_the_titanic_sex_is_the_best_single_feature_and_ticket_is_weak(command, tmp_path):
    path = SHARED / "raw" / "titanic.csv"
    order = [f["name"] for f in json.loads(command("rank", path, "--target", "Survived", "--json")[1])["features"]]
    assert order[0] == "Sex"
    assert order.index("Ticket") > max(order.index("Pclass"), order.index("Fare"))
    advice = json.loads(command("advise", path, "--target", "Survived", "--classifier", "logistic", "--json")[1])
    assert advice["feature_counts"][0]["score"] == pytest.approx(0.77, abs=0.02)


@pytest.mark.parametrize("key", ["auc", "anova", "ttest", "bw", "pearson", "spearman"])
def test_a_column_with_few_cells_ranks_by_its_evidence(rng, key):
    y = np.arange(300) % 2
    few = np.r_[1.0, 2.0, 1.0, 2.0, 1.001, 2.001, np.full(294, np.nan)]
    third = np.where(np.arange(300) < 100, 3 * y + rng.normal(size=300), np.nan)
    ranker = fw.build(key)[0].fit(np.column_stack([few, 0.6 * y + rng.normal(size=300), third]), y)
    assert ranker.ranking_.tolist() == [3, 2, 1]
