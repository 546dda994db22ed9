"""Finding the names and the rows."""

import numpy as np
import pytest

from featwise.errors import InputError
from tests.files.forms import CLEAN, ROWS, TABLE
from tests.files.samples import NAMES, as_text, as_workbook, read

SPECTRA = [[*np.random.default_rng(i).random(9).round(3), "ab"[i % 2]] for i in range(20)]
WORDS = [["red", "big", "yes"], ["red", "small", "no"], ["blue", "big", "no"], ["blue", "small", "yes"]] * 4


@pytest.mark.parametrize(
    "rows", [ROWS, SPECTRA, WORDS, [[1, 2, 3], [4, 5, 6]], [[0.5, 0.7, "rare"], *([0.2, 0.1, "a"],) * 9]]
)
def test_a_file_without_a_header_loses_no_row(rows, tmp_path):
    X, y, notes = read(tmp_path, as_text(rows))
    assert (len(X), y.name) == (len(rows), f"column_{len(rows[0])}")
    assert "no header" in notes


@pytest.mark.parametrize(
    ("names", "rows"),
    [
        ([*range(400, 418, 2), "kind"], SPECTRA),
        ([*range(9), "target"], [[*row[:9], i % 2] for i, row in enumerate(SPECTRA)]),
        (list(range(10)), [[*row[:9], i % 2] for i, row in enumerate(SPECTRA)]),
        ([1007, 121, 1255, "y"], [[5, 3, 8, 0], [1, 9, 2, 1], [4, 4, 4, 0]]),
        (["colour", "size", "liked"], WORDS),
        (["name", "kind"], [["Ann", "a"], ["Bob", "b"], ["Cy", "c"]]),
    ],
)
def test_unusual_headers_are_found(names, rows, tmp_path):
    X, y, _ = read(tmp_path, as_text([names, *rows]))
    assert ([*X.columns, y.name], len(X)) == (list(map(str, names)), len(rows))


def test_flags_override_the_guesses(tmp_path):
    assert len(read(tmp_path, CLEAN, header=False)[0]) == 61
    assert read(tmp_path, as_text(SPECTRA), header=True)[1].name == "a"
    assert list(read(tmp_path, "p,q,r\na,b,c\n1,2,x\n3,4,y\n", skip=1)[0]) == ["a", "b"]
    assert len(read(tmp_path, "a,b,c\nx,1,0\ny,2,1\nTotal,3,1\n", all_rows=True)[0]) == 3
    assert list(read(tmp_path, "a:b:c\n1:2:x\n", separator=":")[0]) == ["a", "b"]
    assert read(tmp_path, 'a\tb\n"5 inch\tx\n6"\ty\n', quote="none")[0]["a"].tolist() == ['"5 inch', '6"']
    assert read(tmp_path, "город,b\nx,y\n".encode("cp1251"), encoding="cp1251")[0].columns[0] == "город"


def test_rows_that_only_resemble_totals_or_units_stay(tmp_path):
    assert len(read(tmp_path, "grade,x,y\nGood,1,0\nPoor,2,1\nAverage,3,1\n")[0]) == 3
    assert len(read(tmp_path, "kind,x,y\nTotal,1,0\nPart,2,1\nTotal,3,1\n")[0]) == 3
    assert len(read(tmp_path, "x,z,y\n?,?,rare\n" + "1,2,a\n3,4,b\n" * 5)[0]) == 11


def test_repeated_and_empty_names_are_made_distinct(tmp_path):
    X, _, notes = read(tmp_path, ",a,a,a_2,y\n1,2,3,4,x\n5,6,7,8,z\n")
    assert list(X) == ["column_1", "a", "a_3", "a_2"]
    assert "column_1, a_3" in notes


def test_row_names_as_r_writes_them(tmp_path):
    X, y, _ = read(tmp_path, '"a" "b" "y"\n"r1" 1 2 "x"\n"r2" 3 4 "z"\n')
    assert (X["a"].tolist(), y.tolist()) == ([1, 3], ["x", "z"])


def test_rows_that_leave_out_their_empty_ends(tmp_path):
    X, _, notes = read(tmp_path, "y\ta\tb\nx\t1\t2\nz\t3\nx\t5\nz\t7\t8\n", target="y")
    np.testing.assert_array_equal(X, [[1, 2], [3, np.nan], [5, np.nan], [7, 8]])
    assert "fewer cells" in notes


def test_columns_by_name_position_range_and_pattern(tmp_path):
    X, y, _ = read(tmp_path, CLEAN, target=7, ignore=["1-2", "i*", "ZIP,rate", "m*"])
    assert (list(X), y.name) == (["city", "visits", "churn"], "member")
    with pytest.raises(InputError, match="Did you mean 'churn'"):
        read(tmp_path, CLEAN, target="chrun")
    with pytest.raises(InputError, match="from 1 to 9"):
        read(tmp_path, CLEAN, target=0)
    with pytest.raises(InputError, match="Unknown column 'x\\*'"):
        read(tmp_path, CLEAN, ignore="x*")


def test_sheets(tmp_path):
    book = as_workbook(small=[["p", "q"], [1, "a"]], large=TABLE)
    assert read(tmp_path, book)[1].name == NAMES[-1]
    for options in ({"sheet": "small"}, {"sheet": 1}, {"target": "q"}):
        assert read(tmp_path, book, **options)[1].name == "q"
    with pytest.raises(InputError, match="Did you mean 'large'"):
        read(tmp_path, book, sheet="larg")


def test_a_stored_number_is_not_read_as_thousands(tmp_path):
    X, _, _ = read(tmp_path, as_workbook(data=[["a", "b", "y"], [1.234, "1,5", "x"], [5.678, "2,5", "z"]]))
    assert X.to_numpy().tolist() == [[1.234, 1.5], [5.678, 2.5]]
