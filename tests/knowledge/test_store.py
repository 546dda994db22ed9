import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

import featwise as fw
from featwise.knowledge.base import Knowledge
from featwise.knowledge.rule import Rule
from featwise.knowledge.store import Store
from tests.fixtures.write import FOLDER

PRELUDE = "import os, sys; from featwise.knowledge.store import *; store = Store(sys.argv[1])\n"
FACT = "Fact(sys.argv[2], str(i), 'p', 0, '', {'auc': 0.5}, (0.5,) * 500)"


def start(program, *arguments):
    return subprocess.Popen([sys.executable, "-c", PRELUDE + program, *arguments])


def test_two_writers_at_once_lose_nothing(tmp_path):
    writers = [start(f"for i in range(100): store.add_facts([{FACT}])", tmp_path / "k", name) for name in "ab"]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert len(Store(tmp_path / "k").facts()) == 200


def test_a_kill_in_mid_write_leaves_what_was_there(tmp_path):
    program = (
        f"i = -1; store.add_facts([{FACT}])\nstore.add_facts({FACT} if i < 3000 else os._exit(9) for i in range(9999))"
    )
    assert start(program, tmp_path / "k", "a").wait() == 9
    assert (tmp_path / "k").stat().st_size > 10**6  # The unfinished write had reached the file.
    assert [fact.recipe for fact in Store(tmp_path / "k").facts()] == ["-1"]


@pytest.mark.parametrize("path", sorted(FOLDER.glob("knowledge-v*.sqlite")), ids=lambda path: path.stem)
def test_a_stored_knowledge_file_opens_whole(path, tmp_path):
    store = Store(shutil.copy(path, tmp_path))
    assert [table.name for table in store.tables()] == ["generated-9000"]
    assert {fact.recipe: fact.error is None for fact in store.facts()} == {"lda": True, "knn(k=0)": False}
    rules = {rule.id: rule.statement for rule in Knowledge.open(store.path).rules}
    assert rules["mine"] == "If rows > 10: prefer pca > lda"
    assert "npar-before-par" not in rules


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("CREATE TABLE mine (a)", "other program's"),
        ("PRAGMA user_version = 99", "newer format"),
        (None, "not a database"),
    ],
)
def test_a_file_that_is_not_ours_is_refused_and_untouched(statement, message, tmp_path):
    path = tmp_path / "k"
    if statement:
        with closing(sqlite3.connect(path)) as connection:
            connection.execute(statement)
    else:
        path.write_text("a,b\n1,2\n" * 100)
    before = path.read_bytes()
    with pytest.raises(fw.InputError, match=message):
        Store(path).put_rules([Rule.from_dict({"id": "r", "prefer": "svm"})])
    assert path.read_bytes() == before


def test_reading_makes_no_file(tmp_path):
    assert Knowledge.open(tmp_path / "k").rules
    assert not list(tmp_path.iterdir())
