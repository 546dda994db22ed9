"""``predict`` and ``transform``."""

import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import featwise as fw
from featwise.cli import main
from featwise.files import text
from featwise.files.options import Options
from featwise.files.read import read_dataset
from featwise.methods.training import train
from featwise.model.file import save
from featwise.operations.structure import TakeColumns
from featwise.table import as_table, labelled
from tests.files.forms import CLEAN, FORMS, ROWS
from tests.files.samples import NAMES, as_text, changed, put

pytestmark = pytest.mark.filterwarnings("ignore::featwise.errors.FeatwiseWarning")


def fit(folder, content, columns=None, **options):
    """Save a logistic model of a file, and return its path and its probabilities for that file."""
    data = read_dataset(put(folder, content, "training"), Options(**options))
    return fit_table(folder, data.table, data.y, columns, {"file": data.remembered})


def fit_table(folder, table, y, columns=None, about=None):
    steps = TakeColumns(np.arange(table.shape[1]) if columns is None else np.array(columns))
    rows = labelled(steps.apply(table), y)
    classifier = train(fw.build("logistic")[-1], rows).export()
    model = fw.Model(table.schema, steps, classifier, rows.classes, about=about or {})
    save(model, folder / "model")
    return folder / "model", model.predict_proba(table)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return fit(tmp_path_factory.mktemp("shop"), CLEAN, ignore=["id"])


@pytest.fixture
def run(tmp_path, capsys):
    """Run a command on a file's content. Return the output as text cells, or None after exit 2, and the notes."""

    def run(model, content, *flags, command="predict"):
        code = main([command, str(model), str(put(tmp_path, content, "new")), *map(str, flags)])
        out, notes = capsys.readouterr()
        assert code in (0, 2)
        return pd.read_csv(io.StringIO(out), dtype=str, keep_default_na=False) if out and not code else None, notes

    return run


def same(output, expected):
    np.testing.assert_allclose(output.filter(like="probability_").astype(float), expected, atol=1e-9)


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_predictions(form, shop, run):
    output = run(shop[0], FORMS[form][0])[0]
    same(output[:-2] if form == "empty rows" else output, shop[1])  # Its two rows of empty cells get answers too.


def test_the_output_has_the_users_labels_and_carried_columns(shop, run):
    output, notes = run(shop[0], CLEAN, "--carry", "id,zip")
    assert list(output) == ["id", "zip", "prediction", "probability_leave", "probability_stay"]
    assert output[["id", "zip"]].to_numpy().tolist() == [[row[0], row[7]] for row in ROWS]
    assert output["prediction"].tolist() == np.array(["leave", "stay"])[shop[1].argmax(axis=1)].tolist()
    assert not notes


def test_columns_go_by_name(shop, run):
    rows = [[name.upper() for name in NAMES], *ROWS]
    same(run(shop[0], as_text([[*row[-2::-1], "more"] for row in rows]))[0], shop[1])
    assert "lacks the column 'income'" in run(shop[0], CLEAN.replace("income", "pay"))[1]


@pytest.mark.parametrize("header", [[NAMES], []])
def test_a_row_alone_is_read_as_it_is_among_the_others(header, shop, run):
    for i in range(8):
        same(run(shop[0], as_text([*header, ROWS[i]]))[0], shop[1][[i]])


def test_batches_make_no_difference(shop, run, monkeypatch):
    monkeypatch.setattr(text, "PIECE_LENGTH", 100)
    output, _ = run(shop[0], FORMS["total"][0], "--carry", "id")
    same(output, shop[1])
    assert output["id"].tolist() == [row[0] for row in ROWS]


def test_cells_that_a_spreadsheet_has_changed_find_their_level(shop, run):
    rows = changed(ROWS, zip=int, member="{} ".format, city=str.upper, joined=lambda day: day.toordinal() - 693_594)
    same(run(shop[0], as_text([NAMES, *rows]))[0], shop[1])


def test_every_row_gets_an_answer(shop, run):
    rows = [NAMES, ROWS[0], [""] * 9, changed(ROWS, city=lambda _: "Oslo", rate=lambda _: "low")[1], ["C9"] + [""] * 8]
    output, notes = run(shop[0], as_text(rows), "--carry", "id")
    assert output["id"].tolist() == ["C000", "", "C001", "C9"]
    assert "'Oslo' in city" in notes
    assert "'low'" in notes


def test_text_in_place_of_a_numeric_column_is_refused(shop, run):
    output, notes = run(shop[0], as_text([NAMES, *changed(ROWS, rate=lambda _: "low")]))
    assert output is None
    assert "'rate' should hold numbers" in notes


def test_only_the_used_columns_are_needed(tmp_path, run):
    model, expected = fit(tmp_path, CLEAN, columns=[3])
    same(run(model, "income\n" + "".join(f"{row[3]}\n".replace(".", ",") for row in ROWS))[0], expected)


def test_a_new_genotype_is_not_a_slip_of_case(tmp_path, run):
    model, _ = fit(tmp_path, "g,y\n" + "AA,p\nCC,q\n" * 5)
    assert "'aa' in g" in run(model, "g\naa\n")[1]


def test_spellings_of_missing_are_remembered(tmp_path, run):
    content = "x,y\n" + "1,p\n2,q\n-999,q\n" * 5
    model, expected = fit(tmp_path, content, missing=["-999"])
    same(run(model, content)[0], expected)


def test_a_file_without_a_header_goes_by_position(tmp_path, run):
    rows = [[row[3], row[8], row[4], row[5]] for row in ROWS]
    model, expected = fit(tmp_path, as_text(rows), target="2", ignore=["4"])
    same(run(model, as_text(rows))[0], expected)
    same(run(model, as_text([[row[0], *row[2:]] for row in rows]))[0], expected)
    assert "no header and 5 columns" in run(model, as_text([[*row, 1] for row in rows]))[1]


def test_a_model_of_an_array_goes_by_position(tmp_path, run):
    X = np.random.default_rng(0).normal(size=(20, 3))
    model, expected = fit_table(tmp_path, as_table(X), np.arange(20) % 2, columns=[2, 0])
    same(run(model, as_text([["a", "b", "c"], *X.tolist()]))[0], expected)


def test_svmlight_may_use_fewer_or_more_indices_than_training_did(tmp_path, run):
    model, expected = fit(tmp_path, "+1 0:1 2:1\n-1 1:2\n+1 3:1\n-1 1:1 2:3\n")
    for line in ("-1 1:2\n", "1:2 9:5\n"):
        output, _ = run(model, line)
        same(output, expected[[1]])
        assert output["prediction"].tolist() == ["-1"]


def test_transform_needs_no_classifier(tmp_path, run):
    data = read_dataset(put(tmp_path, CLEAN), Options())
    save(fw.Model(data.table.schema, TakeColumns(np.array([7, 1, 3]))), tmp_path / "model")
    output, _ = run(tmp_path / "model", FORMS["euros"][0], "--carry", "id", command="transform")
    assert output.to_numpy().tolist() == [[row[0], row[7], str(row[1]), f"{row[3]:.10g}"] for row in ROWS]
    assert "no classifier" in run(tmp_path / "model", CLEAN)[1]


def test_outputs(shop, run, tmp_path):
    run(shop[0], CLEAN, "-o", tmp_path / "out.parquet")
    same(pd.read_parquet(tmp_path / "out.parquet"), shop[1])
    for taken in (tmp_path / "new", shop[0]):
        assert "overwrite" in run(shop[0], CLEAN, "-o", taken)[1]
    assert "no rows" in run(shop[0], as_text([NAMES]), "-o", tmp_path / "none.csv")[1]
    assert not (tmp_path / "none.csv").exists()


def test_predicting_standard_input_imports_no_learning_library(shop):
    code = (
        "import sys; from featwise.cli import main; main(sys.argv[1:]); print({'sklearn', 'scipy'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", code, "predict", shop[0], "-"]
    lines = subprocess.run(command, input=CLEAN.encode(), capture_output=True, check=True).stdout.decode().splitlines()
    assert (len(lines), lines[-1]) == (62, "set()")
