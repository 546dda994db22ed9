"""What is written is read back."""

import csv
import os
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.datasets import dump_svmlight_file

from featwise.errors import InputError
from featwise.files import text
from featwise.files.options import Options
from featwise.files.read import read_dataset, read_table
from featwise.files.write import check_output, table_writer, write_table
from tests.files.samples import as_text, as_workbook, put, read

pytestmark = pytest.mark.filterwarnings("ignore::featwise.errors.FeatwiseWarning")
WORDS = st.text("abé中 ,;|\t\n\"'=%{}\\", max_size=6).map("w{}w".format)
NUMBERS = st.floats(-1e12, 1e12).map(lambda value: round(value, 4))
ROWS = st.lists(st.tuples(NUMBERS, WORDS, st.integers(-5, 5), st.sampled_from(["NA", "None", "b c"])), min_size=2)
NAMES = ["size", "word", "count", "label"]


def rows_of(X, y):
    return list(zip(*(X[name] for name in X), y, strict=True))


@given(
    ROWS,
    st.sampled_from(",;\t| "),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
    st.booleans(),
)
def test_delimited_text(tmp_path_factory, rows, delimiter, quoting, small_pieces):
    content = as_text([NAMES, *rows], delimiter=delimiter, quoting=quoting)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "PIECE_LENGTH", 30 if small_pieces else 1 << 20)
        assert rows_of(*read(tmp_path_factory.mktemp("text"), content, exact=True)[:2]) == rows


@given(ROWS)
def test_workbooks(tmp_path_factory, rows):
    assert rows_of(*read(tmp_path_factory.mktemp("book"), as_workbook(data=[NAMES, *rows]), exact=True)[:2]) == rows


@given(ROWS)
def test_arff(tmp_path_factory, rows):
    kinds = ["real", "string", "integer", "{NA, None, 'b c'}"]
    lines = ["@relation r", *map("@attribute {} {}".format, NAMES, kinds), "@data"]
    lines += [",".join(map(repr, row)) for row in rows]
    assert rows_of(*read(tmp_path_factory.mktemp("arff"), "\n".join(lines), exact=True)[:2]) == rows


@given(arrays(float, (6, 4), elements=st.sampled_from([0, 0, 1, -2.5, 1e-9])), st.booleans())
def test_svmlight(tmp_path_factory, X, zero_based):
    X[0] = 1
    path = tmp_path_factory.mktemp("svm") / "table"
    dump_svmlight_file(X, np.arange(6) % 2, str(path), zero_based=zero_based)
    data = read_dataset(path, Options())
    np.testing.assert_array_equal(data.table.dense(), X)
    assert data.y.tolist() == [0, 1] * 3


@given(ROWS, st.sampled_from(["csv", "tsv", "csv.gz", "parquet"]), st.sampled_from(["", "=", "@", "-"]))
def test_our_own_output(tmp_path_factory, rows, suffix, start):
    rows = [(size, start + word, count, label) for size, word, count, label in rows]
    path = tmp_path_factory.mktemp("out") / f"table.{suffix}"
    write_table(pd.DataFrame(rows, columns=NAMES), path)
    assert rows_of(*read_table(path, exact=True)) == rows


def test_text_never_becomes_a_formula_and_numbers_are_left_alone(capsys):
    cells = ["=1+1", "@SUM(A1)", "-2+3", " =x", "\t=x", "a;=1", "+1", "-1", "-1.5e3", "-", "+"]
    write_table(pd.DataFrame({"=name": pd.Categorical(cells), "x": -1.5}), None)
    rows = list(csv.reader(capsys.readouterr().out.split("\n")[:-1]))
    assert [row[0] for row in rows] == ["'=name", *("'" + cell for cell in cells[:5]), *cells[5:]]
    assert rows[1][1] == "-1.5"


def test_dates_gaps_and_sparse_columns_are_written_plainly(capsys):
    days = pd.to_datetime(["2024-01-31", None, "2024-01-31 10:00"], format="ISO8601")
    write_table(pd.DataFrame({"d": days, "s": pd.arrays.SparseArray([0, 1, 0]), "o": [1, "a", None]}), None)
    assert capsys.readouterr().out == "d,s,o\n2024-01-31,0,1\n,1,a\n2024-01-31 10:00:00,0,\n"


def test_a_failure_leaves_the_old_output_whole(tmp_path):
    path = put(tmp_path, "old", "out.csv")
    with pytest.raises(KeyError), table_writer(path) as write:
        write(pd.DataFrame({"a": [1]}))
        raise KeyError
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


@pytest.mark.skipif(sys.platform == "win32", reason="links need privileges")
def test_an_output_is_never_an_input(tmp_path):
    source = put(tmp_path, "a,b\n")
    (tmp_path / "soft").symlink_to(source)
    os.link(source, tmp_path / "hard")
    for name in ("table", "soft", "hard"):
        with pytest.raises(InputError, match="overwrite"):
            check_output(tmp_path / name, None, source)
    check_output(put(tmp_path, "", "other"), source)
