"""Awkward tables and honest scores, for every preparation step."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.model_selection import cross_val_score

import featwise as fw
from featwise.methods.training import fit_copy
from featwise.model.file import save
from featwise.recipes.catalog.preparation import ENTRIES
from featwise.table import as_table, labelled
from tests.methods.prepare.steps import training_frame, training_rows
from tests.support import base_frame, base_table, mixed_frame

pytestmark = pytest.mark.filterwarnings("error", "ignore::featwise.errors.FeatwiseWarning")
VARIANTS = [
    "impute(strategy=median)",
    "smooth(by=boundaries)",
    "outliers(rule=iqr, action=missing)",
    "outliers(rule=grubbs, action=drop)",
    "outliers_distance(action=missing)",
    "discretise(strategy=width)",
    "discretise(strategy=kmeans)",
    "codes(missing=[u, 0])",
]
RECIPES = [entry.example or entry.key for entry in ENTRIES] + VARIANTS
KEEP_UNITS = ["impute", "impute_class", "impute_model", "smooth", "smooth_regression", "centres"]
UNITLESS = ["zscore", "minmax", "quantile", "discretise", *VARIANTS[5:7]]
OUTLIERS = [entry.key for entry in ENTRIES if entry.key.startswith("outliers")]


def outlying():
    X, y = base_table()
    X[5, 0], X[::10, 2] = 40, np.nan
    return X, y


@pytest.mark.parametrize("recipe", RECIPES)
def test_awkward_columns_and_a_one_row_class(recipe):
    X, y = mixed_frame()
    X = X.assign(flat=0.1, copy=2 * X["e"], empty=np.nan, blank=pd.Categorical([None] * 120), one="same")
    y[0] = "z"
    rows = training_frame(recipe, X, y)
    assert rows["flat"].dropna().nunique() == 1
    assert set(rows["one"]) == {"same"}
    if recipe != "smooth_regression" and "aggregate" not in recipe:
        new = X[1::2].assign(colour="unseen")
        assert (fw.build(f"{recipe} > logistic").fit(X, y).predict(new) == y[1::2]).mean() > 0.6
    assert set(fw.build(recipe).fit(X, y).transform(X.assign(colour="unseen"))["colour"]) == {"unseen"}


@pytest.mark.parametrize("recipe", [recipe for recipe in RECIPES if recipe != "impute_class"])
def test_tables_of_one_row_or_without_numbers(recipe):
    X, _ = mixed_frame()
    assert len(training_rows(recipe, X[1:2])) == 1
    if not any(key in recipe for key in ("aggregate", "generalise", "formula", "centres", "codes")):
        assert training_frame(recipe, X[["colour"]])["colour"].tolist() == X["colour"].tolist()


@pytest.mark.parametrize("recipe", [recipe for recipe in RECIPES if recipe != "outliers_ellipsoid"])
def test_more_columns_than_rows(recipe):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(8, 60))).rename(columns={0: "a"}).rename(columns=str)
    X.iloc[0, 1] = np.nan
    result = training_frame(recipe, X, np.arange(8) % 2)
    assert set(X) <= set(result)
    assert result.notna().any().all()


@pytest.mark.parametrize("recipe", KEEP_UNITS + UNITLESS + OUTLIERS)
def test_an_offset_changes_nothing_else(recipe):
    X, y = outlying()
    X = (X + 1e9) - 1e9
    plain, shifted = (training_rows(recipe, X + offset, y).table.values for offset in (0, 1e9))
    if recipe not in UNITLESS:
        shifted[:, :6] -= 1e9
    np.testing.assert_allclose(shifted, plain, atol=1e-5)


@pytest.mark.parametrize("key", OUTLIERS)
def test_constant_and_collinear_columns_hide_no_outlier(key):
    X, _ = outlying()
    assert training_rows(key, np.c_[X, np.full(120, 0.1), X[:, 1] - X[:, 3]]).table.values[5, -1] == 1


@pytest.mark.parametrize("recipe", KEEP_UNITS + UNITLESS + OUTLIERS + ["drop_missing", "polynomial"])
def test_sparse_input_gives_the_dense_result(recipe):
    X, y = outlying()
    X[np.abs(X) < 0.3] = 0
    dense, from_sparse = (training_rows(recipe, form, y).table.dense() for form in (X, sparse.csr_array(X)))
    np.testing.assert_allclose(from_sparse, dense, atol=1e-9)


@pytest.mark.parametrize(
    ("recipe", "used"),
    [
        ("zscore > impute > smooth > quantile > outliers(action=missing) > anova(k=2)", "ce"),
        ("formula(add={s: 'c + e'}) > anova(k=1)", "ce"),
        ("smooth_regression(columns=a, predictors=[c, e]) > anova(k=1)", "ce"),
        ("outliers(columns=a) > anova(k=3, keep=outlier)", "ace"),
    ],
)
def test_a_saved_model_asks_only_for_the_columns_that_it_uses(recipe, used, tmp_path):
    X, y = base_frame()
    X["a"] += X["c"] + X["e"] if "regression" in recipe else 0
    data = labelled(as_table(X), y)
    steps, rows = fit_copy(fw.build(recipe), data)
    save(fw.Model(data.table.schema, steps), tmp_path / "m")
    model = fw.load(tmp_path / "m")
    assert model.features_used == list(used)
    np.testing.assert_allclose(model.transform(X[list(used)]), rows.table.values)


def noise(seed):
    rng = np.random.default_rng(seed)
    X = np.where(rng.random((60, 12)) < 0.4, np.nan, rng.standard_t(3, size=(60, 12)))
    return pd.DataFrame(X).rename(columns=str).assign(key=rng.integers(0, 25, 60)), np.arange(60) % 2


@pytest.mark.parametrize(
    "recipe",
    [
        "impute_class",
        "drop_missing(columns=[0])",
        "centres(k=3)",
        "aggregate(by=key)",
        "outliers(rule=iqr, action=drop)",
        "impute > outliers_distance(threshold=0, action=drop)",
    ],
)
def test_steps_that_change_rows_cannot_inflate_a_score(recipe):
    scores = [cross_val_score(fw.build(f"{recipe} > tree"), *noise(seed), cv=3).mean() for seed in range(10)]
    assert np.mean(scores) == pytest.approx(0.5, abs=0.06)


def test_class_means_written_before_the_split_would_inflate_it():
    X, y = noise(0)
    assert cross_val_score(fw.Forest(n_trees=30), training_frame("impute_class", X, y), y, cv=3).mean() > 0.75
