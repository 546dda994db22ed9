import numpy as np

from featwise.evaluation.sampling import fewer_rows, reweighted, sample_quotas, sample_rows, subsample, uniform_rows
from featwise.table import Labelled, Schema, Table


def numbered(y, classes=(), weights=None):
    return Labelled(Table(np.arange(len(y), dtype=float)[:, None], Schema(1)), y, np.array(classes), weights)


def test_a_sample_keeps_a_rare_class_and_its_weights_restore_the_shares():
    y = (np.arange(100_000) < 60).astype(int)
    picked, stands_for = sample_rows(y, 1000, seed=0)
    assert len(picked) <= 1000
    assert y[picked].sum() == 60
    np.testing.assert_allclose(np.bincount(y[picked], stands_for), np.bincount(y))


def test_each_class_gives_its_quota_or_all_its_rows():
    y = np.repeat([3, 0, 1], [5, 50, 20])
    rows = sample_quotas(y, np.array([7, 4, 2, 9]), np.random.default_rng(0))
    assert np.bincount(y[rows]).tolist() == [7, 4, 0, 5]
    assert (np.diff(rows) > 0).all()


def test_a_uniform_sample_is_numpys_draw_for_the_seed():
    drawn = np.random.default_rng(3).choice(100, 10, replace=False)
    assert subsample(np.arange(100) * 2, 10, 3).tolist() == (drawn * 2).tolist()
    assert uniform_rows(100, 10, 3).tolist() == sorted(drawn)
    assert uniform_rows(10, 10, 3) == slice(None)


def test_a_table_with_a_continuous_target_is_sampled_without_its_weights():
    sample = fewer_rows(numbered(np.arange(100) / 7, weights=np.ones(100)), 10, 0)
    assert (len(sample), sample.weights) == (10, None)
    np.testing.assert_array_equal(sample.y, sample.table.values[:, 0] / 7)


def test_factors_multiply_the_rows_own_weights():
    y, factors = np.array([0, 1]), np.array([2.0, 3.0])
    assert reweighted(numbered(y, ["a", "b"]), factors).weights.tolist() == [2, 3]
    assert reweighted(numbered(y, ["a", "b"], np.array([5.0, 0.0])), factors).weights.tolist() == [10, 0]
