"""KEEL, C4.5, what pandas leaves in Parquet, folders, and the formats that are refused by name."""

import gzip
import io
import pickle
import sqlite3
import tarfile
import zipfile
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from featwise.errors import InputError
from featwise.files.arff import Arff
from featwise.files.read import read_table
from featwise.files.text import TextFile
from tests.files.samples import put, read
from tests.support import SHARED, needs_shared

pytestmark = pytest.mark.filterwarnings("ignore::featwise.errors.FeatwiseWarning")

FRAME = pd.DataFrame({"x": np.arange(12) / 2, "y": list("ab") * 6})
KEEL = """@relation r
@attribute Class{good,bad}
@attribute a real[0.0,9.0]
@attribute b integer [1, 5]
{}
@data
good, 1.5, <null>
bad, 2.5, 3
"""


@pytest.mark.parametrize("roles", ["@inputs a, b\n@outputs Class", "@input a,b\n@output class", "@OUTPUTS Class"])
def test_keel_names_its_target(roles, tmp_path):
    X, y, notes = read(tmp_path, KEEL.replace("{}", roles))
    np.testing.assert_array_equal(X, [[1.5, np.nan], [2.5, 3]])
    assert (y.name, y.tolist(), notes) == ("Class", ["good", "bad"], "")


def test_keel_with_other_roles(tmp_path):
    assert "do not include b (--ignore)" in read(tmp_path, KEEL.replace("{}", "@inputs a\n@outputs b, Class"))[2]
    with pytest.raises(InputError, match="@outputs names 'kind'"):
        read(tmp_path, KEEL.replace("{}", "@outputs kind"))


@pytest.mark.parametrize(
    "content",
    [
        "41,F,very ill.|7\n23,M,well.|12\n",
        "|A comment, at the top\n41, F, very ill.\n23, M, well. | and here, too\n\n",
        "age,sex,state\n41,F,very ill.|7\n23,M,well.|12\n",
    ],
)
def test_c45(content, tmp_path):
    X, y, notes = read(tmp_path, content)
    assert (X.to_numpy().tolist(), y.tolist()) == ([[41, "F"], [23, "M"]], ["very ill", "well"])
    assert "C4.5" in notes


def test_other_full_stops_stay(tmp_path):
    assert read(tmp_path, "n,firm\n1,Acme Inc.\n2,Bolt Ltd.\n")[1].tolist() == ["Acme Inc.", "Bolt Ltd."]
    assert read(tmp_path, "1,a.\n2,b.\n", format="csv")[1].tolist() == ["a.", "b."]


@pytest.mark.parametrize(
    ("java", "pattern"),
    [("HH:mm dd-MM-yyyy", "%H:%M %d-%m-%Y"), ("yyyy-MM-dd'T'HH:mmXXX", "%Y-%m-%dT%H:%M%z"), ("H:m'Z'", "%H:%MZ")],
)
def test_an_arff_date_pattern_holds_its_zone(java, pattern, tmp_path):
    path = put(tmp_path, f'@relation r\n@attribute seen date "{java}"\n@data\n')
    assert Arff(TextFile(path, None)).date_formats == {0: pattern}


def test_several_svmlight_labels_are_refused(tmp_path):
    with pytest.raises(InputError, match="Line 3 has several labels, '1,5'"):
        read(tmp_path, "1 1:2\n\n1,5 2:1\n")


@pytest.fixture(params=["file", "folder"])
def through_parquet(request, tmp_path):
    def save_and_read(frame):
        frame.to_parquet(tmp_path / "part.parquet")
        return read_table(tmp_path if request.param == "folder" else tmp_path / "part.parquet")

    return save_and_read


@pytest.mark.parametrize("levels", [[10, 20, 30], [0.5, 1.5, 2.5]])
def test_categories_of_numbers_stay_categories(levels, through_parquet):
    X, _ = through_parquet(FRAME.assign(x=pd.Categorical(levels * 4)))
    assert (X["x"].dtype, X["x"].tolist()) == ("category", list(map(str, levels)) * 4)


@pytest.mark.parametrize(("names", "features"), [([None, None], ["x"]), (["site", None], ["site", "x"])])
def test_an_unnamed_index_is_not_data(names, features, through_parquet):
    X, y = through_parquet(pd.concat([FRAME, FRAME], keys=[3, 4], names=names))
    assert (list(X), y.name) == (features, "y")


def test_links_are_followed_and_no_file_is_read_twice(tmp_path):
    root, elsewhere = tmp_path / "table", tmp_path / "elsewhere"
    for folder in (root / "year=1", elsewhere, tmp_path / "unrelated"):
        folder.mkdir(parents=True)
        FRAME.to_parquet(folder / "part.parquet")
    links = {"year=2": elsewhere, "latest": root / "year=1", "year=1/loop": root, "up": tmp_path}
    for name, target in {**links, "copy.parquet": root / "year=1" / "part.parquet"}.items():
        (root / name).symlink_to(target)
    assert read_table(root, "y")[0]["year"].tolist() == ["1"] * 12 + ["2"] * 12
    (root / "year=3").symlink_to(tmp_path / "gone")
    with pytest.raises(InputError, match="year=3 is a link to nothing"):
        read_table(root, "y")


@pytest.mark.parametrize(
    ("log", "name"),
    [("_delta_log/0.json", "a Delta"), ("metadata/v1.metadata.json", "an Iceberg"), (".hoodie/x", "a Hudi")],
)
@pytest.mark.parametrize("given", ["", "table", "table/data/year=1"])
def test_a_versioned_table_is_refused(log, name, given, tmp_path):
    for file in (log, "data/year=1/part.parquet"):
        (path := tmp_path / "table" / file).parent.mkdir(parents=True)
        FRAME.to_parquet(path)
    with pytest.raises(InputError, match=f"is {name} table"):
        read_table(tmp_path / given)


def _zip(file):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("rows.csv", FRAME.to_csv())


def _tar(file):
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("rows.csv"))


def _sqlite(file):
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("create table t (x)")
        file.write(database.serialize())


@pytest.mark.parametrize(
    ("write", "name"),
    [
        (FRAME.to_stata, "Stata"),
        (lambda file: FRAME.to_stata(file, version=118), "Stata"),
        (FRAME.to_feather, "Feather"),
        (lambda file: np.save(file, np.eye(3)), "NumPy"),
        (lambda file: np.savez(file, np.eye(3)), "NumPy"),
        (lambda file: pickle.dump([1], file), "pickle"),
        (lambda file: savemat(file, {"X": np.eye(3)}), "MATLAB"),
        (_sqlite, "SQLite"),
        (_zip, "zip archive of rows.csv"),
        (_tar, "tar archive"),
        (lambda file: file.write(gzip.compress(b"X\n\0\0\0\3\0\4\3\1")), "rds"),
        (lambda file: file.write(b"\x89HDF\r\n\x1a\n\0\0"), "HDF5"),
        (lambda file: file.write(b"ORC\x11\0\0\n\6"), "ORC"),
        (lambda file: file.write(b"\x28\xb5\x2f\xfd\4"), "zstd"),
        (lambda file: file.write(b"\x89PNG\r\n\x1a\n"), "an image"),
        (lambda file: file.write('{"x": 1}'.encode("utf-16")), "JSON"),
    ],
)
def test_other_formats_are_named(write, name, tmp_path):
    write(file := io.BytesIO())
    with pytest.raises(InputError, match=name) as refusal:
        read(tmp_path, file.getvalue())
    assert "--encoding" not in str(refusal.value)


@pytest.mark.parametrize("name", ["ORCID", "PAR1", "root", "BMI", "ID3", "FEA1", "X"])
def test_a_name_may_begin_like_a_signature(name, tmp_path):
    assert list(read(tmp_path, f"{name},y\n1,a\n2,b\n")[0]) == [name]


@needs_shared
@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("iris.dta", "Stata"),
        ("iris.sav", "SPSS"),
        ("iris.sas7bdat", "SAS"),
        ("ttbar.root", "ROOT"),
        ("GDS507.soft.gz", "SOFT"),
    ],
)
def test_published_files_of_other_formats(file, name):
    with pytest.raises(InputError, match=name):
        read_table(SHARED / "raw" / file)


@needs_shared
@pytest.mark.parametrize(("file", "shape"), [("allhypo.data", (2800, 29)), ("cleveland-0_vs_4.dat", (173, 13))])
def test_published_keel_and_c45_files(file, shape):
    X, y = read_table(SHARED / "raw" / file)
    assert (X.shape, y.mode()[0]) == (shape, "negative")
