"""What each method declares of itself is true, and what is true of it is declared."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.utils import get_tags

import featwise as fw
from featwise.evaluation import task
from featwise.methods.base import Method
from featwise.methods.cost import Size
from featwise.recipes.catalog import CATALOG
from featwise.table import Table, as_table, labelled
from tests.recipes.test_catalog import STEPS, checked, estimator_of
from tests.support import base_frame

pytestmark = pytest.mark.filterwarnings("ignore")
WITH_MEMBERS = {key for key, entry in CATALOG.items() if entry.role == "classify" and entry.nested}


def succeeds(work, error=fw.InputError):
    try:
        work()
    except error:
        return False
    return True


@pytest.mark.parametrize("key", CATALOG)
def test_target(key):
    X, _ = base_frame()
    method = estimator_of(key)
    without, continuous = (succeeds(lambda y=y: method.fit(X, y)) for y in (None, X["c"] + X["e"]))
    assert without != get_tags(method).target_tags.required
    assert without or continuous == (method.target == "any")


@pytest.mark.parametrize("key", sorted(CATALOG.keys() - WITH_MEMBERS))
def test_keeps_sparse(key, monkeypatch):
    X, y = sparse.random_array((110, 20_000), density=0.002, rng=0, format="csr"), np.arange(110) % 2
    check = Table.check_dense

    def refuse(table):
        if table.is_sparse and table.schema.width > 10_000:
            raise MemoryError
        return check(table)

    monkeypatch.setattr(Table, "check_dense", refuse)
    method = checked(key)
    assert (
        succeeds(lambda: method.fit_transform(X, y) if key in STEPS else method.fit(X, y), (MemoryError, fw.InputError))
        == method.keeps_sparse
    )


@pytest.mark.parametrize("key", STEPS)
def test_changes_rows(key):
    method = CATALOG[key].method
    # Fusion's training rows differ too, but keep their number and order, so its fit_transform can give them.
    assert (method.training_rows is not Method.training_rows and key != "fusion") == method.changes_rows


@pytest.mark.parametrize("key", CATALOG)
def test_cross_validates(key, monkeypatch):
    calls, folds = [], task.stratified_folds
    monkeypatch.setattr(task, "stratified_folds", lambda *arguments: calls.append(1) or folds(*arguments))
    method = fw.FeatureFusion(fw.LDA()) if key == "fusion" else estimator_of(key)
    method.fit(*base_frame())
    assert bool(calls) == method.cross_validates


@pytest.mark.parametrize(
    "key", [key for key, entry in CATALOG.items() if entry.role == "rank" and key != "forest_select"]
)
def test_finds_interactions(key):
    """A forest finds a pair only by luck, so neither answer is sure for it."""
    X = np.random.default_rng(0).integers(2, size=(400, 20)).astype(float)
    X[:, 7], X[:, 19] = np.arange(400) % 2, np.arange(400) // 2 % 2
    method = estimator_of(key).set_params(n_features_to_select=2).fit(X, X[:, 7] != X[:, 19])
    assert (method.get_support(indices=True).tolist() == [7, 19]) == method.finds_interactions


@pytest.mark.parametrize("key", STEPS)
def test_decodes_columns(key):
    """Such a step leaves the numbers as they are, and puts new columns in the place of dates or text."""
    X, y = base_frame()
    notes = [f"row {i} of this table reads w{i % 7} and then w{i % 11} to the end" for i in range(120)]
    X = X.assign(day=pd.date_range("2020-01-01", periods=120, freq="5D"), note=notes)
    data, method = labelled(as_table(X), y), estimator_of(key)
    names = set(method.get_feature_names_out()) if succeeds(lambda: method.learn(data)) else set()
    replaced = names > set("abcdef") and bool({"day", "note"} - names) and bool(names - set(X))
    assert (replaced and "k" not in CATALOG[key].defaults) == method.decodes_columns


@pytest.mark.parametrize("key", CATALOG)
def test_the_rest(key):
    method, entry = estimator_of(key), CATALOG[key]
    assert method.sets_threshold == ("at" in entry.defaults)
    assert (method.size_after(Size(20, 100)) != Size(20, 100)) == (entry.role in ("rank", "select", "extract"))
    if method.sets_scale:  # Its distances cannot be meant if they depend on a column's unit.
        X, y = base_frame()
        np.testing.assert_allclose(
            method.fit_transform(X * [1, 2, 4, 8, 16, 32], y), method.fit_transform(X, y), atol=1e-5
        )
