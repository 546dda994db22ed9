import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.io import arff
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.preprocessing import scale

from featwise import NonparametricExtractor, ParametricExtractor, PCAExtractor
from featwise.errors import FeatwiseWarning, InputError
from featwise.methods.extract import principal, scatter
from featwise.table import Labelled, as_table
from tests.methods.extract import reference
from tests.support import SHARED, base_frame, base_table, mixed_frame, needs_shared

each_extractor = pytest.mark.parametrize("make", [PCAExtractor, ParametricExtractor, NonparametricExtractor])
each_discriminant = pytest.mark.parametrize("make", [ParametricExtractor, NonparametricExtractor])


@needs_shared
def test_iris_reference_values():
    frame = pd.DataFrame(arff.loadarff(SHARED / "reference" / "iris.arff")[0])
    X, y = frame.iloc[:, :4], frame.iloc[:, 4].str.decode("ascii")
    assert_allclose(PCAExtractor().fit(X).eigenvalues_, [2.910818, 0.921221, 0.147353, 0.020608], atol=1e-6)
    assert_allclose(ParametricExtractor(shrinkage=0).fit(X, y).eigenvalues_, [32.271958, 0.277567], atol=1e-6)
    assert_allclose(ParametricExtractor().fit(X, y).eigenvalues_, [26.648847, 0.267684], atol=1e-6)
    local = NonparametricExtractor().fit(X, y)
    assert_allclose(local.eigenvalues_, [10.360198, 0.484374, 0.261525, 0.115865], atol=1e-6)
    assert_allclose(local.transform(X).iloc[0], [-6.197399, 0.139456], atol=1e-6)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(8, 40), st.integers(1, 60), st.integers(2, 4), st.integers(1, 8), st.sampled_from([0.5, 1, 3]))
def test_tall_and_wide_tables_follow_the_definitions(n, p, c, k, alpha):
    random = np.random.default_rng(n * p)
    y = np.r_[np.arange(n - 1) % c, c]  # The last class has one row.
    X = random.normal(size=(n, p)) * random.uniform(0.1, 9, p) + y[:, None] + random.choice([0, 500])
    assert_allclose(PCAExtractor().fit(X).eigenvalues_, reference.pca(X)[0], atol=1e-10)
    local = NonparametricExtractor(threshold=1, n_neighbors=k, alpha=alpha)
    for model, between in (
        (ParametricExtractor(), reference.parametric),
        (local, lambda z, y: reference.nonparametric(z, y, k, alpha)),
    ):
        values, features = reference.discriminants(X, y, between, model.shrinkage, model.power)
        assert_allclose(model.fit(X, y).eigenvalues_, values, atol=1e-9 * values[0])
        assert_allclose(model.transform(X), features, atol=1e-5)


@pytest.mark.parametrize("shared_from", [1, 1000])
def test_equally_near_neighbours_go_to_the_earlier_row(shared_from, monkeypatch):
    monkeypatch.setattr(scatter, "_SHARED_FROM_ROWS", shared_from)
    random = np.random.default_rng(0)
    X, y = random.integers(0, 3, (90, 3)).astype(float), np.r_[2, 3, 3, random.integers(0, 2, 87)]
    expected = reference.discriminants(X, y, reference.nonparametric, 0.2, 0.5)[0]
    assert_allclose(NonparametricExtractor().fit(X, y).eigenvalues_, expected)


def test_the_floor_on_the_scatter_within_classes():
    X, y = base_table()
    X[:, 0] = y
    expected = reference.discriminants(X, y, reference.parametric, 0, 0)[0]
    assert_allclose(ParametricExtractor(shrinkage=0).fit(X, y).eigenvalues_, expected, rtol=1e-6)


def test_same_answers_as_scikit_learn():
    X, y = load_wine(return_X_y=True)
    assert_allclose(PCAExtractor().fit_transform(X), PCA(0.95).fit_transform(scale(X)), atol=1e-9)
    ratio = ParametricExtractor(shrinkage=0).fit_transform(X, y) / LinearDiscriminantAnalysis().fit_transform(X, y)
    assert_allclose(np.abs(ratio), abs(ratio[0, 0]))


@pytest.mark.parametrize("shape", [(900, 320), (320, 900)])
@pytest.mark.parametrize("count", [3, 30])
def test_a_few_axes_of_a_large_table_are_exact(shape, count):
    X = np.random.default_rng(0).normal(size=shape)
    few, every = PCAExtractor(count).fit(X), PCAExtractor().fit(X)
    assert_allclose(few.components_, every.components_[:count], atol=1e-7)
    assert_allclose(few.explained_variance_ratio_, every.explained_variance_ratio_[:count])


@each_extractor
@pytest.mark.parametrize(
    ("change", "tolerance"),
    [
        (lambda X: X + 1e9, 1e-5),
        (lambda X: (X + 1e4).astype("f4"), 0.05),
        (np.asfortranarray, 1e-9),
        (sparse.csr_matrix, 1e-9),
        (lambda X: np.c_[X, np.full(120, 0.1)], 1e-9),
        (lambda X: np.c_[X, np.full(120, np.nan)], 1e-9),
        (lambda X: X[:, ::-1], 1e-9),
    ],
)
@pytest.mark.filterwarnings("error")
def test_what_makes_no_difference(make, change, tolerance):
    X, y = base_table()
    assert_allclose(make().fit_transform(change(X), y), make().fit_transform(X, y), atol=tolerance)


@each_extractor
def test_collinear_columns_add_no_axis(make):
    X, y = base_table()
    X = np.c_[X, X[:, 2], X[:, 0] - X[:, 4]]
    model = make(threshold=1).fit(X + 1e9, y)
    assert len(model.eigenvalues_) == (1 if make is ParametricExtractor else 6)
    assert_allclose(model.components_[:, 2], model.components_[:, 6], atol=1e-5)


@each_extractor
def test_a_wide_table_needs_no_square_of_its_columns(make):
    X, y = np.random.default_rng(0).normal(size=(20, 20_000)), np.arange(20) % 2
    make().fit(X[:, :30], y)
    tracemalloc.start()
    make().fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6 * X.nbytes


@each_extractor
def test_blocks_and_threads_make_no_difference(make, monkeypatch):
    X, y = base_table()
    whole = make().fit_transform(X, y)
    monkeypatch.setattr(principal, "_BLOCK_CELLS", 1)
    assert_allclose(make(n_jobs=1).fit_transform(X, y), whole, atol=1e-9)
    assert_array_equal(make(n_jobs=1).fit_transform(X, y), make(n_jobs=2).fit_transform(X, y))


@each_extractor
def test_levels_become_indicators_and_an_unseen_one_zeros(make):
    X, y = mixed_frame()

    def by_hand(frame):
        flags = [frame.colour == "red", frame.letter.isna(), frame.letter == "u", frame.letter == "v"]
        return np.column_stack([frame[list("abcdef")].fillna(X.c.mean()), *flags]).astype(float)

    model, new = make().fit(X, y), X.assign(letter="w", colour="green")
    assert_allclose(model.transform(new), make().fit(by_hand(X), y).transform(by_hand(new)), atol=1e-9)
    assert model.loadings_.index.tolist() == [*"abcdef", "colour=red", "letter is missing", "letter=u", "letter=v"]
    assert model.loadings_.columns.tolist() == model.get_feature_names_out().tolist()


@each_discriminant
@pytest.mark.parametrize("shrinkage", [0, 0.05])
def test_classes_without_spread_are_separated(make, shrinkage):
    X, y = base_table()
    for table, labels in ((np.c_[y, X[:, 0]], y), (np.array([[0], [1], [1]]), np.array([0, 1, 1]))):
        first = make(shrinkage=shrinkage).fit_transform(table, labels)[:, 0]
        assert first[labels == 0].max() < first[labels == 1].min()


@each_discriminant
def test_a_class_without_rows_is_ignored(make):
    X, y = base_table()
    gapped = make().learn(Labelled(as_table(X), 2 * y, np.arange(4)))
    assert_allclose(gapped.components_, make().fit(X, y).components_)


def test_equal_class_means_fall_back_to_principal_components():
    X, y = np.array([[0, 0], [0, 2], [1, 0], [1, 2]] * 5), np.array([0, 1, 1, 0] * 5)
    with pytest.warns(FeatwiseWarning, match="principal components"):
        features = ParametricExtractor().fit_transform(X, y)
    assert_allclose(features, PCAExtractor().fit_transform(X))


@each_extractor
@pytest.mark.parametrize("shape", [(6, 2), (6, 20)])
@pytest.mark.filterwarnings("ignore::featwise.errors.FeatwiseWarning")
def test_a_constant_table_gives_one_feature_of_zeros(make, shape):
    assert_array_equal(make().fit_transform(np.full(shape, 0.1), np.arange(6) % 2), np.zeros((6, 1)))


def test_a_sample_of_the_rows_estimates_the_local_scatter():
    random = np.random.default_rng(0)
    y = (np.arange(3000) < 60).astype(int)
    X = random.normal(size=(3000, 3)) + np.outer(y, [2, 0, 0])
    with pytest.warns(FeatwiseWarning, match="1,000 of the 3,000"):
        sampled = NonparametricExtractor(max_samples=1000).fit(X, y)
    assert_allclose(sampled.eigenvalues_, NonparametricExtractor().fit(X, y).eigenvalues_, rtol=0.15)


def test_reconstruction_loses_just_the_dropped_variance():
    X, _ = base_frame()
    X = X * [1, 2, 3, 4, 5, 6] + 100
    model = PCAExtractor(4).fit(X)
    back = model.inverse_transform(model.transform(X))
    assert back.columns.tolist() == X.columns.tolist()
    assert (((back - X) / X.std(ddof=0)) ** 2).mean().sum() == pytest.approx(model.eigenvalues_[4:].sum())


def test_a_count_overrides_the_threshold_and_is_clipped():
    X, y = base_table()
    assert PCAExtractor(2, threshold=1).fit(X).n_components_ == 2
    with pytest.warns(FeatwiseWarning, match="only 6"):
        assert PCAExtractor(10).fit_transform(X, y).shape == (120, 6)


@pytest.mark.parametrize(
    "parameters", [{"n_components": 0.9}, {"threshold": 95}, {"shrinkage": -1}, {"n_neighbors": 0}, {"alpha": "x"}]
)
def test_a_bad_parameter_is_named(parameters):
    with pytest.raises(InputError, match=next(iter(parameters))):
        NonparametricExtractor(**parameters).fit(*base_table())


def test_an_identifier_is_refused_before_it_fills_the_memory():
    with pytest.raises(InputError, match="identifiers"):
        PCAExtractor().fit(pd.DataFrame({"id": [f"u{i}" for i in range(9000)]}))
