import numpy as np
import pytest

import featwise as fw
from featwise.screening import screen
from featwise.table import as_table, labelled
from tests.screening import tables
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


def mostly_sorted(rng, n_classes=2):
    y, moved = np.sort(tables.classes(rng, 300, n_classes)), rng.permutation(300)[:60]
    y[moved] = y[rng.permutation(moved)]
    return y


@pytest.mark.parametrize(("step", "shuffled"), [(9, False), (900, False), (9, True), (200, True), (2, True)])
def test_an_accession_number_is_known_by_its_values(step, shuffled):
    rng = np.random.default_rng(0)
    X, y = tables.noise(rng, 300, 3).assign(accession=50_000 + rng.integers(1, step, 300).cumsum()), mostly_sorted(rng)
    order = rng.permutation(300) if shuffled else np.arange(300)
    assert screened(X.iloc[order], y[order]).left_out.keys() == {"accession"}


@pytest.mark.parametrize(
    "make",
    [
        lambda rng: {"air_quality_index": rng.integers(10, 400, 300)},
        lambda rng: {"price_index": rng.integers(100, 9000, 300)},
        lambda rng: {"salary": np.sort(rng.lognormal(10, 0.5, 300).round())},
        lambda rng: {"age": np.sort(rng.integers(18, 90, 300))},
        lambda rng: {"place": rng.permutation(300) + 1},
    ],
)
def test_a_measurement_that_resembles_an_identifier_stays(make):
    rng = np.random.default_rng(0)
    assert not screened(tables.noise(rng, 300, 3).assign(**make(rng)), mostly_sorted(rng)).left_out


@pytest.mark.parametrize(
    ("cover", "blank", "n_classes"), [(1, np.nan, 2), (0.4, np.nan, 2), (1, np.nan, 3), (0.4, 0, 2)]
)
def test_a_column_that_is_filled_in_for_one_class_is_a_suspect(cover, blank, n_classes):
    rng = np.random.default_rng(0)
    X, y = tables.noise(rng, 300, 3).mask(rng.random((300, 3)) < [0, 0.5, 0.9]), tables.classes(rng, 300, n_classes)
    refund = np.where((y == "b") & (rng.random(300) < cover), rng.gamma(2, 30, 300), blank)
    assert list(screened(X.assign(refund=refund), y).suspects) == ["refund"]


@pytest.mark.parametrize(
    ("width", "spread", "factor", "others"), [(3, 1, 1, 0), (80, 0.1, 1, 0), (3, 1, 1.7, 0), (3, 1, 1, 0.15)]
)
def test_two_columns_that_decide_together_are_suspects(width, spread, factor, others):
    rng = np.random.default_rng(0)
    goal = rng.lognormal(8, 1, 400).round()
    pledged = (goal * rng.lognormal(0, spread, 400)).round()
    y = np.where(rng.random(400) < others, "cancelled", np.where(pledged >= factor * goal, "funded", "failed"))
    X = tables.noise(rng, 400, width).assign(goal=goal, pledged=pledged)
    assert list(screened(X, y).suspects) == ["goal", "pledged"]
    assert not screened(X, np.log(pledged / goal) + spread * rng.normal(size=400) / 2 > 0).suspects


@needs_shared
@pytest.mark.filterwarnings("ignore")
def test_the_cardiotocography_leak_is_found_with_its_indicators():
    found = screened(*fw.read_table(SHARED / "raw" / "CTG.csv", "NSP"))
    assert found.left_out["DR"] == "constant"
    assert set(found.suspects["CLASS"]) >= {"A", "B", "C", "D", "E", "AD", "DE", "LD", "FS", "SUSP"}
