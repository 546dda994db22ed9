"""A command neither harms its input nor works for an output that it cannot write."""

import os
from pathlib import Path

import pandas as pd
import pytest

from featwise.atomic import replacing
from featwise.errors import InputError
from featwise.files.write import check_output


@pytest.fixture(autouse=True)
def at_home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))


@pytest.mark.parametrize("name", ["nodir/../in.csv", "~/in.csv", "soft.csv", "hard.csv", "nodir/../hard.csv"])
@pytest.mark.parametrize(
    "words", [("apply", "in.csv", "none", "-o"), ("apply", "~/in.csv", "none", "--save"), ("compress", "in.csv", "-o")]
)
def test_no_name_of_the_input_is_written(command, table, words, name):
    Path("soft.csv").symlink_to(table)
    os.link(table, "hard.csv")
    before = table.read_bytes()
    code, _, errors = command(*words, name)
    assert (code, table.read_bytes()) == (2, before)
    assert "would overwrite the input" in errors
    assert sorted(os.listdir()) == ["hard.csv", "in.csv", "soft.csv"]  # noqa: PTH208


def test_an_input_folder_neither_loses_nor_gains_a_part():
    Path("parts/year=1").mkdir(parents=True)
    Path("parts/year=1/0.parquet").touch()
    os.link("parts/year=1/0.parquet", "linked.csv")
    for name, refusal in [
        ("parts/year=1/0.parquet", "overwrite"),
        ("linked.csv", "overwrite"),
        ("parts/x/1.pq", "part"),
    ]:
        with pytest.raises(InputError, match=f"would.* {refusal}"):
            check_output(name, "parts")
    check_output("parts/out/report.html", "parts")


def test_rules_are_not_exported_over_the_knowledge(command):
    assert command("rules", "add", "mine", "--prefer", "knn", "--knowledge=~/rules.toml")[0] == 0
    before = Path("rules.toml").read_bytes()
    for words in (("rules", "export", "nodir/../rules.toml"), ("lab", "export", "~")):
        assert "would overwrite" in command(*words, "--knowledge", "rules.toml")[2]
    assert Path("rules.toml").read_bytes() == before


@pytest.mark.parametrize("out", ["in.csv/new/out.csv", f"new/{'n' * 300}.csv"], ids=["below a file", "long"])
@pytest.mark.parametrize(
    "words",
    [
        ("advise", "absent.csv", "--out"),
        ("apply", "absent.csv", "none", "-o"),
        ("apply", "absent.csv", "none", "-o", "new/fine.csv", "--save"),
        ("compress", "absent.csv", "-o"),
        ("predict", "absent.featwise", "absent.csv", "-o"),
        ("transform", "absent.featwise", "absent.csv", "-o"),
        ("example", "iris", "-o"),
        ("rules", "export"),
        ("lab", "generate"),
        ("lab", "export"),
        ("lab", "run", "--generated", 1, "--knowledge"),
    ],
    ids=lambda words: "-".join(map(str, words)),
)
def test_an_output_that_cannot_be_written_is_refused_before_anything_is_read(command, table, words, out):
    code, _, errors = command(*words, out)
    assert code == 2
    assert errors.startswith("Error: Cannot write")
    assert list(table.parent.iterdir()) == [table]


def test_a_failed_write_takes_its_folders_away(tmp_path):
    with pytest.raises(ZeroDivisionError), replacing("new/deep/out.csv") as draft:
        draft.write_text(str(1 / 0))
    assert not list(tmp_path.iterdir())


def test_the_home_folder_and_a_long_name_can_be_written(command, tmp_path):
    name = f"{'n' * 250}.csv"
    assert command("example", "iris", f"--out=~/{name}")[0] == 0
    assert [file.name for file in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize(
    ("flags", "copied"),
    [((), ["row_id", "y"]), (("--use", "2"), ["y"]), (("--use", "Y", "--carry", "a"), ["a", "row_id"])],
)
def test_compress_copies_identifiers_and_classes(command, table, flags, copied):
    code, _, notes = command("compress", table, "--rank", 1, "-o", "out.csv", *flags)
    before, after = (pd.read_csv(file, dtype=str) for file in (table, "out.csv"))
    assert code == 0
    assert list(after) == list(before)
    assert [name for name in before if before[name].equals(after[name])] == copied
    assert ("identifiers: row_id (--use)" in notes) == ("row_id" in copied)
    assert ("y, looks like classes" in notes) == ("y" in copied)
