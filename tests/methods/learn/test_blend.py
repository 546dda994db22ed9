import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

import featwise as fw
from featwise.model.file import save
from featwise.operations.structure import Chain
from tests.support import base_frame, base_table


def uneven():
    """Three classes, with shares of 0.6, 0.3 and 0.1, which columns c and e tell apart."""
    X, _ = base_frame()
    y = np.repeat([0, 1, 2], [72, 36, 12])
    return X.assign(c=X["a"][::-1].to_numpy() + 2 * (y == 1), e=X["b"][::-1].to_numpy() + 3 * (y == 2)), y


@pytest.mark.parametrize("balanced", [True, False])
def test_given_weights_give_the_geometric_mean_of_the_lifts(balanced):
    (X, y), shares = uneven(), np.array([0.6, 0.3, 0.1])
    members = [fw.KNN(5), fw.LDA(balanced=False), GaussianNB()]
    model = fw.Blend(members, [0.2, 0.5, 0.6], balanced=balanced).fit(X, y)
    expected = shares
    for member, weight in zip(members, [0.2, 0.5, 0.6], strict=True):
        expected = expected * (member.fit(X, y).predict_proba(X) / shares + 0.02) ** weight
    np.testing.assert_allclose(model.predict_proba(X), expected / expected.sum(axis=1, keepdims=True), atol=1e-7)
    np.testing.assert_array_equal(model.predict(X), (expected / (shares if balanced else 1)).argmax(axis=1))


def test_fitted_weights_go_to_members_that_differ_and_not_to_one_that_guesses():
    rng = np.random.default_rng(0)
    y = np.arange(1000) % 2
    X = rng.normal(size=(1000, 3)) + np.outer(y, [1.5, 1.5, 0])
    members = {"x0": fw.LDA(), "x2": fw.KNN(), "x1": fw.LDA()}
    model = fw.Blend([fw.Staged(fw.Columns([name]), member) for name, member in members.items()]).fit(X, y)
    assert model.weights_[:2] == pytest.approx([0.5, 0.5], abs=0.05)
    assert model.feature_importances_ == pytest.approx([0.5, 0.5, 0], abs=0.1)


def test_weights_are_fitted_on_held_out_rows():
    """One neighbour is right about every row that it has seen."""
    y = np.arange(600) % 2
    X = np.random.default_rng(0).normal(size=(600, 5)) + y[:, None] / 2
    model = fw.Blend([fw.KNN(1), fw.LDA()]).fit(X, y)
    assert isinstance(model.estimators_[0], fw.LDA)
    assert model.weights_[0] >= 0.8


def test_a_tall_table_gives_its_weights_from_a_sample_and_its_members_all_the_rows():
    class Counting(GaussianNB):
        def fit(self, X, y, sample_weight=None):
            sizes.append(len(X))
            return super().fit(X, y, sample_weight)

    sizes, y = [], np.arange(60_000) % 20 == 0
    X = np.random.default_rng(0).normal(size=(len(y), 2)) + 1.5 * y[:, None]
    model = fw.Blend([fw.Staged(fw.Columns(["x0"]), Counting()), fw.Staged(fw.Columns(["x1"]), fw.LDA())]).fit(X, y)
    assert sizes == pytest.approx([16_000] * 5 + [60_000], abs=2)
    assert model.weights_ == pytest.approx([0.5, 0.5], abs=0.05)


def test_a_tall_table_suits_a_member_that_takes_no_weights():
    y = np.arange(25_000) % 20 == 0
    X = np.random.default_rng(0).normal(size=(len(y), 2)) + 1.5 * y[:, None]
    members = [fw.Staged(fw.Columns([name]), KNeighborsClassifier(100)) for name in ("x0", "x1")]
    assert fw.Blend(members).fit(X, y).weights_ == pytest.approx([0.5, 0.5], abs=0.05)


@pytest.mark.parametrize("weights", ["", ", weights=[0.5, 0.3, 0.2]"])
def test_a_saved_blend_predicts_as_the_fitted_one(weights, tmp_path):
    X, y = uneven()
    members = "anova(k=2) > kernel, anova(k=2) > rfm > svm, anova(k=2) > forest(trees=9, balanced=false)"
    fitted = fw.build(f"blend({members}{weights})")[0].fit(X, y)
    save(fw.Model(fitted.schema_, Chain(()), fitted.export(), fitted.classes_, fitted.calibration_), tmp_path / "m")
    loaded, new = fw.load(tmp_path / "m"), X + 0.3
    assert loaded.features_used == ["c", "e"]
    np.testing.assert_allclose(loaded.predict_proba(new[["c", "e"]]), fitted.predict_proba(new), atol=1e-12)
    np.testing.assert_array_equal(loaded.predict(new), fitted.predict(new))


def test_a_class_of_one_row_does_not_stop_the_weights_being_fitted():
    X, y = base_table()
    y[0] = 2
    model = fw.Blend([fw.KNN(), fw.LDA()]).fit(X, y)
    assert model.weights_.sum() == pytest.approx(1)
    assert (model.predict_proba(X).argmax(axis=1) == y).mean() > 0.85


@pytest.mark.parametrize("combiner", [fw.Blend, fw.Vote])
@pytest.mark.parametrize("numbers", [[1], 1, [[1], 1], ["a", 1], [-1, 1], [np.nan, 1], [0, 0]])
def test_bad_numbers_for_the_members_are_refused(combiner, numbers):
    with pytest.raises(fw.InputError, match="weights" if combiner is fw.Blend else "powers"):
        combiner([fw.KNN(), fw.LDA()], numbers).fit(*base_table())


@pytest.mark.parametrize("combiner", [fw.Blend, fw.Vote])
@pytest.mark.parametrize("members", [[], fw.KNN(), None])
def test_members_must_be_a_list(combiner, members):
    with pytest.raises(fw.InputError, match="list of at least one classifier"):
        combiner(members).fit(*base_table())
