import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

import featwise as fw
from featwise.errors import FeatwiseWarning, InputError
from featwise.kernels import words
from featwise.methods.training import fit_copy, train
from featwise.model.file import save
from featwise.table import Table, as_table, labelled
from tests.support import mixed_frame


def reviews(n=200):
    """Six words of filler and one that tells the class, beside columns that tell nothing."""
    random = np.random.default_rng(0)
    y = np.arange(n) % 2
    telling = np.array([["awful", "stale"], ["Tasty", "fresh"]])[y, random.integers(0, 2, n)]
    texts = [" ".join([*(f"w{i}" for i in random.integers(0, 60, 6)), f"{word}!"]) for word in telling]
    frame = pd.DataFrame({"price": random.normal(size=n), "review": texts, "shop": random.choice(["u", "v", "w"], n)})
    frame.loc[3, ["price", "review"]] = None
    return frame, np.where(y, "good", "bad")


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.text("abAÉж1_ .-'\n\0😀", max_size=30), max_size=8), st.sampled_from([1, 20, 10**6]))
def test_words_are_counted_as_scikit_learn_counts_them(texts, chunk):
    texts = [*texts, "ab"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(words, "_CHUNK_CHARACTERS", chunk)
        counts, found = words.count_words(texts)
    peer = CountVectorizer().fit(texts)
    assert sorted(found) == peer.get_feature_names_out().tolist()
    assert_allclose(counts[:, np.argsort(found)].toarray(), peer.transform(texts).toarray())


def test_marks_belong_to_their_word():
    counts, found = words.count_words(["Caf\u00e9 cafe\u0301 हिन्दी \ud800"])
    assert (found, counts.toarray().tolist()) == (["café", "हिन्दी"], [[2, 1]])


@pytest.mark.parametrize(
    ("weighting", "peer"),
    [("tfidf", TfidfVectorizer()), ("count", CountVectorizer()), ("binary", CountVectorizer(binary=True))],
)
def test_weights_of_new_rows(weighting, peer):
    X = reviews()[0][["review"]]
    new = pd.DataFrame({"review": ["TASTY tasty w1 unheard", None, "?"]})
    peer.set_params(min_df=2).fit(X.review.fillna(""))
    terms = fw.Terms(weighting=weighting).fit(X)
    assert terms.get_feature_names_out().tolist() == [f"review: {word}" for word in peer.get_feature_names_out()]
    assert_allclose(terms.transform(new).toarray(), peer.transform(new.review.fillna("")).toarray())


def test_held_out_texts_give_no_terms():
    X, y = reviews()
    X.loc[150:, "review"] += " secret"
    terms = fw.Terms().learn(labelled(as_table(X), y).rows(np.arange(150)))
    assert "review: secret" not in terms.get_feature_names_out()


def test_terms_of_two_columns_follow_the_other_columns():
    X = reviews()[0].assign(title="The end")
    terms = fw.Terms(columns=["review", "title"], max_terms=1).fit(X)
    names = terms.get_feature_names_out().tolist()
    assert names[:4] + names[5:] == ["price", "shop=u", "shop=v", "shop=w", "title: end"]
    assert_allclose(terms.transform(X).toarray()[:, 0], X.price.fillna(X.price.mean()))


def test_published_lsi_example():
    counts = np.array(
        [
            [24, 21, 9, 0, 0, 3],
            [32, 10, 5, 0, 3, 0],
            [12, 16, 5, 0, 0, 0],
            [6, 7, 2, 0, 0, 0],
            [43, 31, 20, 0, 3, 0],
            [2, 0, 0, 18, 7, 16],
            [0, 0, 1, 32, 12, 0],
            [3, 0, 0, 22, 4, 2],
            [1, 0, 0, 34, 27, 25],
            [6, 0, 0, 17, 4, 23],
        ]
    )
    assert_allclose(fw.LSI().fit(counts).singular_values_, [77.4, 69.5, 22.9, 13.5, 12.1, 4.8], atol=0.05)
    model = fw.LSI(threshold=0.9).fit(counts)
    assert model.share_ == pytest.approx(0.925, abs=5e-4)
    axes = [[0.74, 0.49, 0.27, 0.28, 0.18, 0.19], [-0.28, -0.24, -0.12, 0.74, 0.37, 0.41]]
    assert_allclose(model.components_, axes, atol=0.006)
    assert_allclose(model.transform(counts), counts @ model.components_.T)


def test_lsi_of_raw_text_is_lsi_in_a_branch():
    X, _ = reviews()
    model = fw.LSI(3).fit(X)
    result = model.transform(X)
    assert result.columns.tolist() == ["price", "shop", "lsi1", "lsi2", "lsi3"]
    pd.testing.assert_frame_equal(result, fw.TextBranch(fw.LSI(3)).fit_transform(X))
    assert model.inverse_transform(result).columns.tolist() == model.loadings_.index.tolist()
    assert "review: tasty" in model.loadings_.index


@pytest.mark.parametrize("steps", ["text(lsi(k=30))", "text(chi2(k=4))", "text(anova(k=4) > svd(k=4))", "terms"])
def test_a_saved_model_predicts_from_raw_text_and_holds_none(steps, tmp_path):
    X, y = reviews()
    data = labelled(as_table(X[:150]), y[:150])
    operation, rows = fit_copy(fw.build(steps), data)
    model = fw.Model(data.table.schema, operation, train(fw.build("logistic"), rows).export(), data.classes)
    save(model, path := tmp_path / "model.featwise")
    assert X.review[0] not in zipfile.ZipFile(path).read("model.json").decode()
    assert (fw.load(path).predict(X[150:].assign(shop="new")) == y[150:]).mean() > 0.9
    if steps == "terms":
        X.to_csv(tmp_path / "new.csv")
        script = (
            "import sys, pandas, featwise; featwise.load('model.featwise').predict(pandas.read_csv('new.csv'));"
            "assert 'sklearn' not in sys.modules"
        )
        subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


@pytest.mark.parametrize("steps", ["text(lsi(k=5))", "text(chi2(k=4))"])
def test_terms_are_never_made_dense(steps, monkeypatch):
    dense = Table.dense

    def only_if_dense(table):
        assert not table.is_sparse
        return dense(table)

    monkeypatch.setattr(Table, "dense", only_if_dense)
    assert fw.build(steps).fit_transform(*reviews()).shape[0] == 200


def test_a_table_without_text_passes_through():
    X, y = mixed_frame()
    assert fw.build("text(lsi(k=5))").fit_transform(X, y).columns.tolist() == X.columns.tolist()
    with pytest.warns(FeatwiseWarning, match="No column looks like free text"):
        assert_allclose(fw.Terms().fit_transform(X).a, X.a)


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (fw.Terms(columns="price"), "no text in price"),
        (fw.Terms(min_rows=999), "Lower min_rows"),
        (fw.Terms(weighting="tf-idf"), "Did you mean 'tfidf'"),
        (fw.TextBranch("lsi"), "must be a featwise method"),
    ],
)
def test_bad_input_is_named(method, message):
    with pytest.raises(InputError, match=message):
        method.fit(*reviews())
