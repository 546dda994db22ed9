import numpy as np
import pytest

import featwise as fw
from featwise.advisor.copies import groups_with_copies
from featwise.advisor.screen import screen
from featwise.table import as_table, labelled
from tests.support import SHARED, base_frame, needs_shared


def screened(X, y, **options):
    return screen(labelled(as_table(X), y), **options)


def test_useless_and_leaking_columns_are_left_out_with_their_reasons():
    X, y = base_frame()
    X = X.assign(
        name=[f"u{i}" for i in range(120)],
        row=np.arange(120),
        patient_id=np.random.default_rng(0).integers(10**6, size=120),
        flat=0.1,
        blank=np.nan,
        answer=np.where(y, "sick", "well"),
        area=np.random.default_rng(1).integers(10**6, size=120),
        ticked=[1, None, None] * 40,
    )
    expected = {
        "name": "identifier",
        "row": "row number",
        "patient_id": "identifier",
        "flat": "constant",
        "blank": "empty",
        "answer": "restates the label",
    }
    assert screened(X, y).left_out == expected
    assert "row" not in screened(X, y, keep=[7]).left_out


def test_a_column_that_nearly_decides_is_a_suspect_with_its_stand_ins():
    X, y = base_frame()
    code = 2 * y + np.arange(120) // 60
    found = screened(X.assign(code=code.astype(str), first=code == 0), y)
    assert (found.left_out, found.suspects) == ({}, {"code": ["first"]})


def test_a_one_row_class_is_named():
    X, y = base_frame()
    y[0] = 2
    assert "2 (1)" in screened(X, y).notes[0]


def test_only_copies_that_chance_cannot_explain_are_grouped():
    rng = np.random.default_rng(0)
    groups, copies = groups_with_copies(
        labelled(as_table(np.repeat(rng.normal(size=(40, 10)), 5, 0)), np.arange(200) % 2)
    )
    assert (groups.tolist(), copies) == ((np.arange(200) // 5).tolist(), 160)
    assert groups_with_copies(labelled(as_table(rng.integers(2, size=(200, 4))), np.arange(200) % 2)) == (None, 0)


@needs_shared
@pytest.mark.filterwarnings("ignore")
def test_the_cardiotocography_leak_is_found_with_its_indicators():
    found = screened(*fw.read_table(SHARED / "raw" / "CTG.csv", "NSP"))
    assert found.left_out["DR"] == "constant"
    assert set(found.suspects["CLASS"]) >= {"A", "B", "C", "D", "E", "AD", "DE", "LD", "FS", "SUSP"}
