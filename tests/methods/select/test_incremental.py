"""The criteria that never refit must give the scores of those that do."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from featwise import KNN, LDA, NaiveBayes, WrapperSelector
from featwise.kernels.subset_neighbours import subset_neighbours
from featwise.methods.select.criteria import covariance, split, validated
from tests.support import base_table, mixed_frame

pytestmark = pytest.mark.filterwarnings("ignore::featwise.errors.FeatwiseWarning")
PLAIN = [KNeighborsClassifier(3), GaussianNB(), LinearDiscriminantAnalysis(), KNN(), NaiveBayes(), LDA()]
VARIANTS = [
    KNeighborsClassifier(4, weights="distance"),
    GaussianNB(var_smoothing=0.1),
    LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.3),
    KNN(4, by_distance=True, balanced=False),
]


def awkward():
    """Three uneven classes, one of a single row; small whole numbers, a copy, and columns that are all but constant."""
    rng = np.random.default_rng(3)
    y = np.repeat([0, 1, 2], [50, 29, 1])
    counts = rng.integers(3, size=(80, 2)) + y[:, None]
    return np.c_[counts, counts[:, 0], np.arange(80) == 7, y * 0.1, rng.normal(size=80) * 1e6, rng.normal(size=80)], y


def unscaled():
    X, y = load_breast_cancer(return_X_y=True)
    return X[::4, :20], y[::4]


def nominal():
    rng = np.random.default_rng(4)
    frame = pd.DataFrame(rng.choice(list("abcd"), (90, 5), p=[0.5, 0.3, 0.19, 0.01]))
    return frame, (frame[0] == frame[1]).to_numpy()


def scores_both_ways(model, X, y, weights=None, **parameters):
    """Score single additions and removals, swaps and distant subsets."""
    results = []
    for incremental in (True, False):
        selector = WrapperSelector(model, incremental=incremental, cv=3, **parameters)
        data = selector.read(X, y, weights)
        width = data.table.schema.width
        criterion = selector._criterion(data, np.arange(width), 0)
        assert selector.incremental_ == incremental
        singles = [(j,) for j in range(min(width, 7))]
        batches = [((), singles), (range(width), singles[::2]), ((0, 3), [(), (1,), (0, 2), (3, 1, 2), (0, 3, 4)])]
        results.append(np.concatenate([criterion.scores(frozenset(base), moves) for base, moves in batches]))
    return results


@pytest.mark.parametrize("table", [mixed_frame, awkward, unscaled, nominal])
@pytest.mark.parametrize("model", PLAIN + VARIANTS, ids=str)
def test_scores_equal_those_of_refitting(model, table):
    quick, slow = scores_both_ways(model, *table())
    assert np.isfinite(slow).sum() > 10
    np.testing.assert_allclose(quick, slow, atol=1e-12)


@pytest.mark.parametrize("scoring", ["neg_log_loss", "f1_macro"])
@pytest.mark.parametrize("model", PLAIN, ids=str)
def test_probabilities_and_weights_do_too(model, scoring):
    X, y = base_table()
    quick, slow = scores_both_ways(model, X, y + (X[:, 0] > 1), np.arange(120) % 5 / 2, scoring=scoring)
    assert np.isfinite(slow).all()
    np.testing.assert_allclose(quick, slow, atol=1e-8)


@pytest.mark.parametrize("model", PLAIN, ids=str)
def test_a_table_too_large_to_store_by_fold_scores_the_same(model, monkeypatch):
    X, y = mixed_frame()
    y[:7] = "no"  # With even classes an imputed mean lies on the boundary, where rounding decides.
    stored = scores_both_ways(model, X, y)[0]
    monkeypatch.setattr(validated, "STORED_CELLS", 0)
    monkeypatch.setattr(covariance, "_STORED_COLUMNS", 0)
    for scores in scores_both_ways(model, X, y):
        np.testing.assert_allclose(scores, stored, atol=1e-12)


@pytest.mark.parametrize("model", PLAIN, ids=str)
def test_nothing_is_refitted_on_continuous_data(model, monkeypatch):
    monkeypatch.setattr(split.Split, "fit", lambda *_: pytest.fail("refitted"))
    selector = WrapperSelector(model, search="floating_backward", n_features_to_select=2).fit(*base_table())
    assert selector.get_support(indices=True).tolist() == [2, 4]


@pytest.mark.parametrize("direction", ["forward", "backward"])
@pytest.mark.parametrize("model", [*PLAIN[:3], DecisionTreeClassifier(random_state=0)], ids=str)
def test_the_answer_is_scikit_learns(model, direction):
    (X, y), cv = load_iris(return_X_y=True), StratifiedKFold(3)
    common = {"n_features_to_select": 2, "cv": cv, "scoring": "accuracy"}
    ours = WrapperSelector(model, search=direction, **common).fit(X, y)
    theirs = SequentialFeatureSelector(model, direction=direction, **common).fit(X, y)
    assert ours.get_support().tolist() == theirs.get_support().tolist()
    assert ours.score_ == cross_val_score(model, ours.transform(X), y, cv=cv).mean()


@pytest.mark.parametrize(
    "scoring", ["balanced_accuracy", "roc_auc", "f1", "average_precision", "matthews_corrcoef", "neg_brier_score"]
)
def test_a_scoring_name_means_what_it_does_in_scikit_learn(scoring):
    (X, y), cv = base_table(), StratifiedKFold(4)
    y = np.where(X[:, 0] > 0.5, 0, y)  # The positive class is the rarest, and in scikit-learn it is 1.
    selector = WrapperSelector(GaussianNB(), cv=cv, scoring=scoring).fit(X, y)
    expected = cross_val_score(GaussianNB(), selector.transform(X), y, cv=cv, scoring=scoring).mean()
    assert selector.score_ == pytest.approx(expected)


def test_a_subclass_or_another_distance_is_refitted():
    class Contrary(GaussianNB):
        def predict(self, X):
            return 1 - super().predict(X)

    for model in (KNeighborsClassifier(p=1), Contrary()):
        selector = WrapperSelector(model, n_features_to_select=1).fit(*base_table())
        assert not selector.incremental_
    assert selector.get_support(indices=True)[0] not in (2, 4)


def test_threads_change_nothing():
    X = np.random.default_rng(0).normal(size=(1500, 12))
    selector = WrapperSelector(n_features_to_select=3)
    one, two = (clone(selector).set_params(n_jobs=n).fit(X, X[:, 0] > X[:, 5]).path_ for n in (1, 2))
    pd.testing.assert_frame_equal(one, two)


@given(st.integers(0, 999), st.integers(1, 150), st.integers(1, 20), st.integers(1, 9), st.booleans())
def test_the_kernel_finds_the_nearest_rows_and_breaks_ties_by_position(seed, n, n_test, k, whole):
    rng, k = np.random.default_rng(seed), min(k, n)
    train, test = (
        rng.integers(3, size=(5, size)) * 0.1 if whole else rng.normal(size=(5, size)) for size in (n, n_test)
    )
    base, masks = rng.random(5) < 0.7, rng.random((12, 5)) < 0.6
    masks[~masks.any(axis=1), 0] = True
    rows, squared = subset_neighbours(train, test, masks, base, k, 1e9)
    distances = np.einsum("mj,jit->mit", masks, np.square(test[:, :, None] - train[:, None, :]))
    expected = np.argsort(distances.round(9), axis=2, kind="stable")[:, :, :k]
    np.testing.assert_array_equal(rows, expected)
    np.testing.assert_allclose(squared, np.take_along_axis(distances, expected, axis=2), atol=1e-12)
