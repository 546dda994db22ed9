import numpy as np
import pytest
from scipy import sparse
from scipy.stats import norm
from sklearn.datasets import load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import featwise as fw
from featwise.advisor.requirements import CLASSIFIERS
from featwise.methods.training import train
from featwise.operations.structure import Chain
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
    ],
)
def test_probabilities_are_scikit_learns(ours, theirs, gaps, tolerance):
    X, y, new = wine(gaps)
    encoded = ours.encoding(as_table(X)).compute  # To the last bit, since a value may sit on a tree's threshold.
    expected = theirs.fit(encoded(as_table(X)), y).predict_proba(encoded(as_table(new)))
    np.testing.assert_allclose(ours.set_params(balanced=False).fit(X, y).predict_proba(new), expected, atol=tolerance)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_svm_decides_as_libsvm_does(classes):
    X, y, new = wine()
    y, scaler = y % classes, StandardScaler().fit(X)
    expected = SVC(C=2, class_weight="balanced").fit(scaler.transform(X), y).predict(scaler.transform(new))
    np.testing.assert_array_equal(fw.SVM().fit(X, y).predict(new), expected)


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


@pytest.mark.parametrize("share", [0.01, 0.05, 0.3])
@pytest.mark.parametrize(
    "recipe",
    [
        "logistic",
        "lda",
        "bayes",
        "svm",
        "knn(k=200)",
        "tree(leaf=200)",
        "forest(trees=20, leaf=30)",
        "boosting(leaves=4)",
    ],
)
def test_a_rare_class_is_found_about_as_well_as_theory_allows(recipe, share):
    rng = np.random.default_rng(0)
    rows = 3000 if recipe == "svm" and share > 0.01 else 8000
    y, truth = rng.permutation(rows) < rows * share, np.arange(4000) % 2 == 0
    X, new = (rng.normal(size=(len(labels), 3)) + labels[:, None] for labels in (y, truth))
    called = fw.build(recipe).fit(X, y).predict(new)
    best = norm.cdf(np.sqrt(3) / 2)
    assert (called == truth).mean() > best - (0.08 if share == 0.01 else 0.04)
    assert 1 - called[~truth].mean() > best - 0.1


def rare_class(share, rows=3000):
    """Return training rows and labels, and new ones, with the same share of positives."""
    rng = np.random.default_rng(0)
    y, truth = rng.permutation(rows) < rows * share, np.arange(6000) < 6000 * share
    X, new = (rng.normal(size=(len(labels), 3)) + labels[:, None] for labels in (y, truth))
    return X, y, new, truth


@pytest.mark.parametrize("share", [0.01, 0.05])
@pytest.mark.parametrize("recipe", [*CLASSIFIERS, "rfm > kernel", "blend", "threshold(lda, at=0.4)"])
def test_probabilities_average_to_a_rare_class_s_share_and_few_rows_are_flagged(recipe, share):
    X, y, new, truth = rare_class(share)
    model = fw.build(recipe).fit(X, y)
    # The SVM's margins are no probabilities until an advisor has calibrated them.
    assert 0.65 < model.predict_proba(new)[:, 1].mean() / share < (3.5 if recipe == "svm" else 1.35)
    called = model.predict(new)
    assert share / 2 < called.mean() < 0.35  # The best rule flags a fifth.
    assert called[truth].mean() > 3 * called[~truth].mean()


@pytest.mark.parametrize("key", [*(key for key in CLASSIFIERS if key != "svm"), "blend(lda, knn, weights=[0.5, 0.5])"])
def test_balanced_changes_the_decision_and_not_the_probabilities(key):
    X, y, new, _ = rare_class(0.1, rows=400)
    even, plain = (fw.build(key)[0].set_params(balanced=balanced).fit(X, y) for balanced in (True, False))
    probabilities = plain.predict_proba(new)
    np.testing.assert_allclose(even.predict_proba(new), probabilities, atol=1e-12)
    np.testing.assert_array_equal(plain.predict(new), probabilities.argmax(axis=1))
    clear = np.abs(probabilities[:, 1] - 0.1) > 1e-9
    np.testing.assert_array_equal(even.predict(new)[clear], probabilities[clear, 1] > 0.1)


@pytest.mark.parametrize(("balanced", "probability"), [(False, 0.2), (True, 0.02 / (0.02 + 0.72))])
def test_a_threshold_is_on_the_score_and_leaves_the_probabilities(balanced, probability):
    X, y, new, _ = rare_class(0.1, rows=400)
    expected = fw.LDA().fit(X, y).predict_proba(new)
    model = fw.Threshold(fw.LDA(balanced=balanced), at=0.2).fit(X, y)
    np.testing.assert_allclose(model.predict_proba(new), expected, atol=1e-12)
    np.testing.assert_array_equal(model.predict(new), expected[:, 1] > probability)


SPLITTERS = ["tree", "forest(trees=20)", "forest(trees=20, extra=true)", "boosting(rounds=30)"]
DISTORTIONS = {
    "one huge cell": lambda x, row: np.where(row == 0, 999_999_999, x),
    "the largest float": lambda x, row: np.where(row == 0, -1.797e308, x),
    "mostly a code": lambda x, row: np.where((row >= 0) & (row % 5 > 1), 1e30, x),
    "an offset": lambda x, row: x + 1e9,
    "tiny": lambda x, row: x * 1e-45,
    "p-values": lambda x, row: 10 ** (-30 * x),
}


@pytest.mark.parametrize("recipe", SPLITTERS)
@pytest.mark.parametrize("distortion", DISTORTIONS)
def test_trees_find_a_split_whatever_the_sizes_of_the_values(recipe, distortion):
    X, new = np.random.default_rng(0).uniform(size=(2, 1000, 3))
    y, truth = X[:, 0] > 0.5, new[:, 0] > 0.5
    X[:, 0], new[:, 0] = DISTORTIONS[distortion](X[:, 0], np.arange(1000)), DISTORTIONS[distortion](new[:, 0], -1)
    model = fw.build(recipe)[0].fit(X, y)
    assert (model.predict(new) == truth).mean() > 0.96
    np.testing.assert_allclose(model.export().apply(as_table(new)).values, model.scores(as_table(new)), atol=1e-9)


@pytest.mark.parametrize("recipe", SPLITTERS)
def test_a_model_keeps_a_column_that_tells_only_by_being_filled_in(recipe):
    y = np.arange(200) % 2
    X = np.c_[np.where(y, 1.0, np.nan), np.random.default_rng(0).normal(size=200)]
    fitted = fw.build(recipe)[0].fit(X, y)
    assert (fw.Model(fitted.schema_, Chain(()), fitted.export(), fitted.classes_).predict(X) == y).all()


def test_boosting_takes_a_gap_that_training_never_had_for_a_typical_value():
    x = np.linspace(100, 200, 300)[:, None]
    assert fw.Boosting(20).fit(x, x[:, 0] > 120).predict([[np.nan]]).tolist() == [True]


@pytest.mark.parametrize("recipe", SPLITTERS[:2])
def test_trees_take_a_sparse_table_with_64_bit_indices_and_a_huge_cell(recipe):
    y = np.arange(300) % 2
    X = sparse.hstack([sparse.random(300, 10_000, 0.001, rng=0), *[1.0 + y[:, None]] * 300], "lil")
    X[0, 10_000:] = 999_999_999
    X = X.tocsr()
    X.indices, X.indptr = X.indices.astype(np.int64), X.indptr.astype(np.int64)
    assert (fw.build(recipe).fit(X[:200], y[:200]).predict(X[200:]) == y[200:]).all()


@pytest.mark.parametrize(
    "recipe", [*CLASSIFIERS, "blend", "vote", "threshold", "dynamic", "vote(anova(k=3) > lda, bayes)"]
)
def test_importances_point_to_the_columns_that_matter(recipe):
    X, y = base_table()
    importances = fw.build(recipe)[0].fit(X, y).feature_importances_
    assert importances.sum() == pytest.approx(1)
    assert set(np.argsort(importances)[-2:]) == {2, 4}


@pytest.mark.parametrize("model", [fw.Logistic(), fw.LDA()])
@pytest.mark.parametrize("rows", [slice(100), slice(None)], ids=["two classes", "three"])
def test_coefficients_in_the_users_units_give_the_probabilities(model, rows):
    X, y = (part[rows] for part in load_wine(return_X_y=True))
    margins = X @ model.fit(X, y).coef_.T + model.intercept_
    odds = np.exp(np.c_[np.zeros(len(X)), margins] if margins.shape[1] == 1 else margins)
    np.testing.assert_allclose(odds / odds.sum(axis=1, keepdims=True), model.predict_proba(X), atol=1e-9)


@pytest.mark.parametrize("recipe", [*CLASSIFIERS, "blend", "vote", "threshold", "dynamic"])
def test_rows_of_no_weight_teach_nothing(recipe):
    X, y = base_table()
    doubled = fw.build(recipe)[0].fit(np.r_[X, X], np.r_[y, 1 - y], sample_weight=np.repeat([5.0, 0.0], 120))
    np.testing.assert_allclose(doubled.predict_proba(X), fw.build(recipe)[0].fit(X, y).predict_proba(X), atol=1e-9)


@pytest.mark.parametrize(
    "model", [fw.Forest(n_trees=5), fw.Boosting(n_rounds=5), fw.Tree(), fw.Advisor(classifier="lda")]
)
def test_a_random_state_is_a_seed(model):
    X, y = base_table()
    first, second = (model.set_params(random_state=np.random.RandomState(1)).fit(X, y).predict_proba(X) for _ in "12")
    np.testing.assert_array_equal(first, second)


def test_a_plain_svm_suits_accuracy_on_a_rare_class():
    X, y, new, truth = rare_class(0.05, rows=2000)
    assert fw.SVM(balanced=False).fit(X, y).score(new, truth) > (~truth).mean() - 0.005
