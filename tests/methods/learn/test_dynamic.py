"""Dynamic integration, against a plain definition in exact arithmetic."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.dummy import DummyClassifier
from sklearn.naive_bayes import GaussianNB

import featwise as fw
from featwise.errors import InputError
from featwise.methods.learn.dynamic import DynamicIntegration
from featwise.operations.dynamic import RULES, LocalErrors, integrate
from featwise.operations.structure import Chain
from featwise.table import as_table, labelled
from tests.support import base_table, mixed_frame


def members():
    return [fw.NaiveBayes(), fw.Tree(3), fw.KNN(3)]


def always(label):
    return DummyClassifier(strategy="constant", constant=label)


def plain_vote(row, votes, reference, wrong, k, rule):
    distances = np.abs(reference - row)
    near = np.argsort(distances, kind="stable")[:k]
    pull = [1 / Fraction(distances[i] + 1e-9) for i in near]
    errors = [sum(w for w, i in zip(pull, near, strict=True) if column[i]) / sum(pull) for column in wrong.T]
    weights = [1 - e if rule == "dv" or e <= (min(errors) + max(errors)) / 2 else 0 for e in errors]
    if rule == "ds" or not any(weights):
        weights = [int(m == errors.index(min(errors))) for m in range(len(errors))]
    shares = [Fraction(sum(w for w, v in zip(weights, votes, strict=True) if v == c)) / sum(weights) for c in range(3)]
    return shares, next(v for w, v in zip(weights, votes, strict=True) if w and shares[v] == max(shares))


@pytest.mark.parametrize("rule", RULES)
@given(seed=st.integers(0, 999), size=st.integers(1, 5), k=st.integers(1, 6))
def test_votes_and_ties_follow_the_definition(rule, seed, size, k):
    rng = np.random.default_rng(seed)
    reference, rows = rng.integers(0, 9, 12).astype(float), rng.integers(0, 9, 20) + 0.5
    wrong, votes = rng.random((12, size)) < 0.6, rng.integers(0, 3, (size, 20))
    local = LocalErrors(Chain(()), reference[:, None], wrong, np.ones(12), k)
    shares = integrate(list(np.eye(3)[votes]), as_table(rows[:, None]), local, rule)
    for i, row in enumerate(rows):
        expected, winner = plain_vote(row, votes[:, i], reference, wrong, k, rule)
        assert shares[i] == pytest.approx(np.array(expected, float), abs=1e-8)
        assert shares[i].argmax() == winner


@pytest.mark.parametrize("rule", RULES)
def test_each_classifier_decides_where_it_is_right(rule):
    X = np.arange(100.0)[:, None]
    model = DynamicIntegration([("a", always("low")), ("b", always("high"))], rule=rule)
    model.fit(X, np.where(X[:, 0] < 30, "low", "high"))
    assert model.predict([[-5], [20.5], [40.5], [200]]).tolist() == ["low", "low", "high", "high"]
    assert model.errors_.tolist() == [0.7, 0.3]


@pytest.mark.parametrize("rule", RULES)
def test_ties_and_zero_weights_go_to_the_lower_overall_error(rule):
    X, y = np.arange(30.0)[:, None], np.repeat([0, 1, 2], [5, 15, 10])
    model = DynamicIntegration([always(0), always(1)], rule=rule, n_neighbors=2).fit(X, y)
    assert model.predict([[4.5], [27.5]]).tolist() == [1, 1]


def test_errors_are_those_on_held_out_rows():
    X = np.random.default_rng(0).normal(size=(400, 3))
    assert DynamicIntegration([fw.KNN(1)]).fit(X, np.arange(400) % 2).errors_ == pytest.approx([0.5], abs=0.08)


def test_balanced_errors_count_each_class_the_same():
    X, y = np.arange(100.0)[:, None], (np.arange(100) % 10 == 0).astype(int)
    plain, even = (DynamicIntegration([always(0), always(1)], balanced=b).fit(X, y) for b in (False, True))
    assert even.errors_ == pytest.approx([0.5, 0.5])
    assert (plain.predict([[50.5]]), even.predict([[50.5]])) == (0, 1)


def test_rows_without_weight_do_not_count():
    X, y = base_table()
    weighted = DynamicIntegration(members()).learn(labelled(as_table(X), y, np.arange(120) < 80))
    assert weighted.predict_proba(X) == pytest.approx(
        DynamicIntegration(members()).fit(X[:80], y[:80]).predict_proba(X)
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "change",
    [lambda X: X + 1e9, lambda X: X * [1e6, 1, 1, 1, 1, 1], sparse.csr_array,
     lambda X: np.c_[X, np.full(120, 0.1), np.full(120, np.nan)]],
)  # fmt: skip
def test_offsets_scales_and_constants_change_nothing(change):
    X, y = base_table()
    pool = [always(0), always(1), fw.KNN(3)]
    expected = DynamicIntegration(pool, rule="dv").fit(X[:80], y[:80]).predict_proba(X[80:])
    result = DynamicIntegration(pool, rule="dv").fit(change(X)[:80], y[:80]).predict_proba(change(X)[80:])
    assert result == pytest.approx(expected, abs=1e-5)


def test_a_one_row_class_and_threads_do_no_harm():
    X, y = base_table()
    y[0] = 2
    one, two = (DynamicIntegration(members(), n_jobs=jobs).fit(X, y).predict_proba(X + 0.1) for jobs in (1, 2))
    assert np.array_equal(one, two)
    assert one.shape == (120, 3)
    assert (one.argmax(axis=1) == y).mean() > 0.85


@pytest.mark.parametrize("space", ["pca", "par", "npar", fw.NoReduction()])
def test_an_extracted_space_is_used_and_exported(space):
    X, y = mixed_frame()
    new = X[100:].assign(colour="green")
    model = DynamicIntegration([fw.Tree(1), fw.KNN(1), fw.NaiveBayes()], rule="dv", space=space).fit(X[:100], y[:100])
    assert model.local_errors_.reference.shape[1] == 1 or space != "par"
    np.testing.assert_allclose(model.export().compute(model._conform(new)), model.predict_proba(new), atol=1e-15)
    assert model.score(new, y[100:]) >= 0.7


@pytest.mark.parametrize("member", ["knn", (), ("name", None)])
def test_a_member_that_is_no_classifier_is_refused(member):
    with pytest.raises(InputError, match="classifier"):
        DynamicIntegration([member]).fit(*base_table())


def test_the_users_own_classifiers_predict_but_cannot_be_saved():
    model = DynamicIntegration([GaussianNB(), fw.KNN()]).fit(*mixed_frame())
    assert model.score(*mixed_frame()) > 0.9
    with pytest.raises(InputError, match="GaussianNB cannot be saved"):
        model.export()


@pytest.mark.parametrize(
    "settings", [{"estimators": []}, {"estimators": fw.KNN()}, {"rule": "best"}, {"space": "lda"}, {"n_neighbors": 0}]
)
def test_bad_parameters_are_named(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        DynamicIntegration(**{"estimators": members(), **settings}).fit(*base_table())


@pytest.mark.parametrize(
    "damage",
    [{"n_neighbors": 121}, {"errors": np.zeros((119, 3))}, {"errors": np.zeros((120, 2))}, {"weights": np.zeros(120)},
     {"errors": np.full((120, 3), 2)}, {"reference": np.zeros((120, 5))}, {"reference": np.full((120, 6), np.nan)}],
)  # fmt: skip
def test_a_damaged_operation_is_refused(damage):
    model = DynamicIntegration(members()).fit(*base_table())
    with pytest.raises(InputError, match="inconsistent"):
        replace(model.export(), local_errors=replace(model.local_errors_, **damage)).output(model.schema_)
