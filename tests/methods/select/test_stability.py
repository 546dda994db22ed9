"""How often each column is chosen."""

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import SelectKBest

from featwise import ANOVA, CriterionSelector, L1Selector, build
from featwise.errors import InputError
from featwise.methods.select.stability import selection_frequency
from featwise.table import as_table
from tests.support import base_table, mixed_frame


@pytest.mark.parametrize("selector", [L1Selector(3), SelectKBest(k=3), build("anova(k=5) > l1(k=3)")], ids=str)
def test_useful_columns_are_chosen_every_time(selector):
    X, y = mixed_frame()
    shares = selection_frequency(selector, X, y, n_resamples=7)
    assert shares.index.tolist() == X.columns.tolist()
    assert shares[["c", "e"]].tolist() == [1, 1]
    assert shares.sum() == pytest.approx(3)
    pd.testing.assert_series_equal(selection_frequency(selector, as_table(X), y, n_resamples=7, n_jobs=1), shares)


def test_noise_is_unstable_and_the_seed_matters():
    X = np.random.default_rng(0).normal(size=(100, 50))
    first, second = (selection_frequency(ANOVA(2), X, np.arange(100) % 2, random_state=seed) for seed in (0, 1))
    assert first.max() < 0.7
    assert not first.equals(second)


def test_groups_stay_whole_and_no_row_repeats():
    (X, y), sizes = base_table(), set()

    def criterion(X, y, groups):
        sizes.update(np.unique(groups, return_counts=True)[1].tolist())
        assert len(np.unique(X[:, 0])) == len(X) == 60
        return X[y == 1].mean()

    selection_frequency(CriterionSelector(criterion, search="forward"), X, y, 4, groups=np.arange(120) // 6)
    assert sizes == {6}


def test_a_continuous_target():
    X, _ = base_table()
    assert selection_frequency(build("pearson(k=1)"), X, X[:, 1] + X[:, 0] / 9)["x1"] == 1


def test_what_is_no_selector_is_refused():
    with pytest.raises(InputError, match="not a selector"):
        selection_frequency("anova", *base_table())
