"""Other people's estimators, as steps of recipes and as candidates."""

import json
import pickle
import textwrap

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, OneHotEncoder, StandardScaler, TargetEncoder

import featwise as fw
from featwise.recipes.catalog.plugins import REGISTERED
from tests.support import base_frame, mixed_frame


@pytest.fixture(autouse=True)
def nothing_registered():
    REGISTERED.clear()
    yield
    REGISTERED.clear()


def rings():
    """Classes that differ only in their spread, for which QDA is the best classifier."""
    y = np.arange(200) % 2
    return np.random.default_rng(0).normal(size=(200, 12)) * (1 + 0.7 * y[:, None]), y


class Uncloneable(LogisticRegression):
    """Copies a list that it is given, as CatBoost does."""

    def __init__(self, names=None):
        super().__init__()
        self.names = names and list(names)


def test_a_registered_classifier_gives_its_own_answers():
    X, y = rings()
    fw.register("qda", QuadraticDiscriminantAnalysis)
    assert str(fw.Recipe.parse("QDA(reg_param=0.0, tol=0.1)")) == "qda(tol=0.1)"
    expected = QuadraticDiscriminantAnalysis(reg_param=0.3).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(fw.build("qda(reg_param=0.3)").fit(X, y).predict_proba(X), expected)
    assert fw.compare(X, y, ["lda", "qda"]).best.recipe == "qda"
    assert fw.Advisor(classifier="qda").fit(X, y).advice_.best.recipe.endswith("qda")


def test_a_registered_selector_and_transformer_do_their_own_work():
    X, y = base_frame()
    fw.register("kbest", SelectKBest(k=2))
    fw.register("skpca", PCA)
    assert fw.build("kbest").fit(X, y).get_feature_names_out().tolist() == ["c", "e"]
    np.testing.assert_allclose(fw.build("skpca(n_components=2)").fit_transform(X, y), PCA(2).fit_transform(X))
    assert fw.Recipe.parse("kbest > skpca > lda").unsavable == ["skpca"]


def test_an_open_seed_follows_the_run_and_a_given_one_stands():
    fw.register("open", RandomForestClassifier)
    fw.register("given", RandomForestClassifier(random_state=7))
    assert [fw.build(key, seed=3)[0].estimator.random_state for key in ("open", "given")] == [3, 7]


@pytest.mark.parametrize(
    ("key", "estimator", "words"),
    [
        ("KNN", PCA, "featwise's own"),
        ("a b", PCA, "one word"),
        ("x", LinearRegression, "classifier"),
        ("x", 3, "estim"),
    ],
)
def test_what_cannot_be_registered(key, estimator, words):
    with pytest.raises(fw.InputError, match=words):
        fw.register(key, estimator)


def test_a_package_offers_a_key_by_its_entry_point(tmp_path, monkeypatch, command, table):
    (info := tmp_path / "extra-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: extra\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        textwrap.dedent("""
        [featwise.methods]
        qda = sklearn.discriminant_analysis:QuadraticDiscriminantAnalysis
        broken = no_such_module:Thing
        """)
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert json.loads(command("compare", table, "anova(k=2) > qda", "--json")[1])["best"]["score"] > 0.85
    assert "reg_param=0" in command("methods", "qda")[1]
    assert "qda" in command("methods")[1]
    assert "cannot be loaded from no_such_module" in command("compare", table, "broken")[2]
    code, _, errors = command("advise", table, "--candidate", "qda", "--out", tmp_path / "out")
    assert (code, "qda cannot be saved" in errors) == (2, True)


def test_save_names_a_classifier_that_it_cannot_hold(tmp_path):
    X, y = rings()
    advisor = fw.Advisor(candidates=[QuadraticDiscriminantAnalysis(reg_param=0.8)]).fit(X, y)
    assert "QuadraticDiscriminantAnalysis" in [c.recipe for c in advisor.advice_.candidates if c.status == "finished"]
    advisor = fw.Advisor(classifier=QuadraticDiscriminantAnalysis()).fit(X, y)
    with pytest.raises(fw.InputError, match="QuadraticDiscriminantAnalysis cannot be saved"):
        advisor.save(tmp_path / "model.featwise")
    assert list(tmp_path.iterdir()) == []
    assert pickle.loads(pickle.dumps(advisor)).score(X, y) == advisor.score(X, y) > 0.85


def test_candidates_of_every_kind_finish():
    X, y = mixed_frame()
    by_name = make_pipeline(ColumnTransformer([("colour", OneHotEncoder(), ["colour"])]), LogisticRegression())
    candidates = [by_name, LogisticRegression(C=0.1), Uncloneable(["a"]), fw.KNN(9), "pca(k=2) > bayes"]
    advice = fw.Advisor(candidates=candidates).fit(X, y).advice_
    found = {c.recipe: c.score for c in advice.candidates if c.origin == "your candidate" and c.status == "finished"}
    assert set(found) == {"LogisticRegression", "LogisticRegression_2", "Uncloneable", "KNN_2", "pca(k=2) > bayes"}
    assert 0.7 < found["LogisticRegression"] < found["LogisticRegression_2"]
    assert not REGISTERED


@pytest.mark.parametrize(
    "settings",
    [{"candidates": "knn"}, {"candidates": [PCA()]}, {"candidates": ["pca"]}, {"candidates": ["lda"], "instant": True}],
)
def test_bad_candidates_are_refused(settings):
    with pytest.raises(fw.InputError, match=r"classifier|cannot be raced"):
        fw.Advisor(**settings).fit(*base_frame())


def test_a_rule_about_a_key_that_is_gone_is_set_aside(tmp_path, command):
    fw.register("qda", QuadraticDiscriminantAnalysis)
    assert command("rules", "add", "mine", "--prefer", "qda", "--knowledge", tmp_path / "k.sqlite")[0] == 0
    REGISTERED.clear()
    with pytest.warns(fw.FeatwiseWarning, match="rule mine is set aside"):
        fw.Advisor(classifier="lda", knowledge=tmp_path / "k.sqlite").fit(*base_frame())


def test_a_transformer_keeps_its_cross_fitting():
    rng = np.random.default_rng(0)
    X, y = pd.DataFrame({"code": rng.integers(75, size=300).astype(float)}), np.arange(300) % 2
    fw.register("means", TargetEncoder)
    assert abs(np.corrcoef(fw.build("means").fit_transform(X, y).iloc[:, 0], y)[0, 1]) < 0.15
    assert abs(fw.build("means > logistic").fit(X, y)[0].estimator_.margins_.weights).max() < 0.3


def test_a_transformer_needs_no_labels_and_harms_no_input():
    X, y = base_frame()
    fw.register("standard", StandardScaler)
    pd.testing.assert_frame_equal(fw.apply(X, "standard").frame, (X - X.mean()) / X.std(ddof=0))
    fw.register("in_place", MaxAbsScaler(copy=False))
    fw.build("in_place > lda").fit(cells := sparse.csr_array(X), y)
    np.testing.assert_array_equal(cells.toarray(), X)


def test_a_registered_selector_ranks_but_cannot_keep():
    X, y = base_frame()
    fw.register("kbest", SelectKBest(k=2))
    assert fw.rank(X, y, "kbest").selected() == ["c", "e"]
    with pytest.raises(fw.InputError, match="kbest cannot be told to keep"):
        fw.Advisor(candidates=["kbest > lda"], keep="a").fit(X, y)


def test_a_pipeline_that_names_a_text_column_gets_it():
    X, y = base_frame()
    X["note"] = [f"visit {i} went {'well' if label else 'badly'} for all of us today" for i, label in enumerate(y)]
    reader = make_pipeline(ColumnTransformer([("words", TfidfVectorizer(), "note")]), LogisticRegression())
    best = fw.Advisor(classifier=reader, independent=True).fit(X, y).advice_.best
    assert (best.recipe, best.score) == ("LogisticRegression", pytest.approx(1, abs=0.01))
