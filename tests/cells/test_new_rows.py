"""What new cells become, given how training's were written."""

import datetime
import decimal
import json
import warnings
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import featwise as fw
from featwise.cells.years import guess_last_year
from featwise.files import text
from featwise.files.column_order import Origin
from featwise.files.options import Dialect, Options
from featwise.files.read import read_dataset
from featwise.files.reread import reread
from featwise.model.file import save
from featwise.operations.structure import Chain
from featwise.table import as_table
from featwise.table.frames import to_pandas
from tests.files.samples import as_text, put, read
from tests.fixtures.write import FOLDER
from tests.support import base_frame, base_table

pytestmark = pytest.mark.filterwarnings("ignore::featwise.errors.FeatwiseWarning")


@pytest.fixture
def learn(tmp_path):
    """Return a saved and loaded model that passes on the column x of a file with these cells."""

    def learn(cells, separator=",", **options):
        content = as_text([["x", "y"], *([cell, "ab"[i % 2]] for i, cell in enumerate(cells))], delimiter=separator)
        table = read_dataset(put(tmp_path, content), Options(**options)).table
        save(fw.Model(table.schema, Chain(())).with_spans(table), tmp_path / "model")
        return fw.load(tmp_path / "model")

    return learn


@pytest.fixture
def both(tmp_path):
    """Return what a model makes of cells, which must be the same from a file and from a frame of text."""

    def both(model, cells, separator=","):
        path = put(tmp_path, as_text([["x", "z"], *([cell, "w"] for cell in cells)], delimiter=separator), "new")
        batches = reread(path, model.schema, model.used, Dialect(), Origin(), ())
        from_file = pd.concat([to_pandas(table)["x"].astype(object) for table, _ in batches]).tolist()
        pd.testing.assert_series_equal(pd.Series(model.transform({"x": cells})["x"].tolist()), pd.Series(from_file))
        return from_file

    return both


def notes_of(call):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        call()
    return " ".join(str(note.message) for note in caught)


def test_the_decimal_mark_holds_until_the_cells_show_another(learn, both):
    model = learn(["2.750", "1,5", "980"], ";")
    assert both(model, ["2.750", "1.200"], "\t") == [2750, 1200]
    assert both(model, ["2.750", "1.25"]) == [2.75, 1.25]


def test_a_given_decimal_mark_holds_against_the_cells_that_it_overruled(learn, both):
    assert both(learn(["2.750", "1.5"], "\t", decimal="comma"), ["2.750", "1.5"], "\t") == [2750, 1.5]


def test_an_unused_column_shows_that_a_file_has_another_decimal_mark(tmp_path):
    table = read_dataset(put(tmp_path, "x,z,y\n2750,0.5,a\n980,1.5,b\n"), Options()).table
    batches = reread(put(tmp_path, "x;z\n2.750;0,5\n"), table.schema, np.array([0]), Dialect(), Origin(), ())
    assert [part.values.tolist() for part, _ in batches] == [[[2750]]]


def test_a_mark_that_training_never_saw_is_still_in_doubt(learn, both):
    with pytest.raises(fw.InputError, match="--decimal"):
        both(learn([1.5, 2.5]), ["1,234"], ";")


def test_a_mark_that_first_comes_in_a_later_block_is_settled_there(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "PIECE_LENGTH", 100)
    X, _, _ = read(tmp_path, "x;y\n" + "5;a\n6;b\n" * 200 + "1,5;a\n1,250;b\n")
    assert X["x"].tolist()[-2:] == [1.5, 1.25]


def test_thousands_that_pandas_took_for_fractions_are_refused(learn):
    model = learn(["2.750", "980"], "\t", decimal="comma")
    assert model.transform({"x": [2750, 1234.5]})["x"].tolist() == [2750, 1234.5]
    with pytest.raises(fw.InputError, match=r"2\.750 meant 2750"):
        model.transform({"x": [2.75, 980]})


def test_the_date_order_holds_until_the_dates_show_another(learn, both):
    model = learn(["31/12/2023", "01/02/2023"])
    assert both(model, ["02/11/2023"]) == [pd.Timestamp("2023-11-02")]
    assert both(model, ["02/11/2023", "02/13/2023"])[0] == pd.Timestamp("2023-02-11")
    assert both(learn(["12/31/2023", "01/02/2023"]), ["02.11.2023"]) == [pd.Timestamp("2023-11-02")]


def test_a_date_order_that_shows_too_late_is_refused(learn, both, monkeypatch):
    model = learn(["31/12/2023", "01/02/2023"])
    monkeypatch.setattr(text, "PIECE_LENGTH", 100)
    with pytest.raises(fw.InputError, match=r"'02/11/2023'.*--date-order"):
        both(model, ["02/11/2023"] * 200 + ["02/13/2023"])


@pytest.mark.parametrize(
    ("first", "last"), [(-87, -38), (-102, -28), (-100, -85), (-60, 0), (-4, 8), (-10, -1), (1, 6), (-99, 0)]
)
def test_two_digit_years_stay_in_one_piece(first, last):
    now = datetime.date.today().year
    years = np.arange(now + first, now + last + 1)
    end = guess_last_year(set((years % 100).tolist()))
    found = end - (end - years) % 100
    # A short run from the present on may just as well be due dates.
    assert found.tolist() == (years + 100 * ((first, last) == (-100, -85))).tolist()


def test_the_century_is_given_or_remembered(learn, both):
    births = [f"01-Mar-{year}" for year in range(40, 90)]
    assert both(learn(births), ["02-Mar-41"]) == [pd.Timestamp("1941-03-02")]
    assert both(learn(births, last_year=2099), ["02-Mar-41"]) == [pd.Timestamp("2041-03-02")]
    assert both(learn(["1921-01-01", "1950-01-01"]), ["02-Mar-24"]) == [pd.Timestamp("1924-03-02")]


@pytest.mark.parametrize(
    ("pattern", "cell"),
    [
        ("HH:mm dd-MM-yyyy", "10:00 01-02-1954"),
        ("dd-MM-yy HH:mmZ", "01-02-54 10:00+0200"),
        ("Z HH d/M/yyyy", "-0500 10 1/2/1954"),
    ],
)
def test_an_arff_date_follows_its_pattern(tmp_path, pattern, cell):
    content = f"@relation r\n@attribute x date '{pattern}'\n@attribute y {{a,b}}\n@data\n'{cell}',a\n'{cell}',b\n"
    assert read(tmp_path, content)[0]["x"].tolist() == [pd.Timestamp("1954-02-01 10:00")] * 2


def test_percentages_are_fractions_with_or_without_their_sign(learn, both):
    signed, fractions, points = (
        learn([form(n) for n in range(2, 40)]) for form in ("{}%".format, "0.{:02}".format, str)
    )
    assert both(signed, ["7%", "150%"]) == both(fractions, ["7%", "150%"]) == [0.07, 1.5]
    assert both(signed, ["0.07"]) == both(signed, ["7"]) == [0.07]
    assert both(fractions, ["0.1%"]) == [0.001]
    assert both(points, ["7%", "29%"]) == [7, 29]
    assert "Reading 7% in x as 7" in notes_of(lambda: points.transform({"x": "7%"}))


def test_a_forgotten_percent_sign_changes_nothing(tmp_path):
    assert read(tmp_path, "x,y\n12%,a\n15,b\n7%,a\n")[0]["x"].tolist() == [0.12, 0.15, 0.07]


def test_limits_are_numbers_unless_they_name_ranges(tmp_path, learn, both):
    assert both(learn([0.5, 20, 99]), ["< 0.27", ">100", "≥5", "<=-1"]) == [0.27, 100, 5, -1]
    for cells, expected in (
        (["<0,27", "0,5", "1,250"], [0.27, 0.5, 1.25]),
        (["<10", "20", "40"] * 9, [10, 20, 40] * 9),
        (["1", "2", "3", ">3"] * 9, ["1", "2", "3", ">3"] * 9),
        (["<30", ">30"] * 9, ["<30", ">30"] * 9),
    ):
        assert read(tmp_path, "x;y\n" + "".join(f"{cell};a\n" for cell in cells))[0]["x"].tolist() == expected


def test_codes_for_missing_hold_for_every_kind_and_leave_the_input_alone(learn):
    X = pd.DataFrame({"x": [-999.0, 5.0]})
    assert learn([1, -999, 3], missing=["-999"]).transform(X)["x"].isna().tolist() == [True, False]
    assert learn(["05", "-999"], missing=["-999"]).transform(X)["x"].isna().tolist() == [True, False]
    assert X["x"].tolist() == [-999, 5]
    days = pd.DataFrame({"x": pd.to_datetime(["1900-01-01", "2020-01-01"])})
    assert learn(["2021-01-01"] * 2, missing=["1900-01-01"]).transform(days)["x"].isna().tolist() == [True, False]


def test_a_number_that_could_be_two_categories_is_refused(learn, both):
    model = learn(["007", "7", "12"])
    assert both(model, ["007", "7"]) == ["007", "7"]
    assert model.transform({"x": 12.0})["x"].tolist() == ["12"]
    with pytest.raises(fw.InputError, match="'007', '7'"):
        model.transform({"x": 7})


def test_the_category_none_survives_pandas(learn):
    assert learn(["None", "Mild"]).transform({"x": [np.nan, "mild"]})["x"].tolist() == ["None", "Mild"]
    assert "keep_default_na" in notes_of(lambda: learn(["None", "Mild", ""]).transform({"x": [np.nan]}))
    trained_on_gaps = fw.Model(as_table({"x": [None, "Mild"]}).schema, Chain(()))
    assert trained_on_gaps.transform({"x": ["None", "Mild"]})["x"].isna().tolist() == [True, False]


def test_only_a_new_category_that_occurs_gives_a_warning():
    X = pd.DataFrame({"region": ["north", "south"] * 5})
    model = fw.Logistic().fit(X, X["region"])
    assert not notes_of(lambda: model.predict(X.astype(pd.CategoricalDtype(["east", "north", "south"]))))
    assert "'east' in region" in notes_of(lambda: model.predict({"region": "east"}))


def test_a_frames_text_is_read_as_a_files():
    i = np.arange(60)
    frame = pd.DataFrame(
        {
            "charges": [" ", *(f"{n * 1.5:.2f}" for n in i[1:])],
            "german": [f"{n},5" for n in i],
            "day": [f"{1 + n % 28}/03/2020" for n in i],
            "grade": [str(n % 3) for n in i],
            "zip": [f"{n:03}" for n in i],
        }
    )
    table = to_pandas(as_table(frame))
    assert table.iloc[2].tolist() == [3, 2.5, pd.Timestamp("2020-03-03"), "2", "002"]
    assert np.isnan(table["charges"][0])
    assert as_table(frame.astype("category")).schema.nominal.all()
    assert as_table(frame, ["charges"]).schema.nominal.tolist() == [True, False, False, True, True]


def test_a_frames_doubtful_dates_stay_categories_with_a_warning():
    frame = pd.DataFrame({"month": ["01/02/2024", "01/03/2024"]})
    assert as_table(frame).schema.nominal.all()
    assert "to_datetime" in notes_of(lambda: as_table(frame))


def test_columns_mean_what_their_types_say():
    day = datetime.date(2020, 1, 2)
    arrow = pa.table(
        {
            "price": [decimal.Decimal("1.234"), None],
            "day": [day, None],
            "moment": pa.array([datetime.datetime(2020, 1, 2, 5), None], pa.timestamp("s", "+01:00")),
            "wait": [datetime.timedelta(minutes=1), None],
            "ward": pa.array([10, None]).dictionary_encode(),
            "member": [True, None],
        }
    )
    expected = [1.234, pd.Timestamp(day), pd.Timestamp("2020-01-02 06:00"), 60, "10", "True"]
    for X in (arrow, arrow.to_pandas(), arrow.to_pandas(types_mapper=pd.ArrowDtype)):
        frame = to_pandas(as_table(X))
        assert frame.iloc[0].tolist() == expected
        assert frame.iloc[1].isna().all()


@pytest.mark.parametrize("dtype", [int, "f4", object])
def test_masked_cells_are_missing(dtype):
    X = np.ma.masked_equal(np.array([[1, -999], [2, 3]], dtype), -999)
    np.testing.assert_array_equal(as_table(X).values, [[1, np.nan], [2, 3]])
    with pytest.raises(fw.InputError, match="missing in 1 of 2"):
        fw.Logistic().fit([[0], [1]], X[:, 1])


def test_lazy_frames_and_dicts_are_tables():
    X, y = base_frame()
    model = fw.Logistic().fit(pl.from_pandas(X).lazy(), y)
    expected = fw.Logistic().fit(X.to_dict("records"), y).predict_proba(X)
    np.testing.assert_allclose(model.predict_proba(X.to_dict("list")), expected, atol=1e-9)
    np.testing.assert_allclose(model.predict_proba(X.iloc[3].to_dict()), expected[[3]], atol=1e-9)
    assert fw.ANOVA(2).fit(X, y).transform(pl.from_pandas(X).lazy()).columns == ["c", "e"]
    with pytest.raises(fw.InputError, match="equal length"):
        model.predict({"a": [1], "b": [1, 2]})


@pytest.mark.parametrize(
    "labels", [range(6), range(2020, 2026), np.arange(400.0, 403, 0.5), pd.date_range("2024-01-01", periods=6)]
)
def test_columns_are_matched_by_labels_of_any_type(labels, tmp_path, command):
    values, y = base_table()
    X = pd.DataFrame(values, columns=labels)
    fitted = fw.Logistic().fit(X, y)
    save(fw.Model(fitted.schema_, Chain(()), fitted.export(), fitted.classes_), tmp_path / "model")
    expected, turned = fitted.predict(values), X.iloc[:, ::-1]
    for model in (fitted, fw.load(tmp_path / "model")):
        for new in (turned, turned.assign(more=1), pd.DataFrame(values)):
            np.testing.assert_array_equal(model.predict(new), expected)
    turned.to_csv(tmp_path / "new.csv", index=False)
    _, out, _ = command("predict", tmp_path / "model", tmp_path / "new.csv")
    assert [int(line[0]) for line in out.splitlines()[1:]] == expected.tolist()


def test_names_that_pandas_makes_up_are_those_of_the_file(tmp_path):
    path = put(tmp_path, ",a,a, b,y\n1,2,3,4,p\n5,6,7,8,q\n")
    model = fw.Model(read_dataset(path, Options()).table.schema, Chain(()))
    assert model.transform(pd.read_csv(path)).to_numpy().tolist() == [[1, 2, 3, 4], [5, 6, 7, 8]]


def test_text_without_spaces_is_learned_from():
    rng = np.random.default_rng(0)
    y = np.arange(200) % 2
    filler = list("山川田中日月火水木金土雨空花")
    X = pd.DataFrame({"note": ["".join(rng.permutation([*rng.choice(filler, 10), "好坏"[label]])) for label in y]})
    model = fw.build("terms > logistic").fit(X[:120], y[:120])
    assert (model.predict(X[120:]) == y[120:]).mean() > 0.95


def test_a_model_of_format_1_reads_percentages_and_codes_as_its_training_did(tmp_path):
    with zipfile.ZipFile(FOLDER / "model-v1" / "logistic.featwise") as old, zipfile.ZipFile(tmp_path / "m", "w") as new:
        contents = json.loads(old.read("model.json"))
        contents["about"]["file"] = {"columns": [], "target": None, "missing": ["-999"], "exact": False}
        for name in old.namelist():
            new.writestr(name, json.dumps(contents) if name == "model.json" else old.read(name))
    save(fw.load(tmp_path / "m"), tmp_path / "again")
    for path in (tmp_path / "m", tmp_path / "again"):
        row = fw.load(path).transform({"a": "7%", "b": -999, "c": 1, "colour": "red"}).iloc[0]
        assert (row["a"], np.isnan(row["b"])) == (7, True)


@pytest.mark.parametrize("damage", [{"span": [0, 1]}, {"date_pattern": "%Q"}, {"decimal": "dot"}, {"other": 1}])
def test_a_damaged_reading_is_refused(damage, learn, tmp_path):
    learn([1.5, 2.5])
    with zipfile.ZipFile(tmp_path / "model") as old, zipfile.ZipFile(tmp_path / "m", "w") as new:
        contents = json.loads(old.read("model.json"))
        contents["columns"]["reading"]["notations"][0].update(damage)
        new.writestr("model.json", json.dumps(contents))
    with pytest.raises(fw.InputError, match="damaged"):
        fw.load(tmp_path / "m")


def test_a_files_code_for_missing_is_a_value_in_a_column_that_was_added(tmp_path):
    X, _, _ = read(tmp_path, "x,y\n0,a\n5,b\n", missing=0)
    model = fw.Model(as_table(X.assign(flag=[0, 1])).schema, Chain(()))
    for cell in (0, "0"):
        np.testing.assert_array_equal(model.transform({"x": cell, "flag": cell}), [[np.nan, 0]])


def test_a_bare_number_past_any_share_has_lost_its_percent_sign(learn, both):
    assert both(learn([f"{n}%" for n in range(1, 100)]), ["3"]) == [0.03]


def test_the_advised_pipeline_reads_percentages_as_the_model_does():
    X = pd.DataFrame({"a": np.arange(1.5, 100)})
    advisor, new = fw.Advisor(classifier="lda(shrinkage=0.1)").fit(X, X["a"] > 50), pd.DataFrame({"a": ["80%"]})
    assert advisor.pipeline_.predict(new).tolist() == advisor.predict(new).tolist() == [True]


def test_round_thousands_that_pandas_misread_are_refused(learn):
    with pytest.raises(fw.InputError, match=r"3\.000 meant 3000"):
        learn(["2.750", "980"], "\t", decimal="comma").transform({"x": 3.0})


def test_times_that_a_loader_moved_to_utc_are_moved_back(learn, both):
    model, expected = learn(["2021-03-22T00:00:00+09:00", "2021-03-23T00:00:00+09:00"]), [pd.Timestamp("2021-03-22")]
    assert both(model, ["2021-03-21T15:00:00Z"]) == both(model, ["2021-03-22"]) == expected
    assert model.transform({"x": pd.to_datetime(["2021-03-21 15:00"], utc=True)})["x"].tolist() == expected


def test_a_time_of_day_is_one_category_however_it_is_spelled(learn, both):
    assert both(learn(["07:00", "1:30:00"]), ["07:00:00", "5400"]) == ["07:00", "1:30:00"]


def test_levels_that_differ_in_stray_spaces_are_one_in_a_frame_too():
    assert as_table({"x": [" north", "north", " south"]}).schema.categories == {0: (" south", "north")}


def test_a_list_in_one_row_is_a_cell():
    assert len(fw.Model(as_table({"x": [1.0]}).schema, Chain(())).transform({"x": 2, "tags": ["u", "v"]})) == 1


def test_only_training_or_labels_make_a_doubtful_first_row_a_header(tmp_path, command):
    training = put(tmp_path, "a,z,g,y\nmg,kg,,\n" + "1,2,x,p\n3,4,w,q\n" * 10)
    assert command("apply", training, "minmax", "--save", tmp_path / "model")[0] == 0
    for content, rows in (("id,a,z,g\nSmith,n.t.,,\n", 3), ("a,z,g,y\nBLQ,,new,\n", 3), ("a,z,g,id\nmg,kg,,\n", 2)):
        below = "Lee,1,2,x\n" if content.startswith("id") else "1,2,x,\n"
        assert len(command("transform", tmp_path / "model", put(tmp_path, content + below * 2))[1].split()) == 1 + rows


def test_apply_keeps_limits_decimal_commas_and_codes_across_files(tmp_path, command):
    assert "<0.27,a" in command("apply", put(tmp_path, "x,y\n<0.27,a\n1.5,b\n2.5,a\n"), "none")[1]
    german = put(tmp_path, "x;z\n2.750;0,5\n750;1,5\n", "german")
    command("apply", german, "minmax", "--no-target", "--stack", german, "--save", tmp_path / "model")
    assert command("transform", tmp_path / "model", put(tmp_path, "x;z\n2.750;1\n"))[1].split()[1] == "1,0.5"
    codes, numbers = put(tmp_path, "id,a\n007,1\n010,2\n", "codes"), put(tmp_path, "id,b\n10,4\n7,3\n", "numbers")
    assert command("apply", codes, "none", "--join", numbers, "--on", 1)[1].split()[1:] == ["007,1,3", "010,2,4"]
