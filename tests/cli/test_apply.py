"""``featwise apply``, as a user runs it."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from featwise.cli import main
from featwise.recipes.catalog import CATALOG
from tests.support import base_frame, mixed_frame

MESSY = """\
code,price,size,city,label
007,1.50,10,Brno,+1
008,2.00,,Oslo,-1
009,NA,30,Brno,
010,3e0,20,Oslo,+1
011,4,20,Oslo,-1
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = mixed_frame()
    X.assign(label=y).to_csv("in.csv", index=False)
    Path("messy.csv").write_text(MESSY)


@pytest.fixture
def run(capsys):
    def run_apply(file, recipe, *flags, code=0):
        assert main(["apply", file, recipe, *flags, *([] if "-o" in flags else ["-o", "out.csv"])]) == code
        return capsys.readouterr()

    return run_apply


def written(name="out.csv"):
    return pd.read_csv(name, dtype=str, keep_default_na=False)


@pytest.mark.parametrize("key", [key for key, entry in CATALOG.items() if entry.role != "classify"])
def test_every_method_runs(key, run):
    entry = CATALOG[key]
    result = json.loads(run("in.csv", entry.example or key, "--target", "label", "--json").out)
    table = written()
    assert (table.columns.tolist(), len(table)) == (result["output"]["columns"], result["output"]["rows"])
    assert table.columns[-1] == "label"
    assert Path("out.csv.featwise").exists() == result["read_labels"]
    if not entry.method.changes_rows:
        assert table["label"].equals(written("in.csv")["label"])


def test_untouched_columns_and_the_target_stay_as_written(run):
    result = run("messy.csv", "impute(columns=size)")
    assert Path("out.csv").read_text() == MESSY.replace("2.00,,", "2.00,20,")
    assert "impute(columns=size): changed 1 cell (size: 1)" in result.out
    assert "The target is the last column, label" in result.err
    assert Path("messy.csv").read_text() == MESSY


def test_dropped_rows_take_their_labels_with_them(run):
    result = run("messy.csv", "drop_missing(columns=size) > drop_missing", "--carry", "code")
    assert Path("out.csv").read_text().splitlines() == [MESSY.splitlines()[i] for i in (0, 1, 4, 5)]
    assert result.out.count("dropped 1 row") == 2


def test_a_file_without_a_target(run):
    Path("prices.csv").write_text("price\n4\n8\n15\n21\n21\n24\n25\n28\n34\n")
    run("prices.csv", "smooth(bins=3)")
    assert written()["price"].tolist() == ["9"] * 3 + ["22"] * 3 + ["29"] * 3
    base_frame()[0].to_csv("plain.csv", index=False)
    assert "No column is taken for the target" in run("plain.csv", "zscore").err
    np.testing.assert_allclose(pd.read_csv("out.csv").std(ddof=0), np.ones(6))


def test_labels_stay_out_of_an_extraction_unless_disowned(run):
    X, y = base_frame()
    X.assign(y=y).to_csv("coded.csv", index=False)
    run("coded.csv", "pca(k=2)")
    assert (written().shape, written()["y"].tolist()) == ((120, 3), list(map(str, y)))
    run("coded.csv", "pca(k=2)", "--no-target")
    assert written().shape == (120, 2)
    run("coded.csv", "zscore(columns=y)")
    assert set(written()["y"]) == {"-1", "1"}


def test_a_selection_is_saved_for_transform_and_points_to_compare(run):
    result = run("in.csv", "impute > anova(k=2)")
    assert written().columns.tolist() == ["c", "e", "label"]
    assert "featwise compare in.csv 'impute > anova(k=2) > logistic'" in result.err
    assert main(["transform", "out.csv.featwise", "in.csv", "-o", "again.csv"]) == 0
    np.testing.assert_allclose(pd.read_csv("again.csv"), pd.read_csv("out.csv")[["c", "e"]])


def test_class_means_need_their_flag_and_unlabelled_rows_are_kept(run):
    Path("gaps.csv").write_text("k,n,y\n0,1,a\n0,,\n0,,a\n0,9,b\n0,,b\n")
    assert "--fill-class-means" in run("gaps.csv", "impute_class").err
    assert written()["n"].tolist() == list("15595")
    run("gaps.csv", "impute_class", "--fill-class-means")
    assert written()[["n", "y"]].to_dict("list") == {"n": list("15199"), "y": ["a", "", "a", "b", "b"]}


def test_identifiers_bypass_the_recipe(run):
    X, y = base_frame()
    pd.concat([pd.DataFrame({"y": y, "id": range(120)}), X], axis=1).to_csv("ids.csv", index=False)
    assert "identifiers: id" in run("ids.csv", "zscore > anova(k=1)", "--target", "1").err
    assert written()[["y", "id"]].equals(written("ids.csv").iloc[:, :2])
    assert written().columns[:2].tolist() == ["y", "id"]
    run("ids.csv", "minmax", "--use", "id")
    assert written()["id"].iloc[-1] == "1"


def test_codes_writes_clean_labels_whoever_cleaned_them(run):
    Path("codes.csv").write_text("city,sex,n\nBrno,M,1.0\nBrno ,male,unknown\nBrno,male,3\nOslo,F,4\n")
    result = run("codes.csv", "codes(synonyms={M: male})")
    assert Path("out.csv").read_text() == "city,sex,n\nBrno,male,1.0\nBrno,male,\nBrno,male,3\nOslo,F,4\n"
    assert "'M' → 'male'" in result.out
    assert "Reading tidied 2 cells (city: 1, n: 1)" in result.out
    run("codes.csv", "codes", "-o", "out.parquet")
    assert pd.read_parquet("out.parquet")["city"].tolist() == ["Brno"] * 3 + ["Oslo"]


def test_merged_rows(run):
    run("messy.csv", "centres(k=1)", "--ignore", "code,price,city")
    assert Path("out.csv").read_text() == "size,weight,label\n15,2,+1\n20,2,-1\n30,1,\n"
    Path("sales.csv").write_text("day,units\n2024-01-05,1\n2024-01-20,1\n2024-02-01,2\n2024-02-02,2\n")
    assert "merged 4 rows into 2" in run("sales.csv", "aggregate(period=month, how=sum)").out
    assert Path("out.csv").read_text() == "day,units\n2024-01-01,2\n2024-02-01,4\n"


def test_a_new_column_never_takes_the_targets_name(run):
    run("messy.csv", "formula(add={label: 'size * 2'})", "--target", "label")
    assert written()["label"].equals(written("messy.csv")["label"])
    assert written()["label_2"][0] == "20"


def test_decimal_commas_keep_their_value(run):
    Path("eu.csv").write_text("a;b;c\n1,5;1,250;2\n2,25;3,500;\n")
    run("eu.csv", "impute")
    assert pd.read_csv("out.csv").to_numpy().tolist() == [[1.5, 1.25, 2], [2.25, 3.5, 2]]


def test_parquet_gets_numbers_and_standard_output_only_the_table(run):
    run("messy.csv", "zscore(columns=price)", "-o", "out.parquet")
    table = pd.read_parquet("out.parquet")
    assert (table["size"][0], table["code"][0]) == (10, "007")
    assert run("messy.csv", "none", "-o", "-").out == MESSY


def test_parquet_keeps_its_types(run):
    source = pd.DataFrame({"big": [2**60 + 1, 7], "flag": [True, False], "at": pd.to_datetime(["2024-01-01"] * 2)})
    source.assign(n=[1.0, 3.0]).to_parquet("in.parquet")
    run("in.parquet", "zscore(columns=n)", "-o", "out.parquet")
    assert pd.read_parquet("out.parquet").to_dict("list") == source.assign(n=[-1, 1]).to_dict("list")
    run("in.parquet", "zscore(columns=n)")
    assert Path("out.csv").read_text().splitlines()[1] == f"{2**60 + 1},True,2024-01-01,-1"


def test_a_sparse_file(run):
    Path("in.svm").write_text("1 1:5 3:1\n1 1:6 2:1\n0 1:1 3:2\n0 2:1\n")
    run("in.svm", "anova(k=1)")
    assert pd.read_csv("out.csv")[["feature_1"]].to_numpy().ravel().tolist() == [5, 6, 1, 0]


def test_joining_and_stacking(run):
    Path("more.csv").write_text("Label,town,Code,price,size\n-1,Rome,012,5.10,1\n")
    Path("cities.csv").write_text("name,people\nOslo,0.70\nBrno,0.40\n")
    flags = "--stack", "more.csv", "--join", "cities.csv", "--on", "city", "--rename", "town=city"
    result = run("messy.csv", "impute(columns=people)", *flags, "--rename", "name=city")
    lines = Path("out.csv").read_text().splitlines()
    assert lines[:2] == ["code,price,size,city,people,label", "007,1.50,10,Brno,0.4,+1"]
    assert lines[3] == "009,NA,30,Brno,0.4,"
    assert lines[-1].startswith("012,5.10,1,Rome,0.5")
    assert "1 of 6 rows have no match" in result.err


def test_a_joined_file_fills_gaps_however_they_are_spelled(run):
    Path("prices.csv").write_text("code,price\n007,9\n009,2.50\n")
    assert "disagrees about price in 1 rows" in run("messy.csv", "none", "--join", "prices.csv", "--on", "code").err
    assert Path("out.csv").read_text() == MESSY.replace("NA", "2.50")


def test_the_target_may_come_from_a_joined_file(run):
    table = written("in.csv").assign(id=[f"s{i}" for i in range(120)])
    table.drop(columns="label").to_csv("x.csv", index=False)
    table[["id", "label"]][::-1].to_csv("y.csv", index=False)
    run("x.csv", "anova(k=2)", "--join", "y.csv", "--on", "id")
    assert written().equals(table[["c", "e", "id", "label"]])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["impute", "-o", "in.csv"], "overwrite the input"),
        (["impute", "-o", "link.csv"], "overwrite the input"),
        (["impute", "--save", "./in.csv"], "overwrite the input"),
        (["impute", "--stack", "messy.csv", "-o", "messy.csv"], "overwrite the input"),
        (["impute", "--save", "out.csv"], "both be"),
        (["impute", "-o", "out.xlsx"], "Cannot write"),
        (["impute", "-o", "-", "--json"], "Give -o"),
        (["anova", "-o", "-"], "--save MODEL"),
        (["anova", "--no-target"], "anova"),
        (["anova > knn"], "no classifier"),
        (["imput"], "Did you mean 'impute'"),
        (["zscore(columns=nope)"], "Unknown column"),
        (["impute", "--fill-class-means"], "impute_class"),
        (["outliers_lof(k=0)", "--save", "m.featwise"], "cannot be saved"),
        (["outliers_lof(k=0) > anova"], "cannot be saved"),
        (["none", "--join", "messy.csv"], "--on"),
        (["none", "--rename", "a"], "OLD=NEW"),
        (["impute", "--carry", "*"], "No column is left"),
    ],
)
def test_a_refusal_leaves_every_file_as_it_was(arguments, message, run):
    Path("link.csv").symlink_to("in.csv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert message in run("in.csv", *arguments, code=2).err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_setting_that_spells_the_targets_name_does_not_expose_it(run):
    X, y = base_frame()
    X.assign(missing=y).to_csv("named.csv", index=False)
    run("named.csv", "outliers(action=missing) > zscore")
    assert written()["missing"].tolist() == list(map(str, y))
    X.set_axis(range(6), axis=1).assign(**{"6": y}).to_csv("numbered.csv", index=False)
    run("numbered.csv", "pca(k=6)")
    assert written()["6"].tolist() == list(map(str, y))


@pytest.mark.parametrize("recipe", ["aggregate(by=city)", "codes(columns=label)"])
def test_it_says_when_the_recipe_sees_the_last_column(recipe, run):
    assert "No column is taken for the target" in run("messy.csv", recipe).err


def test_the_honest_score_leaves_out_what_apply_did(run):
    assert "--target label --ignore a --ignore b" in run("in.csv", "anova(k=2)", "--ignore", "a", "--carry", "b").err


def test_centres_never_average_numbered_classes(run):
    pd.DataFrame({"x": np.arange(72.0) / 2, "y": np.arange(72) // 6 + 65}).to_csv("letters.csv", index=False)
    run("letters.csv", "centres(k=1)", "--target", "y")
    expected = {"x": [1.25 + 3 * i for i in range(12)], "weight": [6] * 12, "y": list(range(65, 77))}
    assert pd.read_csv("out.csv").to_dict("list") == expected


def test_a_merged_row_keeps_its_only_label_and_averages_measurements(run):
    Path("visits.csv").write_text("who,y,kg\na,,1.5\na,,2.5\na,ill,5\nb,,7.5\nc,well,8.5\n")
    run("visits.csv", "aggregate(by=who)", "--target", "y")
    assert Path("out.csv").read_text() == "who,y,kg\na,ill,3\nb,,7.5\nc,well,8.5\n"
    run("visits.csv", "aggregate(by=who)", "--target", "kg")
    assert written()["kg"].tolist() == ["3", "7.5", "8.5"]


def test_long_whole_keys_are_never_confused(run):
    big = 2**60
    pd.DataFrame({"user": [big, big + 1, big + 1], "n": [1, 2, 3]}).to_parquet("visits.parquet")
    pd.DataFrame({"user": [big + 1], "age": [40]}).to_parquet("users.parquet")
    run("visits.parquet", "none", "--join", "users.parquet", "--on", "user")
    assert Path("out.csv").read_text() == f"user,n,age\n{big},1,\n{big + 1},2,40\n{big + 1},3,40\n"
    assert "--categorical" in run("visits.parquet", "aggregate(by=user, how=sum)", code=2).err
    run("visits.parquet", "aggregate(by=user, how=sum)", "--categorical", "user")
    assert Path("out.csv").read_text() == f"user,n\n{big},1\n{big + 1},5\n"


def test_stacked_files_keep_their_own_order_of_day_and_month(run):
    Path("eu.csv").write_text("day,n\n25/02/2024,1\n26/02/2024,2\n,3\n")
    Path("us.csv").write_text("Day,n\n02/27/2024,4\n03/01/2024,5\n")
    run("eu.csv", "none", "--stack", "us.csv")
    assert written()["day"].tolist() == ["2024-02-25", "2024-02-26", "", "2024-02-27", "2024-03-01"]
    run("eu.csv", "none", "--stack", "eu.csv")
    assert written()["day"].tolist() == ["25/02/2024", "26/02/2024", ""] * 2


def test_stacking_adds_no_apostrophes_to_parquet(run):
    Path("posts.csv").write_text("who,n\n@ann,1\n@bob,2\n")
    run("posts.csv", "none", "--stack", "posts.csv", "-o", "out.parquet")
    assert pd.read_parquet("out.parquet")["who"].tolist() == ["@ann", "@bob"] * 2


def test_stacked_cells_are_read_as_those_of_one_file(run):
    rows = {"change": ["-5%", "2%", None, "-1%"], "who": [" ann", "bob", None, "bob"], "ok": [True, False, None, True]}
    pd.DataFrame(rows).to_parquet("part.parquet")
    run("part.parquet", "impute(columns=change)", "--no-target", "--stack", "part.parquet")
    stacked = written()
    assert stacked["change"].astype(float).tolist() == pytest.approx([-0.05, 0.02, -0.04 / 3, -0.01] * 2)
    assert stacked["who"].tolist() == [" ann", "bob", "", "bob"] * 2
    assert stacked["ok"].tolist() == ["True", "False", "", "True"] * 2
