import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from featwise import read_table
from featwise.lab.generate import Design, generate
from featwise.measures.profile import measure
from featwise.measures.vocabulary import MEASURES
from featwise.table import as_table, labelled
from tests.support import SHARED, base_frame, base_table, mixed_frame, needs_shared

pytestmark = pytest.mark.filterwarnings("error")

REFERENCE = {  # Iris and diabetes.
    "correlation": (0.5898, 0.1717),
    "within_correlation": (0.4863, 0.1599),
    "skewness": (0.3043, 1.0630),
    "kurtosis": (3.0295, 5.8595),
    "non_normality": (0.1667, 1),
    "canonical_correlation": (0.9849, 0.5507),
    "first_discriminant_share": (0.9915, 1),
    "wilks_lambda": (0.0235, 0.6967),
    "sd_ratio": (1.2672, 1.0377),
    "class_entropy": (1.5850, 0.9331),
    "feature_entropy": (1.7252, 1.2431),
    "mutual_information": (0.9677, 0.0644),
    "equivalent_features": (1.6379, 14.4877),
    "noise_to_signal": (0.7828, 18.3004),
    "irrelevant_share": (0, 0),
}


def measured(X, y, groups=None, **options):
    return measure(labelled(as_table(X), y, groups=groups), **options)


def generated(seed=0, **knobs):
    table, truth = generate(Design(**knobs), seed)
    return measured(table.drop(columns="target"), table["target"]), truth


def of_kind(found, kind):
    return {name: value for name, value in found.measures.items() if MEASURES[name].kind == kind}


@needs_shared
@pytest.mark.parametrize(("at", "name"), list(enumerate(["iris", "diabetes"])))
def test_reference_values(at, name):
    found = measured(*read_table(SHARED / "reference" / f"{name}.arff")).measures
    expected = {key: values[at] for key, values in REFERENCE.items()}
    assert {key: found[key] for key in expected} == pytest.approx(expected, abs=1e-3)


def test_simple_measures():
    found = measured(*mixed_frame())
    assert list(of_kind(found, "simple").values()) == pytest.approx([120, 8, 2, 8 / 120, 0.25, 52 / 960, 0.5])
    assert found.notes == []


def test_every_measure_is_given_and_the_local_ones_on_request():
    X, y = base_table()
    every = measured(X, y, local=True).measures
    assert list(every) == list(MEASURES) and np.isfinite(list(every.values())).all()
    assert measured(X, y).measures == {name: every[name] for name in every if not name.startswith("local_")}
    assert measured(X, y, seed=1).measures["probe_knn"] != every["probe_knn"]


@pytest.mark.parametrize("change", [lambda X: X + 1e9, sparse.csr_matrix, lambda X: X.astype("f4"), np.asfortranarray])
def test_the_form_of_the_numbers_does_not_matter(change):
    X, y = base_table()
    assert measured(change(X), y).measures == pytest.approx(measured(X, y).measures, abs=1e-4)


def test_constant_and_empty_columns_leave_the_statistics_alone():
    X, y = base_table()
    padded = measured(np.c_[X, np.full(120, 0.1), np.full(120, np.nan)], y)
    assert of_kind(padded, "statistical") == pytest.approx(of_kind(measured(X, y), "statistical"))
    assert padded.measures["irrelevant_share"] == 6 / 8


def test_separation_saturates():
    X, y = base_table()
    for table in (np.random.default_rng(0).normal(size=(120, 150)), np.c_[y, X[:, 0]], y[:, None]):
        found = measured(table, y).measures
        assert (found["canonical_correlation"], found["wilks_lambda"]) == pytest.approx((1, 0), abs=1e-6)
        assert np.isnan(found["sd_ratio"])


def test_probes_score_chance_on_wide_noise():
    tables = (np.random.default_rng(seed).normal(size=(60, 500)) for seed in range(6))
    scores = pd.DataFrame([of_kind(measured(X, np.arange(60) % 2), "probe") for X in tables])
    assert scores.mean().to_numpy() == pytest.approx(0.5, abs=0.1)


def test_probes_keep_groups_in_one_fold():
    X, groups = np.repeat(np.random.default_rng(0).normal(size=(40, 10)), 5, 0), np.arange(200) // 5
    assert measured(X, groups % 2).measures["probe_knn"] > 0.95
    assert max(of_kind(measured(X, groups % 2, groups), "probe").values()) < 0.7
    alone = measured(X, groups % 2, np.zeros(200))
    assert np.isnan(alone.measures["probe_knn"]) and "two groups" in alone.notes[0]


def test_selecting_probes_find_a_few_columns_among_many():
    found, _ = generated(rows=100, features=4000, irrelevant_share=0.999, separation=6)
    assert found.measures["probe_top_knn"] > 0.85 > 0.65 > found.measures["probe_knn"]


def test_the_kernel_probe_copes_with_many_classes():
    found, _ = generated(rows=300, classes=30, separation=12)
    assert found.measures["probe_svm"] > 0.9


@pytest.mark.parametrize("nominal_share", [0, 1])
@pytest.mark.parametrize("order", [2, 3])
def test_interaction_names_the_columns_of_a_parity(order, nominal_share):
    sizes = {"rows": 500, "features": 10, "irrelevant_share": 1 - order / 10, "nominal_share": nominal_share}
    found, truth = generated(concept="parity", order=order, **sizes)
    assert found.measures["interaction"] > 0.5 and found.measures["probe_interaction"] > 0.8
    assert found.interacting == truth["relevant"]


@pytest.mark.parametrize(
    "knobs",
    [
        {"irrelevant_share": 1},
        {"irrelevant_share": 1, "nominal_share": 1, "imbalance": 20},
        {"concept": "linear", "features": 3},
        {"concept": "linear", "nominal_share": 1},
        {"separation": 5, "classes": 10, "nominal_share": 1},
    ],
)
def test_interaction_is_quiet_on_noise_and_additive_tables(knobs):
    for seed in range(2):
        found, _ = generated(seed, rows=600, **knobs)
        assert (found.measures["interaction"], found.interacting) == (0, [])


@needs_shared
@pytest.mark.parametrize("name", ["monk1", "monk2", "parity5-5", "gametes-3way-20", "gametes-heterogeneous"])
def test_interaction_fires_on_the_known_cases(name):
    table = pd.read_parquet(SHARED / "corpus" / f"{name}.parquet")
    found = measured(table.drop(columns="target"), table["target"]).measures
    assert found["interaction"] > 0.1 and found["irrelevant_share"] > 0.75


def test_local_measures_see_that_regions_need_different_columns():
    rng = np.random.default_rng(0)
    side, y, X = np.arange(140) // 70, np.arange(140) % 2, rng.normal(size=(140, 2))
    place = rng.normal(size=(140, 6)) + 8 * side[:, None]
    same = measured(np.c_[place, X + np.outer(y, [3, 0])], y, local=True).measures
    different = measured(np.c_[place, X + 3 * y[:, None] * np.eye(2)[side]], y, local=True).measures
    assert same["local_relevance_shift"] < 0.1 and different["local_relevance_shift"] > 0.9
    assert same["local_purity"] == 0 and measured(place, side, local=True).measures["local_purity"] == 1


def test_a_tall_table_is_sampled_and_keeps_its_rare_class():
    y = np.arange(100_000) < 200
    found = measured(np.random.default_rng(0).normal(size=(100_000, 2)) + 8 * y[:, None], y)
    assert found.measures["minority_share"] == 0.002 and found.measures["probe_lda"] == 1
    assert found.measures["mutual_information"] == pytest.approx(found.measures["class_entropy"], rel=0.01)
    assert all("of 100,000 rows" in note for note in found.notes) and len(found.notes) == 2


def test_a_huge_sparse_table_is_measured_by_its_fullest_columns():
    rows, y = np.arange(20_000), np.arange(20_000) % 2
    columns = np.r_[np.random.default_rng(0).integers(2_000_000, size=20_000), 1_234_567 + y]
    found = measured(sparse.csr_array((np.ones(40_000), (np.r_[rows, rows], columns)), (20_000, 2_000_000)), y)
    assert found.measures["features"] == 2_000_000 and found.measures["probe_lda"] == 1


def test_text_dates_many_levels_and_a_class_of_one():
    frame, y = base_frame()
    frame["remark"] = [f"this is remark number {i}" for i in range(120)]
    frame["code"] = [f"u{i}" for i in range(120)]
    frame["day"] = pd.date_range("2020-01-01", periods=120)
    found = measured(frame, np.r_[2, y[1:]], local=True)
    assert found.measures["features"] == 9 and found.measures["probe_top_lda"] > 0.55
    assert found.notes == ["Free text counts in the simple measures only: remark."]


def test_only_the_largest_of_very_many_classes_are_probed():
    y = np.arange(480) % 120
    found = measured(y[:, None] * 1.0, y.astype(str))
    assert found.measures["classes"] == 120 and "100 largest classes" in found.notes[0]


@given(st.integers(0, 10**6), st.integers(2, 25), st.integers(1, 4), st.integers(1, 4), st.sampled_from([0, 0.3, 1]))
def test_tiny_odd_tables_give_values_in_range(seed, rows, width, values, gaps):
    rng = np.random.default_rng(seed)
    X = np.where(rng.random((rows, width)) < gaps, np.nan, rng.integers(values, size=(rows, width)))
    table = as_table(X, rng.random(width) < 0.5)
    found = measure(labelled(table, np.r_[0, 1, rng.integers(4, size=rows - 2)].astype(str)), local=True).measures
    shares = [name for name in found if name.startswith("probe_") or name.endswith(("share", "correlation"))]
    assert not any(np.isinf(value) or value < 0 for value in found.values())
    assert not any(found[name] > 1 for name in shares) and np.isfinite(found["probe_forest"])
