"""An advisor and a loaded model among scikit-learn's tools."""

import copy

import numpy as np
import pytest
from sklearn import metrics
from sklearn.inspection import permutation_importance
from sklearn.model_selection import cross_val_score

import featwise as fw
from tests.support import base_frame, mixed_frame


def loaded(advisor, folder):
    advisor.save(folder / "model.featwise")
    return fw.load(folder / "model.featwise")


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        ("balanced_accuracy", lambda y, labels, _: metrics.balanced_accuracy_score(y, labels)),
        ("f1", lambda y, labels, _: metrics.f1_score(y, labels, pos_label="no")),
        ("log_loss", lambda y, _, probabilities: -metrics.log_loss(y, probabilities)),
        ("neg_brier_score", lambda y, _, probabilities: -metrics.brier_score_loss(y == "yes", probabilities[:, 1])),
    ],
)
def test_score_is_by_the_advisors_own_metric(metric, expected, tmp_path):
    X, y = mixed_frame()
    training = (y == "yes") | (np.arange(120) < 40)  # "no" is the rarest class here, and not in the rows scored.
    advisor = fw.Advisor(metric=metric, classifier="lda(shrinkage=0.5)").fit(X[training], y[training])
    value = expected(y, advisor.predict(X), advisor.predict_proba(X))
    assert advisor.score(X, y) == pytest.approx(value)
    assert loaded(advisor, tmp_path).score(X, y) == pytest.approx(value)


def test_a_scorer_is_a_metric():
    X, y = base_frame()
    scorer = metrics.make_scorer(metrics.roc_auc_score, response_method="predict_proba")
    ours, theirs = (fw.compare(X, y, ["bayes"], metric=metric) for metric in ("auc", scorer))
    assert (theirs.metric, theirs.best.score) == ("roc_auc_score", pytest.approx(ours.best.score))
    # A scorer of labels gets a threshold from the curve, where accuracy itself takes the likeliest class.
    scorer = metrics.make_scorer(metrics.accuracy_score)
    ours, theirs = (fw.compare(X, y, ["bayes"], metric=metric) for metric in ("accuracy", scorer))
    assert (theirs.metric, theirs.best.score) == ("accuracy_score", pytest.approx(ours.best.score, abs=0.01))
    for bad, words in (("auk", "auc"), (metrics.f1_score, "make_scorer")):
        with pytest.raises(fw.InputError, match=words):
            fw.compare(X, y, ["bayes"], metric=bad)


def test_transform_gives_what_the_classifier_sees():
    X, y = base_frame()
    advisor = fw.Advisor(classifier="lda", max_features=2).fit(X, y)
    assert advisor.transform(X).equals(X[["c", "e"]])
    assert advisor.get_feature_names_out().tolist() == ["c", "e"]


def test_scikit_learns_tools_take_a_loaded_model(tmp_path):
    X, y = mixed_frame()
    model = loaded(fw.Advisor(classifier="logistic").fit(X, y), tmp_path)
    assert metrics.get_scorer("roc_auc")(model, X, y) == metrics.roc_auc_score(y, model.predict_proba(X)[:, 1])
    losses = permutation_importance(model, X, y, random_state=0).importances_mean
    assert set(X.columns[np.argsort(losses)[-3:]]) == {"c", "e", "colour"}
    with pytest.raises(fw.InputError, match="fitted already"):
        cross_val_score(model, X, y, error_score="raise")
    with pytest.raises(fw.InputError, match="class 'maybe'"):
        model.score(X, ["maybe"] * 120)
    # SHAP's explainers clear the names of a copy, and then pass arrays.
    other = copy.deepcopy(model)
    other.feature_names_in_ = None
    np.testing.assert_allclose(other.predict_proba(X.to_numpy()), model.predict_proba(X))


def test_what_a_scorer_cannot_do_is_refused(tmp_path):
    X, y = base_frame()
    recall = metrics.make_scorer(metrics.recall_score)
    with pytest.raises(fw.InputError, match="pos_label"):
        fw.compare(X, y, "lda", metric=recall, positive=0)
    with pytest.raises(fw.InputError, match="cannot score"):
        fw.compare(X, y, "lda", metric=lambda model, X, y: (np.asarray(X)[:, 0] * (model.predict(X) == y)).mean())
    model = loaded(fw.Advisor(metric=recall, classifier="lda(shrinkage=0.5)", max_features=1).fit(X, y), tmp_path)
    assert model.score(X, y, metric=recall) == metrics.recall_score(y, model.predict(X))
    with pytest.raises(fw.InputError, match="Pass it as metric"):
        model.score(X, y)


@pytest.mark.parametrize("changes", [{"y": None}, {"recipes": None}, {"n_jobs": "a"}, {"max_features": 2}])
def test_compare_refuses_what_it_cannot_use(changes):
    X, y = base_frame()
    with pytest.raises(fw.InputError, match=r"y is None|is text|n_jobs|max_features"):
        fw.compare(**{"X": X, "y": y, "recipes": ["lda"], **changes})
