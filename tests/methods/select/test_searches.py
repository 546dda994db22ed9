"""Each search, on criteria whose best subset is known."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_wine
from sklearn.tree import DecisionTreeClassifier

from featwise import CriterionSelector, WrapperSelector
from featwise.errors import FeatwiseWarning, InputError
from featwise.lab.examples import monk
from featwise.methods.select.searching import SEARCHES
from tests.support import base_table, mixed_frame

pytestmark = pytest.mark.filterwarnings("ignore::featwise.errors.FeatwiseWarning")


def search(value, width, name, **parameters):
    """Run a search on ``value(set of columns)``. Each column starts with its own number, which gives it away."""
    X = np.arange(width) + np.arange(4)[:, None]
    selector = CriterionSelector(lambda X, y: value(set(X[0].astype(int).tolist())), search=name, **parameters)
    return selector.fit(X, [0, 1, 0, 1])


def chosen(selector):
    return selector.get_support(indices=True).tolist()


def scatter_ratio(X, y):
    residuals = X - np.array([X[y == c].mean(axis=0) for c in range(y.max() + 1)])[y]
    within, centred = residuals.T @ residuals, X - X.mean(axis=0)
    return np.trace(np.linalg.solve(within, centred.T @ centred - within))


@pytest.mark.parametrize("name", SEARCHES)
def test_every_search_runs_on_every_criterion(name):
    X, y = base_table()
    for selector in (WrapperSelector(), CriterionSelector(), CriterionSelector(scatter_ratio)):
        assert chosen(selector.set_params(search=name, n_features_to_select=2, n_iterations=60).fit(X, y)) == [2, 4]
    assert chosen(CriterionSelector(search=name).fit(X, y)) == [2, 4]


@pytest.mark.parametrize("name", SEARCHES)
@given(st.integers(0, 999), st.integers(1, 6), st.integers(0, 5), st.booleans())
def test_the_answer_is_the_best_allowed_subset_that_was_scored(name, seed, least, extra, keep):
    values, seen = np.random.default_rng(seed).random(64), []

    def value(columns):
        seen.append(frozenset(columns))
        return values[sum(1 << j for j in columns)]

    sizes = least, least + extra
    selector = search(value, 6, name, n_features_to_select=sizes, keep=[3] * keep, n_iterations=8, penalty=0.05)
    assert len(seen) == len(set(seen)) == selector.n_evaluations_
    assert not keep or all(3 in subset for subset in seen)
    answer = frozenset(chosen(selector))
    allowed = [s for s in seen if (len(s) == len(answer) if name == "branch_and_bound" else True)]
    allowed = [s for s in allowed if sizes[0] <= len(s) <= sizes[1]]
    assert answer == max(allowed, key=lambda s: value(s) - 0.05 * len(s))


def test_exhaustive_search_scores_every_subset_and_prefers_the_smaller():
    selector = search(lambda s: float({1, 3} <= s), 5, "exhaustive", penalty=0)
    assert (chosen(selector), selector.n_evaluations_) == ([1, 3], 31)


@pytest.mark.parametrize(("name", "width"), [("exhaustive", 40), ("backward", 3000), ("branch_and_bound", 300)])
def test_hopeless_searches_are_refused_at_once(name, width):
    with pytest.raises(InputError, match=r"max_evaluations|at most 200"):
        search(lambda _: pytest.fail("scored"), width, name, n_features_to_select=(10, 20))


def misleading(columns):
    """Column 1 is the best alone, and does harm once 2 and 3 are both there."""
    together = {2, 3} <= columns
    return (
        10 * together
        + (1 in columns) * (-1 if together else 5)
        + sum(j in columns for j in (2, 3))
        + (4 in columns) / 2
    )


def test_floating_search_takes_back_a_step_but_never_a_kept_column():
    assert chosen(search(misleading, 6, "forward", n_features_to_select=4, keep=[0])) == [0, 1, 2, 3]
    selector = search(misleading, 6, "floating", n_features_to_select=4, keep=[0])
    assert chosen(selector) == [0, 2, 3, 4]
    assert ("x1",) in selector.path_["removed"].tolist()


def test_a_range_is_searched_to_its_end_where_auto_stops():
    def value(columns):
        return (0 in columns) + 5 * ({1, 2} <= columns)

    assert chosen(search(value, 5, "forward")) == [0]
    assert chosen(search(value, 5, "forward", n_features_to_select=(1, 4))) == [0, 1, 2]


def test_compound_operators_reach_the_answer_in_fewer_scores():
    def value(columns):
        return sum(1 if j < 12 else -1 for j in columns)

    plain, compound = (search(value, 20, "best_first", compound=flag) for flag in (False, True))
    assert chosen(plain) == chosen(compound) == list(range(12))
    assert compound.n_evaluations_ < plain.n_evaluations_ / 2


@pytest.mark.parametrize("name", ["annealing", "genetic"])
def test_random_searches_find_a_needle_and_repeat(name):
    def value(columns):
        return -len(columns ^ {1, 5, 6, 12}) / 20

    first, again, other = (search(value, 16, name, random_state=seed) for seed in (0, 0, 1))
    assert chosen(first) == chosen(other) == [1, 5, 6, 12]
    assert first.path_.equals(again.path_)
    assert not first.path_.equals(other.path_)


@pytest.mark.parametrize(
    ("size", "columns", "ratio"), [(2, [6, 9], 5.388657), (3, [6, 9, 12], 7.966560), (5, [3, 6, 9, 11, 12], 9.796690)]
)
def test_branch_and_bound_on_wine(size, columns, ratio):
    selector = CriterionSelector(n_features_to_select=size).fit(*load_wine(return_X_y=True))
    assert chosen(selector) == columns
    assert selector.score_ == pytest.approx(ratio, abs=1e-6)
    assert size < 5 or selector.n_evaluations_ < 1287 / 2


@given(st.integers(0, 999), st.integers(1, 6))
def test_branch_and_bound_finds_the_optimum(seed, size):
    rng, y = np.random.default_rng(seed), np.arange(60) % 3
    X = (rng.normal(size=(60, 7)) + rng.normal(size=(3, 7))[y]) @ rng.normal(size=(7, 7))
    best = max(scatter_ratio(X[:, subset], y) for subset in combinations(range(7), size))
    assert CriterionSelector(n_features_to_select=size).fit(X, y).score_ == pytest.approx(best)


def test_scatter_copes_with_a_singular_matrix_and_with_levels():
    X, y = base_table()
    assert chosen(CriterionSelector(n_features_to_select=2).fit(np.c_[X, X[:, 2]], y)) in ([2, 4], [4, 6])
    assert chosen(CriterionSelector(n_features_to_select=1).fit(np.c_[X, y], y)) == [6]
    names = CriterionSelector(n_features_to_select=3).fit(*mixed_frame()).get_feature_names_out()
    assert names.tolist() == ["c", "e", "colour"]


@pytest.mark.parametrize(
    ("problem", "name", "expected"),
    [
        (1, "best_first", [0, 1, 4]),
        (1, "best_first_backward", [0, 1, 4]),
        (3, "best_first", [1, 3, 4]),
        (3, "best_first_backward", [1, 3, 4]),
        (1, "forward", [4]),
    ],
)
def test_monk(problem, name, expected):
    frame = monk(problem)
    selector = WrapperSelector(DecisionTreeClassifier(), search=name).fit(frame.iloc[:, :-1], frame.iloc[:, -1])
    assert chosen(selector) == expected


def test_the_budget_ends_a_search_with_its_best():
    with pytest.warns(FeatwiseWarning, match="stopped at max_evaluations"):
        selector = search(len, 10, "forward", max_evaluations=19)
    assert (chosen(selector), selector.n_evaluations_, selector.finished_) == ([0, 1], 19, False)
