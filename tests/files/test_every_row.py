"""A file to predict gives one row for each of its rows."""

import numpy as np
import pytest

from featwise.files.options import Options
from featwise.files.read import read_dataset
from featwise.files.reread import reread
from tests.files.samples import as_workbook, put

pytestmark = pytest.mark.filterwarnings("ignore::featwise.errors.FeatwiseWarning")

BODY = "".join(f"{['Total', 'Part', 'No loss'][i % 3]},{i},{i}.5,{'ab'[i % 2]}\n" for i in range(30))
TRAINING = "loss,age,value,y\n" + BODY
SOME = "Part,1,2.5\nPart,2,3.5\nNo loss,3,4.5\n"


def values(folder, new, training=TRAINING, used=(0, 1, 2)):
    """Return the rows that a model of ``training`` is given."""
    data = read_dataset(put(folder, training, "training"), Options())
    tables = reread(put(folder, new), data.table.schema, np.array(used), Options(), data.origin, ())
    return np.concatenate([table.values for table, _ in tables])


@pytest.mark.parametrize(
    "row",
    [
        "Total,5,61",
        "TOTAL,5,",
        "Sum,5,61",
        "Max,,61",
        "No loss,,",
        "Note: none,,",
        "Other,,",
        "Other,low,high",
        "Part,low,high",
        "new,new,new",
        "-,-,-",
        ",,",
    ],
)
@pytest.mark.parametrize("place", ["{row}\n{rest}", "{rest}{row}\n", "{rest}{row}\n{rest}"], ids=range(3))
def test_a_doubtful_row_is_kept(row, place, tmp_path):
    rows = place.format(row=row, rest=SOME)
    assert len(values(tmp_path, "loss,age,value\n" + rows)) == rows.count("\n")


@pytest.mark.parametrize("extra", [",years,,\n", "d,c,c,d\n,,,class\n", "Response,,,Response\n"])
def test_the_training_file_gives_its_examples(extra, tmp_path):
    training = f"Claims in May\n\nloss,age,value,y\n{extra}{BODY}\nSum,435,450,\nSource: our books\n"
    assert values(tmp_path, training, training)[:, 1].tolist() == list(range(30))


def test_clear_header_rows_are_skipped_in_a_file_without_labels(tmp_path):
    training = "id," + TRAINING.replace("\n", "\n1,").removesuffix("1,")
    assert len(values(tmp_path, "id,loss,age,value\nc,d,c,c\n,meta,,\n" + "1,Part,1,2\n" * 9, training)) == 9


@pytest.mark.parametrize("empty", ["", '""'])
def test_empty_cells_in_a_file_of_one_column(empty, tmp_path):
    found = values(tmp_path, f"age\n{empty}\n4\n{empty}\n6\n{empty}\n", used=[1])
    np.testing.assert_array_equal(found[:, 0], [np.nan, 4, np.nan, 6, np.nan])


def test_an_empty_line_among_several_columns_is_no_row(tmp_path):
    assert len(values(tmp_path, f"loss,age,value\n\n{SOME}\n{SOME}\n")) == 6


def test_an_empty_row_of_a_sheet(tmp_path):
    book = as_workbook(data=[["loss", "age", "value"], ["Part", 1, 2], [], ["Total", 3, 4]])
    np.testing.assert_array_equal(values(tmp_path, book)[:, 1], [1, np.nan, 3])


@pytest.mark.parametrize("row", ["Other,low,2.5", "Part,low,high", ",,", ",,2.5"])
def test_the_first_row_of_a_file_without_names(row, tmp_path):
    assert len(values(tmp_path, f"{row}\n{SOME}", BODY)) == 4


def test_a_first_row_of_new_categories_in_a_file_without_names(tmp_path):
    training = "red,big,a\nblue,small,b\nred,small,a\n" * 5
    assert len(values(tmp_path, "green,huge\n" + "red,big\nblue,small\n" * 3, training, [0, 1])) == 7
