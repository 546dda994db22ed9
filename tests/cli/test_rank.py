"""``featwise rank``."""

import json

import numpy as np
import pandas as pd
import pytest

import featwise as fw
from featwise.cli import main
from tests.support import base_frame, mixed_frame


@pytest.fixture
def rank(tmp_path, capsys):
    def run(X, y, *arguments, status=0):
        X.assign(label=y).to_csv(tmp_path / "table.csv", index=False)
        assert main(["rank", str(tmp_path / "table.csv"), *arguments]) == status
        printed = capsys.readouterr()
        return json.loads(printed.out) if "--json" in arguments else printed.err if status else printed.out

    return run


def names(result):
    return [feature["name"] for feature in result["features"]]


def test_the_default_suits_the_table(rank):
    X, y = base_frame()
    for table, target, method in ((X, y, "auc"), (*mixed_frame(), "su"), (X, X.c + X.e, "spearman")):
        result = rank(table, target, "--json")
        assert [entry["method"] for entry in result["methods"]] == [method]
        assert {"c", "e"} <= set(result["methods"][0]["selected"]) <= {"c", "e", "colour"}


def test_methods_side_by_side_give_the_estimators_figures(rank):
    X, y = base_frame()
    result = rank(X, y, "-m", "anova", "-m", "mrmr(k=3)", "--resamples", "4", "--json")
    anova, found = fw.ANOVA().fit(X, y), {feature["name"]: feature["results"] for feature in result["features"]}
    assert names(result) == X.columns[np.argsort(anova.ranking_)].tolist()
    for key, expected in (("score", anova.scores_), ("adjusted_p_value", anova.adjusted_pvalues_)):
        assert [found[name]["anova"][key] for name in X] == pytest.approx(expected)
    assert result["methods"][1]["selected"] == X.columns[fw.MRMR(3).fit(X, y).order_].tolist()
    assert found["c"]["anova"]["frequency"] == 1
    assert found["f"]["mrmr(k=3)"] == {"order": None, "selected": False, "frequency": 0}


def test_the_table_shows_what_is_kept_and_is_cut_short(rank):
    lines = rank(*base_frame(), "-m", "cfs", "-m", "anova", "--top", "3").splitlines()
    assert ["keep" in line for line in lines[2:5]] == [True, True, False]
    assert "drop" in lines[4]
    assert "The first 3 of 6 features; --top 0 lists all." in lines


def test_identifiers_are_flagged_and_last(rank):
    X, y = base_frame()
    X = X.iloc[np.argsort(y, kind="stable")].assign(user=[f"u{i}" for i in range(120)], row=np.arange(120))
    result = rank(X, np.sort(y), "-m", "infogain", "--json")
    assert names(result)[-2:] == ["user", "row"]
    assert result["data"]["left_out"] == {"user": "identifier", "row": "row number"}
    assert "identifier" in rank(X, np.sort(y))
    assert names(rank(X, np.sort(y), "--keep", "row", "--json"))[0] == "row"


def test_class_shares_by_value(rank):
    X, y = mixed_frame()
    colour, c = rank(X, y, "--detail", "colour", "--detail", "c", "--json")["details"]
    assert colour["overall"] == [0.5, 0.5]
    expected = pd.crosstab(X.colour, y, normalize="index")
    assert {value["value"]: value["shares"] for value in colour["values"]} == expected.T.to_dict("list")
    assert c["values"][-1] == {"value": None, "rows": 12, "shares": [1, 0]}
    assert "All rows" in rank(X, X.e * 1.5, "--detail", "e")


def test_an_earlier_step_may_drop_columns(rank):
    result = rank(*base_frame(), "-m", "anova(k=2) > auc", "--json")
    assert set(names(result)[:2]) == {"c", "e"}
    assert result["features"][2]["results"]["anova(k=2) > auc"]["score"] is None
    assert rank(*base_frame(), "-m", "anova(k=2) > auc").count("drop") == 4


def test_noise_is_called_noise(rank):
    X, y = base_frame()
    assert "No feature is significant" in rank(X.drop(columns=["c", "e"]), y)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-m", "anva"], "Did you mean 'anova'"),
        (["-m", "knn"], "does not rank or select"),
        (["-m", "pca > anova"], "makes new columns"),
        (["-m", "relieff", "--target", "a"], "looks continuous"),
        (["--detail", "nothing"], "Unknown column"),
        (["--top=-1"], "--top must be"),
    ],
)
def test_bad_input_gets_one_message(rank, arguments, message):
    assert message in rank(*base_frame(), *arguments, status=2)
