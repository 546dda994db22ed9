"""Traps that other tools fall into, for every wrapper and embedded selector."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix

from featwise import build
from featwise.errors import FeatwiseWarning, InputError
from tests.support import base_frame, base_table

pytestmark = [pytest.mark.filterwarnings("error::RuntimeWarning")]
RECIPES = ["wrapper(", "wrapper(bayes, ", "wrapper(lda, ", "bnb(", "tree_select(", "forest_select(", "l1(", "rfe("]


@pytest.fixture(params=[*RECIPES, "boruta(rounds=12, trees=30, "])
def make(request):
    return lambda k=2, **parameters: build(f"{request.param}k={k})")[0].set_params(**parameters)


def chosen(selector):
    return selector.get_support(indices=True).tolist()


def changed(place, value):
    X, _ = base_table()
    X[place] = value
    return X


def test_awkward_numbers_hide_nothing(make):
    X, y = base_table()
    tables = [X + 1e9, (X + 1e4).astype("f4"), np.asfortranarray(X), csr_matrix(X), changed(np.s_[::10, 2], np.nan)]
    for table in [*tables, np.c_[X, np.full(120, 0.1), np.full(120, np.nan)]]:
        assert chosen(make().fit(table, y)) == [2, 4]
    with pytest.warns(FeatwiseWarning, match="Infinite values in x2"):
        assert chosen(make().fit(changed((3, 2), np.inf), y)) == [2, 4]
    assert chosen(make().fit(X[:, ::-1], y)) == [1, 3]


def test_frames_and_labels_of_any_kind(make):
    X, y = base_frame()
    X = X.astype("Float64").set_axis(range(1000, 1120))
    X.iloc[0, 0] = pd.NA
    X["letter"] = ["u", "v", None] * 40
    assert make().fit(X, pd.Series(np.where(y, "yes", "no"))).get_feature_names_out().tolist() == ["c", "e"]


def test_a_column_that_gives_the_class_away_wins(make):
    X, y = base_table()
    assert chosen(make(1).fit(np.c_[y, X[:, 0]], y)) == [0]


def test_an_identifier_does_not_win(make):
    X, y = base_frame()
    assert chosen(make(1).fit(X.assign(id=[f"u{i}" for i in range(120)]), y))[0] in (2, 4)


def test_counts_at_the_limits(make):
    X, y = base_table()
    with pytest.warns(FeatwiseWarning, match="only 6 features"):
        assert chosen(make(10).fit(X, y)) == list(range(6))
    assert chosen(make().fit(X[:, [2, 4]], y)) == [0, 1]
    assert chosen(make(3, keep=[0]).fit(X, y)) == [0, 2, 4]
    assert chosen(make(2, feature_groups=[[1, 2]]).fit(X, y)) == [1, 2, 4]


@pytest.mark.filterwarnings("ignore::featwise.errors.FeatwiseWarning")
def test_degenerate_tables_still_give_an_answer(make):
    X, y = base_table()
    assert len(chosen(make("auto").fit(np.ones((120, 3)), y))) == 1
    assert {2, 4} & set(chosen(make().fit(X, np.r_[2, y[1:]])))
    selector = make()
    data = selector.read(X, y)
    assert len(chosen(selector.learn(data.rows(data.y == 1)))) == 2


def test_a_continuous_target_is_refused(make):
    X, _ = base_table()
    with pytest.raises(InputError, match="looks continuous"):
        make().fit(X, X[:, 0])
