import json

import numpy as np
import pytest

from featwise import InputError, profile
from featwise.cli import main
from featwise.lab.generate import Design, generate
from featwise.measures.vocabulary import MEASURES
from tests.support import base_frame, base_table


@pytest.fixture
def run(tmp_path, capsys):
    def run(frame, *flags, code=0):
        frame.to_csv(tmp_path / "table.csv", index=False)
        assert main(["profile", str(tmp_path / "table.csv"), *flags]) == code
        return capsys.readouterr()

    return run


def test_json_mirrors_the_function(run):
    frame, y = base_frame()
    frame = frame.round(3).assign(key=[f"u{i}" for i in range(120)])
    printed = json.loads(run(frame.assign(label=y), "--json", "--ignore", "a").out)
    left_out = {"a": "ignored", "key": "identifier"}
    assert printed["data"] == {"rows": 120, "features": 5, "classes": {"0": 60, "1": 60}, "left_out": left_out}
    assert printed == profile(frame, y, ignore="a").to_dict()


def test_the_text_explains_every_measure_and_names_an_interaction(run):
    table, truth = generate(Design(concept="parity", irrelevant_share=0.8))
    text = run(table, "--local").out
    assert all(measure.meaning in text for measure in MEASURES.values())
    assert f"strong interaction among {', '.join(truth['relevant'])}:" in text
    assert "undefined" in text and "nan" not in text.split()


@pytest.mark.parametrize("keep", [None, 0])
def test_a_column_that_decides_the_label_is_flagged(keep):
    X, y = base_table()
    found = profile(np.c_[y, X[:, 0]], y, keep=keep)
    assert any("leak" in warning.lower() and "x0" in warning for warning in found.warnings)
    assert found.data["features"] == (1 if keep is None else 2)
    assert profile(X, y).warnings == []


def test_copies_of_rows_do_not_flatter_the_probes():
    found = profile(np.repeat(np.random.default_rng(0).normal(size=(40, 10)), 5, 0), np.arange(200) // 5 % 2)
    assert found.measures["probe_knn"] < 0.7 and "160" in found.warnings[0]


def test_a_column_of_groups_is_no_feature(run):
    rng, group = np.random.default_rng(0), np.arange(120) // 4
    frame = base_frame()[0] * 0.01 + rng.normal(size=(30, 6))[group]
    frame = frame.assign(ward=group, label=group % 2)
    printed = json.loads(run(frame, "--groups", "ward", "--json").out)
    assert printed["data"]["left_out"] == {"ward": "groups"} and printed["measures"]["probe_knn"] < 0.7
    assert "Did you mean 'ward'" in run(frame, "--groups", "wart", code=2).err


def test_bad_input_is_named():
    X, y = base_table()
    for labels, options, named in [
        (X[:, 0], {}, "continuous"),
        (None, {}, "labels"),
        (y, {"random_state": -1}, "state"),
    ]:
        with pytest.raises(InputError, match=named):
            profile(X, labels, **options)
