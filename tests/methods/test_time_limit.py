"""A method whose cost is too high for a table samples or refuses, and says which."""

import json
import re
import tracemalloc
import warnings
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import dump_svmlight_file
from sklearn.model_selection import KFold

import featwise as fw
from featwise.errors import FeatwiseWarning, InputError
from featwise.methods import time_limit
from featwise.methods.cost import Size, seconds
from featwise.methods.time_limit import VARIABLE
from featwise.recipes.build import estimators
from featwise.recipes.catalog import CATALOG

TALL, SPARSE = Size(1_000_000, 50), Size(50_000, 100_000, filled=100)
GUARDED = ["tree", "dynamic", "forest_select", "boruta", "rfe", "wrapper", "smooth_regression"]


def model_of(text):
    return estimators(fw.Recipe.parse(text))[0]


@pytest.fixture
def rows(monkeypatch):
    monkeypatch.setattr(time_limit, "FEWEST_ROWS", 200)
    X = np.random.default_rng(0).normal(size=(3000, 4))
    return X, X[:, 2] > 1


def test_the_guarded_methods_are_those_that_say_so():
    built = {key: model_of(entry.example or key) for key, entry in CATALOG.items()}
    assert {key for key, model in built.items() if model.may_hang(TALL)} == set(GUARDED)


@pytest.mark.parametrize("key", GUARDED)
def test_ordinary_tables_are_used_whole(key):
    assert max(seconds(model_of(key), size) for size in (Size(5000, 100), Size(20_000, 50))) < 60


def test_estimates_follow_the_parameters():
    for slow, quick in [("tree", "tree(depth=3)"), ("wrapper", "wrapper(bayes)"), ("dynamic", "dynamic(lda, bayes)")]:
        assert seconds(model_of(slow), TALL) > 60 > seconds(model_of(quick), TALL)
    assert seconds(model_of("forest"), SPARSE) > 60 > seconds(model_of("forest(trees=10)"), SPARSE)
    assert seconds(fw.Boosting(), replace(SPARSE, rows=500_000)) > 60 > seconds(fw.Boosting(), SPARSE)
    assert not fw.WrapperSelector(checkpoint="search.json").may_hang(TALL)


@pytest.mark.parametrize("key", GUARDED)
def test_a_slow_method_samples_and_says_so(key, rows, monkeypatch):
    (X, y), model = rows, model_of(key)
    monkeypatch.setenv(VARIABLE, str(seconds(model, Size(1500, 4))))
    with pytest.warns(
        FeatwiseWarning, match=f"on 3,000 rows × 4 columns, so .* sample of 1,(199|200) rows.*{VARIABLE}"
    ):
        model.fit(X, y)
    if hasattr(model, "predict"):
        assert (model.predict(X) == y).mean() > 0.99
    elif hasattr(model, "get_support"):
        assert model.get_support()[2]
    else:
        assert np.abs(model.transform(X)).mean() < 0.1


@pytest.mark.parametrize("key", ["tree", "forest", "boosting"])
def test_a_sparse_table_is_sampled_without_being_made_dense(key, rows, monkeypatch):
    y = rows[1]
    X, model = (
        sparse.hstack([sparse.csr_array(y[:, None]), sparse.csr_array((3000, 99_999))], "csr", float),
        model_of(key),
    )
    monkeypatch.setenv(VARIABLE, str(seconds(model, Size(1500, 100_000, filled=y.mean()))))
    with pytest.warns(FeatwiseWarning, match="sample of 1,(199|200) rows"):
        assert model.fit(X, y).score(X, y) == 1


def test_the_sample_keeps_the_class_shares(rows, monkeypatch):
    X, y = rows
    monkeypatch.setenv(VARIABLE, str(seconds(fw.Tree(), Size(1500, 4))))
    with pytest.warns(FeatwiseWarning, match="sample"):
        shares = fw.Tree(balanced=False).fit(0 * X, y).predict_proba(X[:1])
    assert shares[0, 1] == pytest.approx(y.mean())


def test_the_limit_can_be_lifted(rows, monkeypatch):
    monkeypatch.setattr(fw.Tree, "cost", lambda *_: 1e6)
    with pytest.raises(
        InputError, match=re.escape("Tree would take about 278 hours on 3,000 rows × 4 columns. Select")
    ):
        fw.Tree().fit(*rows)
    monkeypatch.setenv(VARIABLE, "inf")
    with warnings.catch_warnings(action="error"):
        assert fw.Tree().fit(*rows).score(*rows) == 1
    monkeypatch.setenv(VARIABLE, "soon")
    with pytest.raises(InputError, match="must be a number of seconds"):
        fw.Tree().fit(*rows)


def test_given_folds_are_never_sampled(rows, monkeypatch):
    model = fw.WrapperSelector(cv=[(np.arange(2000), np.arange(2000, 3000))])
    monkeypatch.setenv(VARIABLE, str(seconds(model, Size(1500, 4))))
    with pytest.raises(InputError, match="your own folds rule out a sample"):
        model.fit(*rows)
    with pytest.warns(FeatwiseWarning, match="sample"):
        assert model.set_params(cv=KFold(3)).fit(*rows).get_support()[2]


def test_a_huge_sparse_table_is_refused_before_it_is_sampled():
    with pytest.raises(InputError, match="needs dense values, and the sparse table has 50,000 × 100,000 cells"):
        fw.Boruta().fit(sparse.eye_array(50_000, 100_000, format="csr"), np.arange(50_000) % 2)


def test_kernel_pca_keeps_no_more_axes_than_fit(rows, monkeypatch):
    monkeypatch.setattr("featwise.methods.extract.kernel_pca._MOST_OUTPUT_CELLS", 1500)
    with pytest.warns(FeatwiseWarning, match=r"keeps 5 of \d+ axes, to fit 300 rows in memory"):
        assert fw.KernelPCAExtractor().fit_transform(rows[0][:300]).shape == (300, 5)


def test_a_huge_sparse_table_gets_its_strong_axes_by_randomised_svd(monkeypatch):
    topics = sparse.block_diag([np.full((100, 120), strength) for strength in (4.0, 3.0, 2.0, 1.0)])
    X = (topics + sparse.random_array((400, 480), density=0.02, rng=0)).tocsr()
    exact = fw.SVDExtractor(4).fit(X)
    monkeypatch.setattr("featwise.methods.extract.svd._HUGE_CELLS", 1000)
    monkeypatch.setattr("featwise.methods.extract.svd._HUGE_ORDER", 300)
    with pytest.warns(FeatwiseWarning, match="randomised SVD"):
        quick = fw.SVDExtractor(4).fit(X)
    np.testing.assert_allclose(quick.singular_values_, exact.singular_values_, rtol=1e-9)
    np.testing.assert_allclose(quick.components_, exact.components_, atol=1e-8)


def test_a_long_ranking_has_the_same_figures_without_the_layout(tmp_path, command, monkeypatch):
    rng = np.random.default_rng(0)
    y = np.arange(60) % 2
    dump_svmlight_file(np.c_[y, rng.poisson(0.3, (60, 9))], y, str(file := tmp_path / "counts.svm"))
    arguments = "rank", file, "-m", "anova", "-m", "su(k=4) > mrmr(k=2)", "--top", "0"
    laid_out = [command(*arguments, *flags)[1] for flags in ([], ["--json", "--detail", "feature_1"])]
    monkeypatch.setattr("featwise.cli.rank_view._LAID_OUT", 5)
    text, compact = (command(*arguments, *flags)[1] for flags in ([], ["--json", "--detail", "feature_1"]))
    assert compact.count("\n") == 1
    assert json.loads(compact) == json.loads(laid_out[1])
    assert [f["results"]["anova"]["rank"] for f in json.loads(compact)["features"]] == list(range(1, 11))
    assert text.splitlines()[1].split("\t")[:3] == ["1", "feature_0", "inf (1)"]
    assert [line.split() for line in text.splitlines()[1:]] == [line.split() for line in laid_out[0].splitlines()[2:]]


@pytest.mark.parametrize("ranker", [fw.ANOVA, fw.TTest, fw.Pearson])
def test_moments_of_a_tall_array_need_no_copy_of_it(ranker, monkeypatch):
    rng = np.random.default_rng(0)
    y = np.arange(20_000) // 10_000
    X = rng.normal(size=(20_000, 101)) + y[:, None]
    expected = ranker().fit(X[:, :100].copy(), y).scores_
    monkeypatch.setattr("featwise.methods.score.variance._COPIED_CELLS", 1000)
    monkeypatch.setattr("featwise.methods.score.variance._COPIED_ROWS", 1000)
    tracemalloc.start()
    scores = ranker().fit(X[:, :100], y).scores_
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_allclose(scores, expected, rtol=1e-10)
    assert peak < X.nbytes / 4
