"""What every filter must get right on awkward input."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse

import featwise as fw
from featwise.recipes.build import estimators
from featwise.recipes.catalog import subsets, univariate
from featwise.table import as_table, labelled
from tests.support import base_frame, base_table, mixed_frame

pytestmark = pytest.mark.filterwarnings("error")
RANKERS = [entry.key for entry in univariate.ENTRIES if entry.role == "rank"]
SUBSETS = [entry.key for entry in subsets.ENTRIES] + ["mrmr(criterion=miq)", "mrmr(criterion=fcq)"]
every_filter = pytest.mark.parametrize("recipe", RANKERS + SUBSETS)
every_ranker = pytest.mark.parametrize("recipe", RANKERS)


def make(recipe, k="auto", **parameters):
    return estimators(fw.Recipe.parse(recipe))[0].set_params(n_features_to_select=k, **parameters)


def chosen(recipe, X, y, k=2, **parameters):
    return make(recipe, k, **parameters).fit(X, y).get_support(indices=True).tolist()


def scores(recipe, X, y, weights=None, **parameters):
    fitted = make(recipe, **parameters).fit(X, y, weights)
    return fitted.scores_ if recipe in RANKERS else fitted.relevance_


@every_filter
def test_the_useful_columns_are_found(recipe):
    X, y = base_table()
    assert chosen(recipe, X, y) == chosen(recipe, X, y, "auto") == [2, 4]
    assert chosen(recipe, X[:, [2, 4]], y) == [0, 1]
    X[::10, 2] = np.nan
    assert chosen(recipe, X, y) == [2, 4]


@every_filter
def test_offsets_and_column_order_change_nothing(recipe):
    X, y = base_table()
    expected = scores(recipe, X, y)
    assert_allclose(scores(recipe, X + 1e9, y), expected, rtol=1e-4, atol=1e-5)
    assert_allclose(scores(recipe, (X + 1e4).astype("f4"), y), expected, rtol=1e-2, atol=1e-2)
    assert_allclose(scores(recipe, X[:, ::-1], y), expected[::-1])
    assert chosen(recipe, X + 1e9, y) == chosen(recipe, (X + 1e4).astype("f4"), y) == [2, 4]


@every_filter
def test_constant_and_empty_columns_have_no_relevance(recipe):
    X, y = base_table()
    frame = pd.DataFrame(np.c_[np.full(120, 0.1), np.full(120, np.nan), X]).rename(columns=str)
    frame = frame.assign(same="a", none=pd.Categorical([None] * 120))
    for target in (y, X[:, 2] + X[:, 4]):
        assert scores(recipe, frame, target)[[0, 1, 8, 9]].tolist() == [0.5 if recipe == "auc" else 0] * 4
        assert chosen(recipe, frame, target) == [4, 6]
    assert chosen(recipe, frame.iloc[:, [0, 1, 8, 9]], y, "auto") == [0]


@pytest.mark.parametrize("recipe", ["infogain", "infogain(bins=5)", "chi2", "auc", "spearman", "mrmr", "cfs"])
def test_an_outlier_does_not_hide_a_column(recipe):
    X, y = base_table()
    X[0, 2] = 1e4
    assert chosen(recipe, X, y) == [2, 4]


@pytest.mark.parametrize("codes", [(0, 2, 1), (5, 70, -1)])
def test_chi_squared_ignores_the_codes(codes):
    X = np.array([codes[0], codes[1]] * 10 + [codes[2]] * 20)[:, None]
    assert scores("chi2", X, [0] * 20 + [1] * 20, categorical_features="all") == pytest.approx([40])


@every_filter
def test_a_copy_of_the_labels_comes_first(recipe):
    X, y = base_table()
    assert chosen(recipe, np.c_[X[:, 2], y], y, 1) == [1]


@every_filter
def test_twelve_classes_have_no_order(recipe):
    X, labels = base_table()[0], np.arange(120) % 12
    assert_allclose(scores(recipe, X, labels * 5 % 12), scores(recipe, X, labels), atol=1e-7)


@pytest.mark.parametrize("recipe", SUBSETS)
def test_a_duplicate_is_left_out(recipe):
    X, y = base_table()
    assert chosen(recipe, np.c_[X, X[:, 2]], y) == [2, 4]


@every_filter
def test_containers_and_text_labels(recipe):
    frame, y = base_frame()
    frame.loc[3, "c"] = np.nan
    expected = scores(recipe, frame.to_numpy(), y)
    for X in (frame.set_axis(range(1000, 1120)), frame.astype("Float64"), pl.from_pandas(frame)):
        assert_allclose(scores(recipe, X, pd.Series(np.where(y, "yes", "no"))), expected)
    frame.loc[3, "c"] = np.inf
    with pytest.warns(UserWarning, match="Infinite values in c"):
        assert_allclose(scores(recipe, frame, y), expected)


@every_filter
def test_mixed_tables_are_scored_on_one_scale(recipe):
    X, y = mixed_frame()
    found = dict(zip(X.columns, scores(recipe, X, y), strict=True))
    assert min(found["c"], found["e"], found["colour"]) > max(found[name] for name in ["letter", *"abdf"])
    assert 0.5 < found["colour"] / found["e"] < 1.5


@every_ranker
def test_auto_leaves_out_an_identifier(recipe):
    X, y = base_frame()
    X["id"] = [f"u{i}" for i in range(120)]
    assert chosen(recipe, X, y, "auto") == [2, 4]
    if recipe not in ("infogain", "gainratio", "su", "chi2"):
        assert chosen(recipe, X, y) == [2, 4]


def test_auto_is_not_fooled_by_one_row_of_a_rare_class():
    X, y = np.eye(400)[:, 6:56], np.arange(400) < 8
    assert chosen("chi2", np.c_[X, y], y, "auto", categorical_features="all") == [50]


@every_filter
def test_keep_groups_and_ranges(recipe):
    X, y = base_frame()
    assert chosen(recipe, X, y, 3, keep="a") == [0, 2, 4]
    assert chosen(recipe, X, y, 1, keep="a") == [0]
    assert chosen(recipe, X, y, 2, feature_groups={"pair": ["b", "c"]}) == [1, 2, 4]
    assert chosen(recipe, X, y, 1, feature_groups=[["c", "e"]]) == [2, 4]
    assert chosen(recipe, X, y, (1, 5), keep="c") == [2, 4]
    assert len(chosen(recipe, X, y, (4, 5))) == 4
    with pytest.warns(UserWarning, match="only 6 features"):
        assert len(chosen(recipe, X, y, 10)) == 6


@every_filter
def test_tiny_and_absent_classes(recipe):
    X, y = base_table()
    y[0] = -1
    data = labelled(as_table(X), y)
    assert make(recipe, 2).learn(data).get_support(indices=True).tolist() == [2, 4]
    assert make(recipe, 2).learn(data.rows(slice(1, None))).get_support(indices=True).tolist() == [2, 4]
    assert make(recipe, 2).learn(data.rows([1])).get_support().sum() == 2


@every_filter
@given(seed=st.integers(0, 999), n_classes=st.sampled_from([0, 2, 3]))
def test_sparse_input_and_whole_weights_give_the_plain_result(recipe, seed, n_classes):
    rng = np.random.default_rng(seed)
    y = np.arange(60) % n_classes if n_classes else rng.normal(size=60)
    X = (rng.normal(size=(60, 7)) + np.outer(y, [0, 3, -3, 2, 1, 0, 2])).round(1)
    X[rng.random(X.shape) < [0.9, 0.2, 0.5, 0, 0.5, 1, 0.3]] = 0
    X[rng.random(60) < 0.2, 6] = np.nan
    weights = rng.integers(4, size=60)
    data = labelled(as_table(X), y, continuous=True)
    plain = make(recipe, 3).learn(data.rows(np.repeat(np.arange(60), weights)))
    for matrix in (X, sparse.csr_matrix(X)):
        weighted = make(recipe, 3).fit(matrix, y, weights)
        for name in ("scores_", "pvalues_") if recipe in RANKERS else ("relevance_", "order_"):
            assert_allclose(getattr(weighted, name), getattr(plain, name), rtol=1e-6, atol=1e-7)


@every_filter
def test_the_unit_of_fractional_weights_does_not_matter(recipe):
    X, y = base_table()
    assert_allclose(scores(recipe, X, y, np.full(120, 0.001)), scores(recipe, X, y))
    weights = np.random.default_rng(0).random(120)
    assert_allclose(scores(recipe, X, y, weights * 1e6), scores(recipe, X, y, weights), atol=1e-7)


@pytest.mark.parametrize("recipe", ["anova", "infogain", "auc", "cfs"])
def test_a_huge_sparse_table_stays_sparse(recipe):
    y = np.arange(20_000) % 2
    noise = sparse.random_array((20_000, 999_999), density=1e-6, rng=0)
    X = sparse.hstack([noise, sparse.coo_array((y * (np.arange(20_000) < 4000))[:, None])], "csr")
    fitted = make(recipe, 1).fit(X, y)
    assert fitted.get_support(indices=True).tolist() == [999_999]
    assert sparse.issparse(fitted.transform(X))


@pytest.mark.parametrize("recipe", ["infogain", "spearman", "mrmr"])
def test_threads_change_nothing(recipe):
    X = np.random.default_rng(0).normal(size=(500, 600))
    y = X[:, ::100].sum(axis=1) > 0
    assert np.array_equal(scores(recipe, X, y, n_jobs=1), scores(recipe, X, y, n_jobs=3))


@pytest.mark.parametrize(
    "recipe", ["infogain(bins=1)", "su(missing=zero)", "anova(alpha=2)", "mrmr(criterion=max)", "cfs(patience=0)"]
)
def test_a_bad_parameter_is_named(recipe):
    with pytest.raises(fw.InputError, match=recipe.split("(")[1].split("=")[0]):
        make(recipe).fit(*base_table())


def test_work_that_cannot_be_done_is_refused():
    X, y = base_table()
    with pytest.raises(fw.InputError, match="too large to square"):
        fw.ANOVA().fit(X * 1e200, y)
    with pytest.raises(fw.InputError, match="too slow with 3,000 classes"):
        fw.UnivariateLogistic().fit(np.zeros((6000, 1)), (np.arange(6000) // 2).astype(str))
