"""What users rely on in Relief, ReliefF, MultiSURF and TuRF."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import featwise as fw
from featwise.errors import FeatwiseWarning, InputError
from featwise.methods.score import relief_scores
from featwise.table import Labelled, as_table
from tests.support import SHARED, base_frame, base_table, mixed_frame, needs_shared

pytestmark = pytest.mark.filterwarnings("error")

MADELON = (29, 49, 65, 106, 129, 154, 242, 282, 319, 337, 339, 379, 434, 443, 452, 454, 456, 473, 476, 494)


@pytest.fixture(params=["Relief", "ReliefF", "MultiSURF", "TuRF"])
def method(request):
    if request.param == "TuRF":
        return lambda *count, **parameters: fw.TuRF(*count, min_features=4, **parameters)
    return getattr(fw, request.param)


def chosen(ranker, X, y):
    return ranker.fit(X, y).get_support(indices=True).tolist()


def parity(n, width, order=2):
    X = np.random.default_rng(0).integers(2, size=(n, width))
    return X, X[:, :order].sum(axis=1) % 2


@pytest.mark.parametrize(
    ("change", "tolerance"),
    [
        (lambda X: X + 1e9, 1e-6),
        (lambda X: (X + 1e4).astype("f4"), 5e-3),
        (lambda X: X * 3e307, 1e-11),
        (lambda X: X * 1e-300, 1e-11),
        (np.asfortranarray, 0),
        (sparse.csr_matrix, 0),
        (lambda X: pd.DataFrame(X, index=range(1000, 1120)).astype("Float64"), 0),
    ],
)
def test_scores_ignore_units_and_containers(method, change, tolerance):
    X, y = base_table()
    assert_allclose(method().fit(change(X), y).scores_, method().fit(X, y).scores_, rtol=0, atol=tolerance)


def test_constant_and_empty_columns_are_irrelevant(method):
    X, y = base_table()
    y[0] = 2  # A row without hits has only gains.
    ranker = method().fit(np.c_[np.full(120, 0.1), np.full(120, np.nan), X], y)
    assert getattr(ranker, "last_scores_", ranker.scores_)[:2].tolist() == [0, 0]
    assert not ranker.support_[:2].any() and ranker.support_[[4, 6]].all()
    assert method().fit(np.ones((120, 2)), y).scores_.tolist() == [0, 0]


def test_gaps_and_levels(method):
    frame, y = mixed_frame()
    ranker = method(3).fit(frame, y)
    assert {"c", "e"} < set(ranker.get_feature_names_out())
    assert ranker.transform(frame).shape == (120, 3)


def test_infinity_is_missing(method):
    frame, y = base_frame()
    frame.loc[3, "c"] = np.inf
    with pytest.warns(FeatwiseWarning, match="Infinite values in c"):
        assert chosen(method(2), frame, y) == [2, 4]


def test_a_copy_of_the_target_ranks_first_and_an_identifier_does_not(method):
    frame, y = base_frame()
    assert method().fit(frame.assign(leak=y), y).ranking_[-1] == 1
    assert chosen(method(2), frame.assign(name=[f"u{i}" for i in range(120)]), y) == [2, 4]


def test_misses_are_weighted_by_class_shares():
    y = np.repeat([0, 1, 2], [80, 30, 10])
    # A column that marks class C differs for all of C's misses, and for the others' in C's share of their misses.
    expected = [p + sum(q * p / (1 - q) for q in {8 / 12, 3 / 12, 1 / 12} - {p}) for p in (8 / 12, 3 / 12, 1 / 12)]
    assert_allclose(fw.ReliefF().fit(np.eye(3)[y], y).scores_, expected)
    assert abs(fw.ReliefF().fit(base_table()[0], y).scores_).max() <= 1


def test_names_of_classes_and_order_of_columns_do_not_matter(method):
    X, y = base_table()[0], np.arange(120) % 12
    scores = method().fit(X, y).scores_
    assert_allclose(method().fit(X, y * 5 % 12).scores_, scores, atol=1e-11)
    assert_allclose(method().fit(X[:, ::-1], y).scores_[::-1], scores, atol=1e-11)


@pytest.mark.parametrize("n_samples", ["all", 100])
def test_order_of_rows_and_threads_do_not_matter(method, n_samples):
    rng = np.random.default_rng(0)
    X, y, order = rng.integers(20, size=(900, 70)), rng.integers(3, size=900), rng.permutation(900)
    scores = method(n_samples=n_samples, n_jobs=1).fit(X, y).scores_
    assert_array_equal(method(n_samples=n_samples, n_jobs=3).fit(X, y).scores_, scores)
    assert_allclose(method(n_samples=n_samples).fit(X[order], y[order]).scores_, scores, rtol=0, atol=1e-11)


def test_one_class_with_rows_scores_nothing(method):
    data = Labelled(as_table(base_table()[0]), np.ones(120, int), np.arange(2))
    assert abs(method().learn(data).scores_).max() < 1e-9


@pytest.mark.parametrize(
    "parameter",
    [
        {"n_neighbors": 0},
        {"n_neighbors": 1.5},
        {"n_samples": 0},
        {"n_samples": "some"},
        {"drop": 0},
        {"min_features": 0},
        {"method": "surf"},
    ],
)
def test_bad_parameters_are_named(parameter):
    with pytest.raises(InputError, match=next(iter(parameter))):
        fw.TuRF(**parameter).fit(*base_table())


def test_a_continuous_target_is_refused(method):
    X, _ = base_table()
    with pytest.raises(InputError, match="continuous"):
        method().fit(X, X[:, 0])


def test_more_neighbours_than_rows_means_all_rows():
    X, y = base_table()
    assert_array_equal(fw.ReliefF(n_neighbors=10**12).fit(X, y).scores_, fw.ReliefF(n_neighbors=60).fit(X, y).scores_)


def test_weights_have_no_unit_and_zero_leaves_a_row_out(method):
    X, y = base_table()
    weighted = method().fit(X, y, row_weights=1e-3 * (np.arange(120) >= 20))
    assert_allclose(weighted.scores_, method().fit(X[20:], y[20:]).scores_, atol=1e-11)


@pytest.mark.parametrize("weights", [None, np.linspace(0.1, 3, 120)])
def test_samples_average_to_the_scores_of_all_rows(weights):
    X, y = base_table()
    runs = [fw.ReliefF(n_samples=30, random_state=seed).fit(X, y, row_weights=weights).scores_ for seed in range(100)]
    assert np.std(runs, axis=0).min() > 1e-3
    assert_allclose(np.mean(runs, axis=0), fw.ReliefF().fit(X, y, row_weights=weights).scores_, atol=3e-3)


def test_a_large_table_is_sampled_with_one_note(method, monkeypatch):
    monkeypatch.setattr(relief_scores, "_MOST_WORK", 1e6)
    X, y = parity(1500, 8)
    with pytest.warns(FeatwiseWarning, match="sample of 1,000 of the 1,500 rows") as notes:
        assert chosen(method(2), X, y) == [0, 1]
    assert len(notes) == 1
    assert method(n_samples="all").fit(X, y).n_samples_ == 1500


def test_memory_is_not_square_in_the_rows():
    X, y = parity(8000, 4)
    fw.ReliefF().fit(X[:50], y[:50])
    tracemalloc.start()
    fw.ReliefF(n_jobs=1).fit(X + np.random.default_rng(0).random(X.shape), y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8000**2 / 4


def test_turf_finds_an_interaction_that_noise_hides_from_relieff():
    X, y = parity(600, 200, order=3)
    assert chosen(fw.ReliefF(3), X, y) != [0, 1, 2]
    assert chosen(fw.TuRF(3), X, y) == [0, 1, 2]


@pytest.mark.parametrize(("name", "single"), [("relieff", "ReliefF"), ("multisurf", "MultiSURF")])
def test_turf_ranks_by_the_round_of_leaving(name, single):
    X, y = np.random.default_rng(0).normal(size=(80, 16)), np.arange(80) % 2
    turf, columns = fw.TuRF(drop=0.5, min_features=4, method=name).fit(X, y), np.arange(16)
    for staying in (8, 4, 0):
        scores = getattr(fw, single)().fit(X[:, columns], y).scores_
        order = np.argsort(-scores)
        assert turf.ranking_[columns[order[staying:]]].tolist() == list(range(staying + 1, len(columns) + 1))
        assert_allclose(turf.last_scores_[columns[order[staying:]]], scores[order[staying:]], atol=1e-11)
        columns = columns[order[:staying]]


@needs_shared
@pytest.mark.parametrize("name", ["ReliefF", "TuRF"])
@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("parity5-5", {"Bit 2", "Bit 3", "Bit 4", "Bit 6", "Bit 8"}),
        ("gametes-3way-20", {"P1", "P2", "P3"}),
        ("gametes-heterogeneous", {"M0P0", "M0P1", "M1P0", "M1P1"}),
        ("madelon", {f"x{j}" for j in MADELON}),
    ],
)
def test_the_defaults_keep_exactly_the_interacting_columns(name, table, expected):
    frame = pd.read_parquet(SHARED / "corpus" / f"{table}.parquet")
    assert set(getattr(fw, name)().fit(frame.iloc[:, :-1], frame["target"]).get_feature_names_out()) == expected


@needs_shared
def test_auto_is_not_misled_by_a_useless_column_far_below_zero():
    frame = pd.read_parquet(SHARED / "corpus" / "corral.parquet")
    ranker = fw.MultiSURF().fit(frame.iloc[:, :-1], frame["target"])
    assert -ranker.scores_.min() > ranker.scores_.max()
    assert set(ranker.get_feature_names_out()) == {"A0", "A1", "B0", "B1", "Correlated"}


@pytest.mark.parametrize("name", ["ReliefF", "TuRF", "MultiSURF"])
def test_auto_drops_useless_columns_that_score_above_zero(name):
    X, y = base_table()
    assert fw.ReliefF().fit(X, y).scores_.min() > 0
    assert chosen(getattr(fw, name)(), X, y) == [2, 4]
