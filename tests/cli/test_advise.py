import json
import os
import subprocess
import sys

import pandas as pd
import pytest

from featwise.cli.app import COMMANDS
from featwise.recipes.catalog import CATALOG
from tests.support import SHARED, mixed_frame, needs_shared


@pytest.fixture
def table(tmp_path):
    X, y = mixed_frame()
    X.assign(label=y).to_csv(tmp_path / "table.csv", index=False)
    return tmp_path / "table.csv"


@needs_shared
def test_the_main_job_on_the_telco_file(command, tmp_path):
    telco = SHARED / "raw" / "Telco-Customer-Churn.csv"
    code, out, _ = command("advise", telco, "--target", "Churn", "--out", tmp_path, "--json")
    advice = json.loads(out)
    assert code == 0
    assert advice == json.loads((tmp_path / "advice.json").read_text())
    assert advice["data"] == {
        "rows": 3400,
        "features": 19,
        "classes": {"No": 2510, "Yes": 890},
        "left_out": {"customerID": "identifier"},
    }
    assert 0.74 < advice["best"]["score"] < 0.79
    assert command("predict", tmp_path / "model.featwise", telco, "-o", tmp_path / "p.csv")[0] == 0
    predictions = pd.read_csv(tmp_path / "p.csv")
    assert (len(predictions), set(predictions["prediction"])) == (3400, {"No", "Yes"})
    assert predictions.iloc[:, 2].mean() == pytest.approx(890 / 3400, abs=0.015)


def test_the_terminal_shows_the_answer_and_notes_go_to_standard_error(command, table):
    code, out, err = command("advise", table, "--classifier", "lda", "--ignore", "b", "--keep", "1")
    assert code == 0
    assert all(text in out for text in ("Best recipe:", "90% interval", "b (ignored)", "Why", "Features used"))
    assert "The target is the last column" in err
    assert "Racing" in err


@pytest.mark.parametrize(
    ("contents", "flags", "message"),
    [
        (None, [], "table.csv"),
        ("", [], "empty"),
        ("keep", ["--target", "lable"], "Did you mean 'label'"),
        ("keep", ["--target", "a"], "looks continuous"),
        ("keep", ["--groups", "label"], "is the target"),
        ("x,y\n" + "".join(f"{i}.5,a\n" for i in range(30)), [], "only one class"),
        ("x,y\n" + "".join(f"{i}.5,a{i}\n" for i in range(30)), [], "like an identifier"),
    ],
    ids=range(7),
)
def test_bad_input_gives_one_message_and_leaves_the_old_result(command, table, contents, flags, message):
    if contents is None:
        table.unlink()
    elif contents != "keep":
        table.write_text(contents)
    old = table.parent / "out" / "model.featwise"
    old.parent.mkdir()
    old.write_text("old")
    code, out, err = command("advise", table, "--out", old.parent, *flags)
    assert (code, out, err.count("Error:")) == (2, "", 1)
    assert message in err
    assert [path.read_text() for path in old.parent.iterdir()] == ["old"]


def test_a_failure_while_writing_replaces_nothing(command, table, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr("featwise.report.page.report_html", full_disk)
    (table.parent / "out").mkdir()
    (table.parent / "out" / "model.featwise").write_text("old")
    assert command("advise", table, "--classifier", "lda", "--out", table.parent / "out")[0] == 2
    assert [path.read_text() for path in (table.parent / "out").iterdir()] == ["old"]


def test_compare_ranks_recipes_and_reports_failures(command, table):
    code, out, _ = command("compare", table, "anova(k=1) > lda", "lda", "knn(k=0)", "--json")
    rows = json.loads(out)["candidates"]
    assert code == 0
    assert [(row["recipe"], row["status"]) for row in rows] == [
        ("lda", "finished"),
        ("anova(k=1) > lda", "finished"),
        ("knn(k=0)", "failed"),
    ]
    assert rows[1]["behind"] == pytest.approx(rows[0]["score"] - rows[1]["score"])
    assert "knn(k=0) failed" in command("compare", table, "lda", "knn(k=0)")[1]
    assert "has no classifier" in command("compare", table, "pca")[2]


def test_methods_lists_the_catalog(command):
    assert [line["key"] for line in json.loads(command("methods", "--json")[1])] == list(CATALOG)
    assert "neighbors=10" in command("methods", "relieff")[1]


@pytest.mark.parametrize("name", COMMANDS)
def test_each_commands_help_has_an_example(command, name):
    code, out, _ = command(name, "--help")
    assert code == 0
    assert f"featwise {name} " in out.split("Example")[1]


def test_help_imports_nothing_heavy():
    program = "import sys; from featwise.cli import main; main(['advise', '--help']); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).returncode == 0


def test_a_run_that_compiles_says_so_once_and_the_next_does_not(table, tmp_path):
    def errors():
        arguments = [sys.executable, "-m", "featwise", "rank", table, "--method", "anova"]
        cold = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.run(arguments, capture_output=True, text=True, env=cold, check=True).stderr

    assert [errors().count("Compiling"), errors().count("Compiling")] == [1, 0]
