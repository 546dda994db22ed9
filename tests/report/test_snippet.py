"""The page's lines of Python rebuild the model."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

import featwise as fw
from featwise.recipes.catalog.plugins import REGISTERED
from tests.report.advices import AWKWARD, Page, advised, blobs, many, only_members, parts_apart, won_by
from tests.support import base_frame, mixed_frame

pytestmark = pytest.mark.filterwarnings("ignore::featwise.errors.FeatwiseWarning")


def run(html, **given):
    exec(Page(html).code, given)
    return given


def rebuilt_and_saved(command, file, *flags):
    """Return the probabilities of the snippet's pipeline and of the model file."""
    code, _, errors = command("advise", file, "--classifier", "lda(shrinkage=0.1)", "--jobs", 1, "--out", "out", *flags)
    assert code == 0, errors
    made = run(Path("out/report.html").read_text("utf-8"))
    saved = fw.load("out/model.featwise")
    return made["pipeline"].predict_proba(made["X"]), saved.predict_proba(made["X"])


@pytest.mark.parametrize("flags", [["--ignore", "w"], ["--weights", "w"]])
def test_from_a_file_with_flags(flags, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = mixed_frame()
    X[AWKWARD[4]], X["w"] = [f"u{i}" for i in range(len(y))], 1 + np.arange(len(y)) % 7
    X.insert(0, "it's", y)
    X.to_csv("Ann's table.csv", sep=";", decimal=",", index=False)
    rebuilt, saved = rebuilt_and_saved(command, "Ann's table.csv", "--target", "it's", "--missing", "v", *flags)
    np.testing.assert_allclose(rebuilt, saved, atol=1e-7)


def predicts_alike(advice, X, y, **given):
    new = X + np.random.default_rng(1).normal(size=X.shape)
    pipeline = run(fw.report_html(advice), X=X, y=y, **given)["pipeline"]
    assert pipeline.predict(new).tolist() == advice.evidence.pipeline.predict(new).tolist()


@pytest.mark.parametrize("recipe", ["relieff(k=3) > knn", "vote(pca(k=2) > bayes, tree)"])
def test_from_a_frame(recipe):
    predicts_alike(won_by(recipe, many(4)), *blobs(4))


@pytest.mark.parametrize("settings", [{}, {"metric": "sensitivity", "floor": 0.95}, {"cost": {"yes": 4}}])
@pytest.mark.parametrize("weighted", [False, True])
def test_a_blend_with_its_decision(settings, weighted):
    X, y = parts_apart()
    weights = 1.0 + np.arange(len(y)) % 3 if weighted else None
    with only_members():
        advisor = fw.Advisor(cv=3, n_jobs=1, **settings).fit(X, y, sample_weight=weights)
    assert len(advisor.advice_.blend) == 2
    pipeline, new = run(fw.report_html(advisor.advice_), X=X, y=y, weights=weights)["pipeline"], parts_apart(900)[0]
    assert pipeline.predict(new).tolist() == advisor.predict(new).tolist()
    np.testing.assert_allclose(pipeline.predict_proba(new), advisor.predict_proba(new), atol=1e-7)


def test_very_many_columns_left_out_go_by_position():
    X, y = base_frame()
    X = pd.concat([X, pd.DataFrame(0, X.index, range(300)).add_prefix("constant ")], axis=1)
    advice = advised(X, y)
    assert "drop=np.r_[6:306]" in Page(fw.report_html(advice)).code
    predicts_alike(advice, X, y)


def test_with_a_classifier_of_ones_own(request):
    request.addfinalizer(REGISTERED.clear)
    X, y = base_frame()
    predicts_alike(advised(X, y, classifier=GaussianNB()), X, y, classifier=GaussianNB())
