import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import featwise as fw
from featwise.advisor.problem import CLASSIFIERS
from featwise.methods.training import train
from featwise.table import as_table, labelled
from tests.support import base_table, mixed_frame


def wine(gaps=False):
    X, y = load_wine(return_X_y=True)
    if gaps:
        X[np.random.default_rng(0).random(X.shape) < 0.1] = np.nan
    return X[::2], y[::2], X[1::2]


@pytest.mark.parametrize(
    ("ours", "theirs", "gaps", "tolerance"),
    [
        (fw.KNN(5), KNeighborsClassifier(5), False, 1e-8),
        (fw.NaiveBayes(), GaussianNB(var_smoothing=0.03), False, 1e-9),
        (fw.Logistic(), LogisticRegression(), False, 5e-3),
        (fw.LDA(1e-9), LinearDiscriminantAnalysis(solver="lsqr"), False, 1e-5),
        (fw.Tree(3), DecisionTreeClassifier(criterion="entropy", max_depth=3, random_state=0), True, 1e-12),
        (fw.Forest(n_trees=20), RandomForestClassifier(20, random_state=0), True, 1e-12),
    ],
)
def test_probabilities_are_scikit_learns(ours, theirs, gaps, tolerance):
    X, y, new = wine(gaps)
    z_scores = ours.encoding(as_table(X)).compute  # To the last bit, since a value may sit on a tree's threshold.
    expected = theirs.fit(z_scores(as_table(X)), y).predict_proba(z_scores(as_table(new)))
    np.testing.assert_allclose(ours.set_params(balanced=False).fit(X, y).predict_proba(new), expected, atol=tolerance)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_svm_decides_as_libsvm_does(classes):
    X, y, new = wine()
    y, scaler = y % classes, StandardScaler().fit(X)
    expected = SVC(C=2).fit(scaler.transform(X), y).predict(scaler.transform(new))
    np.testing.assert_array_equal(fw.SVM(balanced=False).fit(X, y).predict(new), expected)


@pytest.mark.parametrize("gaps_in_training", [False, True])
def test_exported_boosting_is_lightgbms(gaps_in_training):
    X, y, _ = wine(gaps_in_training)
    model, new = fw.Boosting(20).fit(X, y), as_table(wine(True)[2])
    np.testing.assert_allclose(model.export().apply(new).values, model.scores(new), atol=1e-12)


@pytest.mark.parametrize("model", [fw.Logistic(), fw.LDA(0.3)])
def test_a_wide_table_solved_in_its_row_space_gives_the_same(model):
    rng = np.random.default_rng(0)
    X, y, new = rng.normal(size=(30, 50)), np.arange(30) % 3, rng.normal(size=(10, 50))
    wide = model.fit(X, y).predict_proba(new)
    # Twice the rows are no longer wide; the penalty must double with them.
    model.set_params(**({"C": 0.5} if isinstance(model, fw.Logistic) else {}))
    np.testing.assert_allclose(wide, model.fit(np.vstack([X, X]), np.r_[y, y]).predict_proba(new), atol=5e-3)


@pytest.mark.parametrize("key", CLASSIFIERS)
def test_an_offset_a_constant_and_sparse_input_change_nothing(key):
    X, y = base_table()
    expected = fw.build(key).fit(X[40:], y[40:]).predict(X[:40])
    assert (expected == y[:40]).mean() > 0.75
    for changed in (X + 1e9, sparse.csr_matrix(X), np.c_[X, np.full(120, 0.1), np.full(120, np.nan)]):
        assert (fw.build(key).fit(changed[40:], y[40:]).predict(changed[:40]) == expected).mean() >= 0.9


@pytest.mark.parametrize("key", CLASSIFIERS)
def test_a_class_without_training_rows_gets_a_zero(key):
    X, _ = mixed_frame()
    data = labelled(as_table(X), np.arange(120) % 3)
    scores = train(fw.build(key), data.rows(data.y != 1)).scores(data.table)
    assert (scores[:, 1] == 0).all()
    np.testing.assert_allclose(scores.sum(axis=1), 1)


@pytest.mark.parametrize("key", ["logistic", "tree", "forest(trees=10)", "boosting(rounds=10)"])
def test_a_large_sparse_table_stays_sparse(key, monkeypatch):
    y = np.arange(300) % 2
    X = sparse.hstack([sparse.random(300, 10_000, 0.001, rng=0), *[y[:, None]] * 300], "csr")
    monkeypatch.setattr("featwise.table.table.MAX_DENSE_CELLS", 1000)
    model = fw.build(key)[0].fit(X, y)
    assert (model.export().apply(as_table(X)).values.argmax(axis=1) == y).all()
