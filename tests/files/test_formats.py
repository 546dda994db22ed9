"""ARFF, svmlight and Parquet."""

import datetime
import decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from featwise.files.options import Options
from featwise.files.read import read_dataset, read_table
from tests.files.samples import put, read
from tests.support import SHARED, needs_shared

pytestmark = pytest.mark.filterwarnings("ignore::featwise.errors.FeatwiseWarning")
WEKA = Path("/usr/share/doc/weka/examples")

HEADER = r"""% A comment
@RELATION 'a test'
@attribute 'the switch' {'on', 'off'}
@attribute size REAL % in metres
@attribute remark string
@attribute seen date "dd/MM/yyyy HH:mm"
@attribute class {b,a}
@data
"""
DENSE = r"""'on', 1.5, 'it\'s 5%, {or so}', "01/02/2024 10:30", a, {2.5}
% Between the rows
?,?,?,?,b
off,0,plain,'03/04/2024 00:00',b % after a row
"""
SPARSE = r"""{1 1.5, 2 'it\'s 5%, {or so}', 3 "01/02/2024 10:30", 4 a}, {2.5}
{0 ?, 1 ?, 2 ?, 3 ?}
{0 off, 2 plain, 3 '03/04/2024 00:00'}
"""


@pytest.mark.parametrize("rows", [DENSE, SPARSE])
def test_arff_with_every_kind_of_attribute(rows, tmp_path):
    X, y, notes = read(tmp_path, HEADER + rows)
    assert X.iloc[0].tolist() == ["on", 1.5, "it's 5%, {or so}", pd.Timestamp("2024-02-01 10:30")]
    assert X.iloc[1].isna().all()
    assert X.iloc[2].tolist() == ["off", 0, "plain", pd.Timestamp("2024-04-03")]
    assert X["the switch"].cat.categories.tolist() == ["on", "off"]
    assert (y.tolist(), X.attrs["weights"], notes) == (["a", "b", "b"], (2.5, 1, 1), "")


def test_sparse_arff_of_numbers_and_indicators_stays_sparse(tmp_path):
    text = "@relation r\n@attribute a {0,1}\n@attribute b numeric\n@attribute y {n,p}\n@data\n{0 1,2 p}\n{}\n{1 4}"
    data = read_dataset(put(tmp_path, text), Options())
    assert data.table.values.toarray().tolist() == [[1, 0], [0, 0], [0, 4]]
    assert data.y.tolist() == ["p", "n", "n"]


def test_svmlight(tmp_path):
    data = read_dataset(put(tmp_path, "# top\n+1 qid:3 1:0.5 3:2 # why\n\n-1\n-1 2:1e2 \n", "a.csv"), Options())
    assert data.table.values.format == "csr"
    assert data.table.values.toarray().tolist() == [[0.5, 0, 2], [0, 0, 0], [0, 100, 0]]
    assert (data.y.tolist(), data.table.schema.names[0]) == (["+1", "-1", "-1"], "feature_1")
    assert list(read(tmp_path, "a 0:1\nb 1:1\n")[0]) == ["feature_0", "feature_1"]


def test_times_of_day_are_not_svmlight(tmp_path):
    assert read(tmp_path, "kind time\na 10:30\nb 11:45\nb 12:00\n")[1].name == "time"


def test_parquet_keeps_its_types(tmp_path):
    columns = {
        "code": ["007", "12"],
        "flag": [True, None],
        "price": [decimal.Decimal("1.5"), None],
        "wait": [datetime.timedelta(minutes=1), None],
        "at": pa.array([pd.Timestamp("2024-01-31 10:00", tz="Asia/Tokyo"), None]),
        "tags": [[1], []],
        "y": [1, 0],
    }
    pq.write_table(pa.table(columns), tmp_path / "t")
    X, y = read_table(tmp_path / "t")
    assert X.iloc[0].tolist() == ["007", "True", 1.5, 60, pd.Timestamp("2024-01-31 10:00")]
    assert X.iloc[1, 1:].isna().all()
    assert y.tolist() == [1, 0]


def test_parquet_float32_stays_so_and_the_index_is_not_the_target(tmp_path):
    frame = pd.DataFrame(np.eye(3, dtype="f4"), index=[5, 3, 9], columns=list("abc")).assign(y=list("pqp"))
    frame.to_parquet(tmp_path / "t")
    data = read_dataset(tmp_path / "t", Options())
    assert (data.table.values.dtype, data.table.schema.names, data.y.name) == ("f4", ("a", "b", "c"), "y")


def test_the_whole_file_keeps_unlabelled_rows_and_cells_as_written(tmp_path):
    data = read_dataset(put(tmp_path, "a,b,y\n1.50,x,1\nNA,z,\n"), Options(ignore=["b"]), whole=True)
    assert data.written.to_numpy().tolist() == [["1.50", "x", "1"], ["NA", "z", ""]]
    assert (len(data.table), data.y.isna().tolist(), data.ignored) == (2, [False, True], ("b",))


@needs_shared
@pytest.mark.parametrize(
    ("name", "target", "shape", "counts"),
    [
        ("vote.arff", "Class", (435, 16), {"democrat": 267, "republican": 168}),
        ("cylinder.bands.arff", "band_type", (540, 39), {"band": 228, "noband": 312}),
        ("medical.arff", "Class-4-753_0", (978, 1493), {"0": 712, "1": 266}),
        ("horse-colic.data", "24", (300, 27), {1: 191, 2: 109}),
        ("breast-cancer-wisconsin.data", "11", (699, 10), {2: 458, 4: 241}),
        ("winequality-red.csv", "quality", (1599, 11), {3: 10, 4: 53, 5: 681, 6: 638, 7: 199, 8: 18}),
        ("Telco-Customer-Churn.csv", "Churn", (3400, 20), {"No": 2510, "Yes": 890}),
        ("titanic.csv", "Survived", (891, 11), {0: 549, 1: 342}),
        ("CTG.csv", "NSP", (2126, 39), {1: 1655, 2: 295, 3: 176}),
        ("heart_scale", None, (270, 13), {"+1": 120, "-1": 150}),
        ("agaricus.txt.test", "1", (1611, 126), {0: 835, 1: 776}),
        ("Raisin_Dataset.xlsx", "Class", (900, 7), {"Besni": 450, "Kecimen": 450}),
    ],
)
def test_published_files(name, target, shape, counts):
    data = read_dataset(SHARED / "raw" / name, Options(target=target))
    assert (data.table.shape, data.y.value_counts().to_dict()) == (shape, counts)


@pytest.mark.skipif(not WEKA.is_dir(), reason="Weka's examples are absent")
@pytest.mark.parametrize("path", sorted(WEKA.glob("*.arff")), ids=lambda path: path.stem)
def test_wekas_examples_have_a_row_for_each_line_of_data(path):
    header, _, rows = path.read_text("latin-1").lower().partition("\n@data")
    X, _ = read_table(path)
    assert len(X) == sum(bool(line.strip()) and line[0] != "%" for line in rows.split("\n"))
    assert X.shape[1] == header.count("\n@attribute") - 1
