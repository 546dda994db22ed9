"""Formulas, products and dates."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.preprocessing import PolynomialFeatures

import featwise as fw
from tests.methods.prepare.steps import cells
from tests.support import base_frame

ROW = pd.DataFrame({"a": [2], "class": [3], "Sepal.Length": [4], "net pay^": [5], "log": [6], "µ": [7], "word": ["x"]})


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("a + class * Sepal.Length", 14),
        ("-a^2 + 2^class^2", 508),
        ("(a + class) ** 2 / `net pay^`", 5),
        ("log(exp(log)) + µ % a + µ // a", 10),
        ("max(a, 1e1) - min(+a, .5)", 9.5),
        ("3", 3),
        ("a / 0", None),
        ("sqrt(-a)", None),
        ("9^9^9^9", None),
    ],
)
def test_formulas(text, value):
    assert cells(fw.FormulaFeatures({"new": text}).fit_transform(ROW)["new"].round(9)) == [value]


def test_formulas_build_on_each_other_and_replace_columns():
    X = pd.DataFrame({"a": [1, None], "b": [2, 3]})
    result = fw.FormulaFeatures({"s": "a^0 + b", "b": "10 * s"}).fit_transform(X)
    assert {name: cells(values) for name, values in result.items()} == {"a": [1, None], "b": [30, None], "s": [3, None]}
    assert fw.FormulaFeatures("a / b").fit(X).get_feature_names_out().tolist() == ["a", "b", "a / b"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("print(a)", "Unknown function 'print'"),
        ("a.real()", "Cannot read"),
        ("[a][0]", "Cannot read"),
        ("a if a else a", "Cannot read"),
        ("'text'", "Cannot read"),
        ("a # note", "Cannot read"),
        ("a +", "Cannot read"),
        ("", "Cannot read"),
        ("1" + "0" * 400, "Cannot read"),
        ("(" * 500 + "a" + ")" * 500, "Cannot read"),
        ("-" * 500 + "a", "nest 100"),
        ("a+" * 2000 + "a", "2,000 characters"),
        ("log(a, a)", "takes 1"),
        ("clas", "Did you mean 'class'"),
        ("word * 2", "categories in 'word'"),
    ],
    ids=lambda text: text[:20],
)
def test_anything_but_arithmetic_is_refused(text, message):
    with pytest.raises(fw.InputError, match=message):
        fw.FormulaFeatures({"new": text}).fit(ROW)


@settings(max_examples=200)
@given(st.text("a1e.+-*/^()`, _", max_size=8))
def test_any_text_is_a_formula_or_a_clear_error(text):
    try:
        result = fw.FormulaFeatures({"new": text}).fit_transform(ROW)
    except fw.InputError:
        return
    assert not np.isinf(result["new"][0])


@pytest.mark.parametrize("interaction_only", [False, True])
def test_products_are_scikit_learns(interaction_only):
    X, _ = base_frame()
    peer = PolynomialFeatures(3, interaction_only=interaction_only, include_bias=False).fit(X)
    result = fw.ProductFeatures(3, interaction_only).fit_transform(X)
    np.testing.assert_allclose(result, peer.transform(X))
    assert result.columns.tolist() == [name.replace(" ", "*") for name in peer.get_feature_names_out()]


def test_products_stay_within_limits():
    assert cells(fw.ProductFeatures().fit_transform([[1e200]])[0]) == [1e200, None]
    with pytest.raises(fw.InputError, match="select first"):
        fw.ProductFeatures().fit(np.zeros((2, 2000)))


@given(st.lists(st.integers(-(10**6), 10**6), min_size=1))
def test_date_parts_are_pandas(hours):
    at = pd.Series(pd.to_datetime([*hours, None], unit="h"))
    result = fw.DateFeatures(["year", "month", "day", "weekday", "hour"]).fit_transform(at.to_frame("at"))
    expected = at.dt.year, at.dt.month_name().str[:3], at.dt.day, at.dt.day_name().str[:3], at.dt.hour
    assert [cells(values) for _, values in result.items()] == [cells(values) for values in expected]


def test_dates_give_the_parts_that_vary_and_their_differences():
    start, end = pd.to_datetime(["2024-03-01", "2024-03-02"]), pd.to_datetime(["2024-03-11", "2024-03-11"])
    result = fw.DateFeatures().fit_transform(pd.DataFrame({"start": start, "n": 1, "end": end}))
    assert result.columns.tolist() == ["n", "start_days", "start_day", "start_weekday", "end_days", "end - start"]
    assert result["end - start"].tolist() == [10, 9]
    with pytest.raises(fw.InputError, match="'a' does not hold dates"):
        fw.DateFeatures(columns="a").fit(ROW)
