"""However a table is saved, it reads as the clean file does."""

import io
import sys

import pandas as pd
import pytest

from featwise.files import text
from featwise.files.read import read_table
from tests.files.forms import CLEAN, FORMS, ROWS
from tests.files.samples import NAMES, read


def test_the_clean_file_has_its_own_values_and_kinds(tmp_path):
    X, y, _ = read(tmp_path, CLEAN)
    assert X.assign(joined=X["joined"].dt.date, churn=y).to_numpy().tolist() == ROWS
    assert [*X.columns, y.name] == NAMES
    assert list(X.select_dtypes("category")) == ["id", "city", "member", "zip"]


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_table(form, tmp_path):
    content, word = FORMS[form]
    X, y, notes = read(tmp_path, content)
    expected = read(tmp_path, CLEAN)
    pd.testing.assert_frame_equal(X, expected[0])
    pd.testing.assert_series_equal(y, expected[1])
    assert word in notes


@pytest.mark.parametrize("form", ["all quoted", "total and footnote", "thousands points", "utf-16", "day first"])
@pytest.mark.parametrize("length", [100, 1500, 3000])
def test_the_size_of_the_pieces_makes_no_difference(form, length, tmp_path, monkeypatch):
    expected = read(tmp_path, CLEAN)[0]
    monkeypatch.setattr(text, "PIECE_LENGTH", length)
    pd.testing.assert_frame_equal(read(tmp_path, FORMS[form][0])[0], expected)


@pytest.mark.filterwarnings("ignore::featwise.errors.FeatwiseWarning")
@pytest.mark.parametrize("form", ["crlf", "gzip", "workbook", "parquet"])
def test_standard_input(form, tmp_path, monkeypatch):
    content = FORMS[form][0]
    data = content.encode() if isinstance(content, str) else content
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    pd.testing.assert_frame_equal(read_table("-")[0], read(tmp_path, CLEAN)[0])
