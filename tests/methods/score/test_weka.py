"""Weka's answers on its own example files."""

import json
from functools import cache

import numpy as np
import pytest

import featwise as fw
from tests.support import SHARED, needs_shared

pytestmark = needs_shared
NAMES = ["iris", "vote", "diabetes", "glass", "ionosphere", "credit-g", "labor", "soybean"]
SCORES = {
    "info_gain": "InfoGain",
    "gain_ratio": "GainRatio",
    "symmetrical_uncertainty": "SymmetricalUncertainty",
    "chi_squared": "ChiSquared",
}


@cache
def reference(name):
    expected = json.loads((SHARED / "reference" / f"{name}.json").read_text())
    return *fw.read_table(SHARED / "reference" / f"{name}.arff", target=expected["target"]), expected


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("penalty", "key"), [("rows", "cut_points"), ("candidates", "cut_points_better_encoding")])
def test_cuts(name, penalty, key):
    X, y, expected = reference(name)
    for cuts, right in zip(fw.MDLDiscretizer(penalty).fit(X, y).cuts_, expected[key], strict=True):
        assert cuts is None if right is None else cuts.tolist() == pytest.approx(right, abs=1e-9, rel=0)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("missing", ["spread", "separate"])
def test_scores_and_cfs(name, missing):
    X, y, expected = reference(name)
    expected = expected if missing == "spread" else expected["missing_separate"]
    for key, ranker in SCORES.items():
        scores = getattr(fw, ranker)(missing=missing).fit(X, y).scores_
        np.testing.assert_allclose(scores, expected[key], atol=1e-9, rtol=0, err_msg=key)
    plain = fw.CFS(missing=missing, locally_predictive=False).fit(X, y)
    assert plain.get_support(indices=True).tolist() == expected["cfs"]["indices"]
    assert plain.merit_ == pytest.approx(expected["cfs"]["merit"], abs=1e-6)
    full = fw.CFS(missing=missing).fit(X, y)
    assert full.get_support(indices=True).tolist() == expected["cfs"]["locally_predictive_indices"]


def test_bw_ratio_on_iris():
    X, y, _ = reference("iris")
    np.testing.assert_allclose(fw.BWRatio().fit(X, y).scores_, [1.622646, 0.644414, 16.041283, 13.052033], atol=1e-6)


@pytest.mark.parametrize(("criterion", "order"), [("mid", [1, 5, 7, 6, 4]), ("miq", [1, 5, 0, 6, 4])])
def test_mrmr_on_diabetes(criterion, order):
    X, y, _ = reference("diabetes")
    assert fw.MRMR(5, criterion=criterion).fit(X, y).order_.tolist() == order
