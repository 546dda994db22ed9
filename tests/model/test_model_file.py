import io
import json
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import featwise as fw
from featwise.model import file
from featwise.recipes.catalog import CATALOG
from tests.fixtures.write import FOLDER, answers, frame, model_of

NEWEST = FOLDER / f"model-v{file.VERSION}"


def rewritten(key, target, change):
    """Copy a fixture, letting ``change`` edit its JSON and its arrays."""
    with zipfile.ZipFile(NEWEST / f"{key}.featwise") as archive:
        contents = json.loads(archive.read("model.json"))
        arrays = [np.load(io.BytesIO(archive.read(f"{i}.npy"))) for i in range(len(archive.namelist()) - 1)]
    change(contents, arrays)
    with zipfile.ZipFile(target, "w") as archive:
        archive.writestr("model.json", json.dumps(contents))
        for i, array in enumerate(arrays):
            with archive.open(f"{i}.npy", "w") as member:
                np.save(member, array)
    return target


@pytest.mark.parametrize("path", sorted(FOLDER.glob("model-v*/*.featwise")), ids=lambda p: f"{p.parent.name}-{p.stem}")
def test_a_stored_model_gives_its_recorded_answers(path):
    expected = json.loads((path.parent / "answers.json").read_text())[path.stem]
    for row, recorded in zip(answers(fw.load(path)), expected, strict=True):
        assert row == pytest.approx(recorded, abs=1e-8)


def test_every_savable_method_has_a_stored_model():
    assert {path.stem for path in NEWEST.glob("*.featwise")} >= {
        key for key, entry in CATALOG.items() if entry.method.savable
    }


@pytest.mark.parametrize("length", [0, 10, 500, -10])
def test_a_truncated_file_is_refused(length, tmp_path):
    (tmp_path / "m").write_bytes((NEWEST / "forest.featwise").read_bytes()[:length])
    with pytest.raises(fw.InputError, match="cut short"):
        fw.load(tmp_path / "m")


def tree_nodes(arrays):
    return next(array for array in arrays if array.dtype == np.int32 and array.shape[1:] == (4,))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda contents, arrays: contents.update(version=99), "newer format 99"),
        (lambda contents, arrays: tree_nodes(arrays).__setitem__((0, 1), 10**6), "tree index is out of range"),
        (lambda contents, arrays: tree_nodes(arrays).__setitem__((0, 1), 0), "loop"),
        (lambda contents, arrays: tree_nodes(arrays).__setitem__((0, 0), 99), "column is out of range"),
        (lambda contents, arrays: contents["classes"].append("maybe"), "does not fit the classes"),
        (lambda contents, arrays: contents["steps"].update(operation="shell"), "step 'shell'"),
        (lambda contents, arrays: arrays.__setitem__(0, np.array([print], object)), "plain numbers"),
    ],
)
def test_an_inconsistent_model_is_refused(change, message, tmp_path):
    with pytest.raises(fw.InputError, match=message):
        fw.load(rewritten("forest", tmp_path / "m", change))


@given(st.sampled_from(sorted(path.stem for path in NEWEST.glob("*.featwise")) or [None]), st.integers(0, 10**6))
@settings(max_examples=400)
@pytest.mark.filterwarnings("ignore")
def test_a_damaged_array_is_refused_or_harmless(tmp_path_factory, key, seed):
    damages = [
        lambda a: a[:-1],
        lambda a: a[None],
        lambda a: a * 1000 + 7,
        lambda a: -2 - 1 * a,
        lambda a: a.astype(float) + 0.5,
    ]

    def change(contents, arrays):
        if arrays:
            arrays[seed % len(arrays)] = damages[seed // 100 % len(damages)](arrays[seed % len(arrays)])

    try:
        rows = answers(fw.load(rewritten(key, tmp_path_factory.getbasetemp() / "damaged", change)))
    except fw.InputError:
        return
    assert len(rows) == 4


def test_a_model_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(file, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(fw.InputError, match="unpacks to more"):
        fw.load(NEWEST / "knn.featwise")


def test_a_failed_check_leaves_the_old_file(tmp_path):
    path = tmp_path / "model.featwise"
    path.write_text("old")
    with pytest.raises(fw.InputError, match="would not predict as"):
        file.save(model_of("lda"), path, check=(frame()[0], np.full((40, 2), 0.5)))
    assert [(found.name, found.read_text()) for found in tmp_path.iterdir()] == [("model.featwise", "old")]


def test_the_training_texts_are_not_stored():
    with zipfile.ZipFile(NEWEST / "text.featwise") as archive:
        contents = archive.read("model.json").decode()
    assert "green" in contents
    assert frame()[0]["note"][0] not in contents


def test_predicting_imports_no_fitting_library():
    program = (
        "import sys, featwise, pandas\n"
        "featwise.load(sys.argv[1]).predict(pandas.DataFrame({'a': [1], 'b': [2], 'c': [3], 'colour': ['red']}))\n"
        "print([name for name in ('sklearn', 'lightgbm') if name in sys.modules])"
    )
    run = subprocess.run([sys.executable, "-c", program, NEWEST / "boosting.featwise"], capture_output=True, text=True)
    assert run.stdout.strip() == "[]", run.stderr
