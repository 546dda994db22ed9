"""``--cost``, and the threshold from ``advise`` to ``predict``."""

import io
import json

import numpy as np
import pandas as pd
import pytest

import featwise as fw
from tests.fixtures.write import FOLDER, frame
from tests.report.advices import Page, blobs, only_members, parts_apart


def predicted(command, *arguments):
    code, out, err = command("predict", *arguments)
    assert code == 0, err
    return pd.read_csv(io.StringIO(out))


def test_a_blend_and_its_threshold_are_shown_saved_and_moved(command, tmp_path):
    X, y = parts_apart()
    X.assign(y=y).to_csv(file := tmp_path / "in.csv", index=False)
    with only_members():
        code, out, _ = command("advise", file, "--cost", "yes=3", "--out", tmp_path, "--jobs", 1)
    advice, model = json.loads((tmp_path / "advice.json").read_text()), tmp_path / "model.featwise"
    sentence = "Threshold: 'yes' is predicted once its probability passes 0.25"
    assert code == 0
    assert all(text in out for text in (sentence, "a blend of 2", "lower is better", advice["best_single"]))
    assert "blend(" not in out
    assert sentence in Page((tmp_path / "report.html").read_text("utf-8")).sections["answer"]
    assert advice["threshold"] == {"positive": "yes", "at": 0.25}
    assert fw.load(model).about["threshold"] == 0.25
    usual, moved = predicted(command, model, file), predicted(command, model, file, "--threshold", 0.8)
    for rows, at in ((usual, 0.25), (moved, 0.8)):
        assert ((rows["prediction"] == "yes") == (rows["probability_yes"] > at)).all()
    np.testing.assert_allclose(moved["probability_yes"], usual["probability_yes"], atol=1e-9)


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("key", ["logistic", "threshold", "vote"])
def test_the_threshold_of_a_stored_model_moves(version, key, command, tmp_path):
    frame()[0].to_csv(file := tmp_path / "in.csv", index=False)
    model = FOLDER / f"model-v{version}" / f"{key}.featwise"
    usual = predicted(command, model, file)
    at = np.unique(usual["probability_yes"].round(6))[:2].mean()
    moved = predicted(command, model, file, "--threshold", at, "--positive", "yes")
    assert ((moved["prediction"] == "yes") == (usual["probability_yes"] > at)).all()
    assert moved["prediction"].tolist() != usual["prediction"].tolist()
    np.testing.assert_allclose(moved["probability_yes"], usual["probability_yes"], atol=1e-9)


def test_with_several_classes_the_threshold_is_against_the_best_rival(command, tmp_path):
    X, y = blobs(3, rows_each=40, width=2)
    X.to_csv(file := tmp_path / "in.csv", index=False)
    fw.Advisor(classifier="lda", cv=3).fit(X, y).save(model := tmp_path / "m")
    code, _, err = command("predict", model, file, "--threshold", 0.1)
    assert (code, "--positive" in err) == (2, True)
    rows = predicted(command, model, file, "--threshold", 0.1, "--positive", "class 001")
    weighed = rows.iloc[:, 1:].to_numpy() * [1, 9, 1]
    assert rows["prediction"].tolist() == [f"class {c:03}" for c in weighed.argmax(axis=1)]
    assert (weighed.argmax(axis=1) != rows.iloc[:, 1:].to_numpy().argmax(axis=1)).any()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        *((["--threshold", at, "--positive", "yes"], "between 0 and 1") for at in (0, 1, 50, "nan")),
        (["--threshold", 0.5, "--positive", "yess"], "Did you mean 'yes'"),
        (["--positive", "yes"], "Give both"),
    ],
)
def test_a_bad_threshold_is_named(flags, message, command, table):
    code, out, err = command("predict", FOLDER / "model-v2" / "logistic.featwise", table, *flags)
    assert (code, out, message in err) == (2, "", True)


@pytest.mark.parametrize(
    ("costs", "message"),
    [
        *(([text], "takes LABEL=N") for text in ("5", "1=", "1=much")),
        *(([text], "must be a number") for text in ("1=0", "1=-2", "1=nan")),
        (["7=2"], "Unknown class '7'"),
        (["1=2", "1=3"], "twice"),
    ],
)
def test_a_bad_cost_is_named(costs, message, command, table):
    code, out, err = command("advise", table, *(word for cost in costs for word in ("--cost", cost)))
    assert (code, out, message in err) == (2, "", True)


def test_a_label_with_a_minus_sign_takes_a_cost(command, tmp_path):
    X, y = parts_apart()
    X.assign(y=np.where(y == "yes", -1, 1)).to_csv(file := tmp_path / "in.csv", index=False)
    out = command("advise", file, "--cost", "-1=3", "--classifier", "lda", "--json")[1]
    assert json.loads(out)["threshold"] == {"positive": "-1", "at": 0.25}


def test_compare_says_which_recipe_misses_the_floor(command, table):
    recipes = "threshold(lda, at=0.01)", "lda"
    lines = command("compare", table, *recipes, "--metric", "sensitivity", "--floor", 0.95)[1].splitlines()
    assert [(line.split()[0], "misses the floor" in line) for line in lines[2:4]] == [
        ("lda", False),
        ("threshold(lda,", True),
    ]
