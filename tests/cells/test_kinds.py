"""What cells and columns are taken to be."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from featwise.cells.numbers import number, parse_numbers
from featwise.errors import InputError
from featwise.files import text
from tests.files.samples import as_text, read


def column(tmp_path, cells, delimiter=",", **options):
    rows = [["x", "y"], *([cell, "ab"[i % 2]] for i, cell in enumerate(cells))]
    X, _, notes = read(tmp_path, as_text(rows, delimiter=delimiter), **options)
    return X["x"], notes


def labels(tmp_path, cells, **options):
    _, y, notes = read(tmp_path, as_text([["x", "y"], *enumerate(cells)]), **options)
    return y, notes


NUMBERS = {"+1": 1, "1e-3": 0.001, "−2.5": -2.5, "(12.50)": -12.5, "-$1,200.50": -1200.5, "1'234.5": 1234.5}
NUMBERS |= {"12,34,567": 1234567, "１２": 12, "1,5": 1.5, "1.234.567": 1234567, "5.": 5, ".5": 0.5, "3 EUR": 3}
WORDS = ["1-2", "1 2", "12:30", "1.2.3", "A1", "1_000", "0x1F", "$", "1,23,4", "1,234 5", "--1", "1e", ","]


def test_numbers_as_people_write_them():
    assert {cell: number(cell) for cell in NUMBERS} == NUMBERS
    assert [number(cell) for cell in WORDS] == [None] * len(WORDS)


@pytest.mark.parametrize("comma", [False, True])
def test_many_cells_read_as_each_does_alone(comma):
    cells = [*NUMBERS, *WORDS, "1.234", "1,234", "7", " 7 ", "inf", "NA", ""]
    expected = np.array([number(cell, comma) for cell in cells], float)
    np.testing.assert_array_equal(parse_numbers(pa.array(cells), comma)[0], expected)
    np.testing.assert_array_equal([parse_numbers(pa.array([cell]), comma)[0][0] for cell in cells], expected)


@pytest.mark.parametrize("gap", ["", " ", "?", "NA", "n/a", "NaN", "null", "None", "-", ".", "#DIV/0!", "#N/A"])
def test_spellings_of_a_missing_number(gap, tmp_path):
    x, notes = column(tmp_path, [1.5, 2, gap, 4])
    np.testing.assert_array_equal(x, [1.5, 2, np.nan, 4])
    assert not notes


def test_own_spellings_of_missing(tmp_path):
    np.testing.assert_array_equal(
        column(tmp_path, [1, "-999.0", "void"], missing=[-999, "void"])[0], [1, np.nan, np.nan]
    )


def test_infinity_is_missing_with_a_note(tmp_path):
    x, notes = column(tmp_path, [1, "inf", 3])
    assert x.isna().tolist() == [False, True, False]
    assert "Infinite" in notes


def test_na_survives_among_categories_and_labels(tmp_path):
    assert column(tmp_path, ["NA", "DE", "NA", "FR"])[0].tolist() == ["NA", "DE", "NA", "FR"]
    assert labels(tmp_path, ["None", "Mild", "NA"] * 2)[0].tolist() == ["None", "Mild", "NA"] * 2
    assert labels(tmp_path, ["None", "Mild", "NA"] * 2, missing="NA")[0].tolist() == ["None", "Mild"] * 2


def test_none_is_a_class_beside_numbered_ones(tmp_path):
    assert labels(tmp_path, ["1", "2", "None"] * 2)[0].tolist() == ["1", "2", "None"] * 2


def test_rows_without_a_label_are_counted(tmp_path):
    y, notes = labels(tmp_path, [1, 0, "", "?", "NA", 1])
    assert y.tolist() == [1, 0, 1]
    assert "3 of 6 rows" in notes


@pytest.mark.parametrize(
    "classes", [["+1", "-1"], ["1.0", "2.0"], ["01", "1"], ["0.50", "1.50"], ["+", "-"], ["TRUE", "FALSE"]]
)
def test_labels_keep_their_spelling(classes, tmp_path):
    assert labels(tmp_path, classes * 3)[0].tolist() == classes * 3


def test_one_number_is_one_class_and_measurements_are_numbers(tmp_path):
    assert labels(tmp_path, ["1", "1.0", "1", "0"])[0].tolist() == ["1", "1", "1", "0"]
    assert labels(tmp_path, [f"{i / 4:.2f}" for i in range(30)])[0].dtype == float
    assert labels(tmp_path, range(30), categorical="y")[0].dtype == "category"


def test_case_is_folded_for_answers_and_rare_slips_only(tmp_path):
    y, notes = labels(tmp_path, ["Yes", "yes", "YES ", "Yes", "No"])
    assert y.tolist() == ["Yes"] * 4 + ["No"]
    assert "'yes' into 'Yes'" in notes
    assert set(labels(tmp_path, ["Yes", "yes", "No"], exact=True)[0]) == {"Yes", "yes", "No"}
    assert set(column(tmp_path, ["red"] * 20 + ["Red", "blue"])[0]) == {"red", "blue"}
    assert set(column(tmp_path, ["red", "Red", "blue"] * 10)[0]) == {"red", "Red", "blue"}


@pytest.mark.parametrize("counts", [(10, 10, 10), (97, 2, 1)])
def test_genotypes_stay_three(counts, tmp_path):
    cells = [*np.repeat(["AA", "Aa", "aa"], counts), "unknown"]
    assert column(tmp_path, cells)[0].tolist() == cells
    assert labels(tmp_path, cells)[0].tolist() == cells


def test_codes_are_categories(tmp_path):
    assert column(tmp_path, ["007", "7", "12"])[0].tolist() == ["007", "7", "12"]
    assert column(tmp_path, ["007", "7", "12"], numeric="x")[0].tolist() == [7, 7, 12]
    assert column(tmp_path, [2**60, 2**60 + 1])[0].nunique() == 2


def test_a_stray_word_among_numbers_is_named(tmp_path):
    x, notes = column(tmp_path, [*np.arange(40) / 3, "about 5"])
    assert x.isna().tolist() == [False] * 40 + [True]
    assert "'about 5'" in notes
    assert column(tmp_path, [1, 2, 3] * 10 + ["4+"])[0].iloc[-1] == "4+"


def test_a_column_that_turns_to_text_late_keeps_its_early_cells(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "PIECE_LENGTH", 100)
    cells = ["1.50"] * 200 + ["high"] * 100
    assert column(tmp_path, cells)[0].tolist() == cells


def test_doubtful_marks(tmp_path):
    with pytest.raises(InputError, match=r"'1,234' in column 'x' could be 1234 or 1\.234.*--decimal"):
        column(tmp_path, ["1,234", "5,678"], ";")
    assert column(tmp_path, ["1,234", "5,678"], ";", decimal="comma")[0].tolist() == [1.234, 5.678]
    assert column(tmp_path, ["1.234", "5,5"], ";")[0].tolist() == [1234, 5.5]
    for delimiter, cell, value in ((",", "1,234", 1234), (";", "1.234", 1.234)):
        x, notes = column(tmp_path, [cell, "5"], delimiter)
        assert x.tolist() == [value, 5]
        assert "--decimal" in notes


def test_doubtful_dates(tmp_path):
    with pytest.raises(InputError, match=r"'01/02/2024' in column 'x'.*--date-order"):
        column(tmp_path, ["01/02/2024", "03/04/2024"])
    assert column(tmp_path, ["01/02/2024", "03/04/2024"], date_order="mdy")[0][0] == pd.Timestamp("2024-01-02")


@pytest.mark.parametrize(
    "cell", ["2024-01-31T13:05:09+02:00", "2024/1/31 13:05:09", "1/31/2024 1:05:09 PM", "31-Jan-24 13:05:09"]
)
def test_times_go_by_their_own_clock(cell, tmp_path):
    assert column(tmp_path, [cell, cell])[0][0] == pd.Timestamp("2024-01-31 13:05:09")


def test_kinds_can_be_given(tmp_path):
    assert column(tmp_path, [20240131, 45322], date="x")[0].tolist() == [pd.Timestamp("2024-01-31")] * 2
    assert column(tmp_path, [1, 2], categorical="1")[0].tolist() == ["1", "2"]
    assert column(tmp_path, ["a b", "c"], text="x")[0].dtype == "str"
    with pytest.raises(InputError, match="two kinds"):
        column(tmp_path, [1, 2], text="x", numeric="x")


def test_free_text_is_text(tmp_path):
    assert column(tmp_path, [f"this is remark number {i}" for i in range(30)])[0].dtype == "str"


@pytest.mark.parametrize("pattern", ["{}-{}-{}", "{2}.{1}.{0}", "{2}/{1}/{0}", "{}{}{}"])
def test_dates_of_any_century_are_read(pattern, tmp_path):
    days = ["9999-12-31", "1500-01-20", "2024-02-29"]
    x, _ = column(tmp_path, [pattern.format(*day.split("-")) for day in days], date="x")
    assert [day.isoformat() for day in x.dt.date] == days
