"""Bad files get one clear message."""

import gzip

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from featwise.errors import InputError
from featwise.files import limits
from featwise.files.read import read_table
from tests.files.forms import CLEAN, FORMS
from tests.files.samples import read
from tests.files.test_formats import DENSE, HEADER, SPARSE

BAD = {
    "empty": ("", "empty"),
    "blank": ("\n \n", "empty"),
    "separators only": (",,\n,,\n", "empty"),
    "header only": ("a,b,c\n", "no rows"),
    "one column": ("a\n1\n2\n", "no column of features"),
    "no labels": ("a,y\n1,\n2,\n", "empty in every row"),
    "cut in a row": (CLEAN[:-20], "Row 61 .* truncated"),
    "cut in the first cell": (CLEAN + "C06", "Row 62 .* truncated"),
    "cut in quotes": ('a,y\n1,"x"\n2,"z', "Row 3 has a quote"),
    "long row": (CLEAN.replace("C030,", "C030,x,"), "Row 32 has 10 cell"),
    "short row": (CLEAN.replace("C030,", ""), "Row 32 has 8 cell"),
    "cut gzip": (FORMS["gzip"][0][:-30], "truncated"),
    "cut workbook": (FORMS["workbook"][0][:-300], "truncated"),
    "cut parquet": (FORMS["parquet"][0][:-300], "truncated"),
    "cut arff header": (HEADER[:80], "runcated"),
    "cut arff row": (HEADER + "on,1", "Line 9 .* truncated"),
    "arff without rows": (HEADER, "no rows"),
    "undeclared value": (HEADER + "on,1,?,?,c", "Line 9 gives 'class' the value 'c'"),
    "arff index": (HEADER + "{7 1}", "Line 9 has an index"),
    "date part twice": ('@relation r\n@attribute d date "yyyy-yyyy"\n@attribute y {a}\n@data\n?,a\n', "a part twice"),
    "relational": ("@relation r\n@attribute bag relational\n@data\n", "relational"),
    "cut svmlight": ("1 1:2 3:4\n0 1:1 2:2\n0 2:1 3:", "Line 3 holds '3:'"),
    "index twice": ("1 1:2 1:4\n0 2:1\n", "twice"),
    "huge index": ("1 1:2 99999999999:4\n0 2:1\n", "limit is 10,000,000"),
    "huge cell": ("a,y\n" + "x" * 1_000_001 + ",b\n", "1,000,000 characters"),
    "huge quoted cell": ('a,y\n",' + "x" * 1_000_001 + '",b\n', "1,000,000 characters"),
    "binary": (bytes(range(256)) * 8, "not a table"),
    "json": ('[{"a": 1, "y": 2}]', "JSON"),
}


@pytest.mark.parametrize("case", BAD)
def test_bad_files(case, tmp_path):
    content, message = BAD[case]
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"encoding": "klingon"}, "Unknown encoding"),
        ({"encoding": "ascii"}, "not ascii text"),
        ({"separator": "::"}, "one character"),
        ({"sheet": "a"}, "not a workbook"),
        ({"decimal": "coma"}, "Did you mean 'comma'"),
        ({"skip": -1}, "--skip"),
        ({"ignore": "*"}, "Ignore fewer"),
        ({"date": "city"}, "should hold dates"),
        ({"format": "parquet"}, "Parquet"),
    ],
)
def test_bad_options(options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read(tmp_path, CLEAN, **options)


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(InputError, match="no file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="folder"):
        read_table(tmp_path)


@pytest.mark.parametrize(
    ("limit", "value", "content", "message"),
    [
        ("MAX_COLUMNS", 5, CLEAN, "9 columns"),
        ("ALWAYS_UNPACKED", 1000, gzip.compress(b"1,2\n" * 100_000), "unpacks"),
        ("memory", lambda: 2000, CLEAN, "of memory"),
        ("memory", lambda: 2000, FORMS["parquet"][0], "of memory"),
    ],
    ids=["columns", "unpacked", "memory", "parquet"],
)
def test_limits(limit, value, content, message, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_a_stray_cell_in_the_far_corner_of_a_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(InputError, match="stray cells"):
        read_table(tmp_path / "far.xlsx")


@pytest.mark.parametrize("whole", [CLEAN, HEADER + DENSE, HEADER + SPARSE, "1 1:2 3:4\n0 2:1\n" * 3], ids=range(4))
@given(st.data())
def test_a_damaged_file_is_read_or_refused_but_never_crashes(whole, tmp_path_factory, data):
    start, end = sorted(data.draw(st.tuples(*[st.integers(0, len(whole))] * 2)))
    content = whole[:start] + data.draw(st.text(",;\"'{}%?:\n\t 1a\0", max_size=6)) + whole[end:]
    try:
        X, y, _ = read(tmp_path_factory.mktemp("damaged"), content)
    except InputError:
        return
    assert len(X) == len(y) > 0
