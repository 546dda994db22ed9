"""The Relief family against its definitions and published values."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import featwise as fw
from featwise.lab.examples import monk
from featwise.methods.score import relief_scores, relief_table
from featwise.methods.score.relief_table import PackedTable
from featwise.table import Labelled, Schema, Table
from tests.methods.score import slow_relief as slow
from tests.support import SHARED, needs_shared

REFERENCE = SHARED / "reference"


def draw(rng, n, kinds, gaps=0.0):
    """One column for each kind: a count of levels, "real", "count", "tenths", "constant" or "empty"."""
    numeric = {
        "real": lambda: rng.normal(size=n),
        "count": lambda: rng.integers(4, size=n),
        "tenths": lambda: rng.integers(20, size=n) / 10,
        "constant": lambda: np.full(n, 0.1),
        "empty": lambda: np.full(n, np.nan),
    }
    X = np.column_stack([numeric[kind]() if kind in numeric else rng.integers(kind, size=n) for kind in kinds]) * 1.0
    X[rng.random(X.shape) < gaps * rng.integers(2, size=len(kinds))] = np.nan
    categories = {j: tuple(map(str, range(kind))) for j, kind in enumerate(kinds) if kind not in numeric}
    return Table(X, Schema(len(kinds), categories=categories))


def check(table, y, k, weights=None):
    data = Labelled(table, y, np.arange(y.max() + 2), weights)  # The last class has no rows.
    X, levels = table.values.astype(float), table.schema.levels
    assert_allclose(fw.ReliefF(n_neighbors=k).learn(data).scores_, slow.relieff(X, levels, y, k, weights), atol=1e-11)
    assert_allclose(fw.MultiSURF().learn(data).scores_, slow.multisurf(X, levels, y, weights), atol=1e-11)


@settings(max_examples=80, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 10**6),
    n=st.integers(2, 70),
    kinds=st.lists(st.sampled_from([1, 2, 3, 5, 40, "real", "count", "tenths", "constant", "empty"]), min_size=1),
    gaps=st.sampled_from([0, 0.2]),
    classes=st.integers(2, 6),
    k=st.integers(1, 12),
    weighted=st.booleans(),
)
def test_any_small_table_follows_the_definition(seed, n, kinds, gaps, classes, k, weighted):
    rng = np.random.default_rng(seed)
    y = np.r_[0, 1, rng.integers(classes, size=n - 2)]
    check(draw(rng, n, kinds, gaps), y, k, rng.random(n) + 0.01 if weighted else None)


@pytest.mark.parametrize(
    ("n", "kinds"),
    [
        (410, ["real"] * 70),
        (410, ["count"] * 40),
        (410, ["tenths"] * 70 + [3] * 3),
        (70, [3] * 200 + [2, 9, 70]),
        (40, ["count"] * 3000),
        (64, ["real"] * 128),
    ],
    ids=["rounded", "rounded exactly", "ties in doubt", "several words", "wide with ties", "whole blocks"],
)
@pytest.mark.parametrize("gaps", [0, 0.05])
def test_each_fast_path_follows_the_definition(n, kinds, gaps):
    rng = np.random.default_rng(0)
    check(draw(rng, n, kinds, gaps), rng.integers(3, size=n), 10)


def test_rows_that_rounding_cannot_tell_apart_are_settled_exactly():
    rng = np.random.default_rng(0)
    table = draw(rng, 410, ["real"] * 40)
    table.values[0] = 1e8
    check(table, rng.integers(2, size=410), 10)


def test_rounded_distances_stay_within_their_error():
    table = draw(np.random.default_rng(0), 416, ["real"] * 150, 0.05)
    packed = PackedTable(table.values, table.schema.levels, np.arange(416))
    exact, rounded = np.empty((2, 416, 32))
    packed.distances(np.arange(32), 0, exact, exact=True)
    packed.distances(np.arange(32), 0, rounded, exact=False)
    assert 0 < abs(exact - rounded).max() < packed.error < 1e-5


def test_the_narrow_blocks_and_long_lists_of_tall_tables(monkeypatch):
    monkeypatch.setattr(relief_scores, "_TALL", 100)
    monkeypatch.setattr(relief_table, "_PAIRS_AT_ONCE", 700)
    rng = np.random.default_rng(0)
    check(draw(rng, 410, ["real"] * 33 + [3, 4], 0.05), rng.integers(3, size=410), 5)


@needs_shared
@pytest.mark.parametrize("name", ["credit-g", "diabetes", "glass", "ionosphere", "iris", "labor", "soybean", "vote"])
def test_relieff_gives_wekas_scores(name):
    expected = json.loads((REFERENCE / f"{name}.json").read_text())
    X, y = fw.read_table(REFERENCE / f"{name}.arff", target=expected["target"])
    assert_allclose(fw.ReliefF().fit(X, y).scores_, expected["relieff"], rtol=0, atol=expected["relieff_tolerance"])


@needs_shared
def test_multisurf_on_diabetes():
    X, y = fw.read_table(REFERENCE / "diabetes.arff", target="class")
    expected = [0.000293, 0.028257, -0.005765, -0.005389, -0.003723, 0.004867, 0.000053, 0.007914]
    assert_allclose(fw.MultiSURF().fit(X, y).scores_, expected, atol=1e-6)


def test_relieff_on_monk_1():
    robots = monk(1)
    ranker = fw.ReliefF().fit(robots.iloc[:, :-1], robots.iloc[:, -1])
    assert_allclose(ranker.scores_, [0.232080, 0.232080, -0.058813, -0.101811, 0.246944, -0.058813], atol=1e-6)
    assert ranker.ranking_.tolist() == [2, 3, 4, 6, 1, 5]
    assert ranker.get_support(indices=True).tolist() == [0, 1, 4]


def test_relief_by_hand():
    # Hits are 1/4, 1/4, 1/4 and 1/4 away, and misses 3/4, 1/2, 1/2 and 3/4.
    assert fw.Relief().fit(pd.DataFrame({"a": [0, 1, 3, 4]}), list("nnyy")).scores_.tolist() == [0.375]
