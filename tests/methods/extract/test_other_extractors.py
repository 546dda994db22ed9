import numpy as np
import pandas as pd
import pytest
import pywt
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.stats import ortho_group
from sklearn.cluster import FeatureAgglomeration
from sklearn.decomposition import KernelPCA
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

from featwise import (
    FourierExtractor,
    KernelPCAExtractor,
    ProjectionPursuit,
    SVDExtractor,
    VariableClustering,
    WaveletExtractor,
)
from featwise.errors import FeatwiseWarning, InputError
from featwise.methods.extract import svd
from featwise.operations.group_means import GroupMeans
from featwise.operations.spectrum import FourierSpectrum, WaveletSpectrum
from featwise.table import Schema
from tests.support import base_frame, base_table, mixed_frame

EXTRACTORS = [KernelPCAExtractor, ProjectionPursuit, SVDExtractor, VariableClustering]
SPECTRAL = [FourierExtractor, WaveletExtractor]
quick = settings(max_examples=30, deadline=None, derandomize=True)


@quick
@given(st.integers(1, 30), st.integers(1, 30), st.integers(1, 30), st.booleans())
def test_svd_loses_just_the_dropped_squares(n, p, k, as_sparse):
    X, k = np.random.default_rng(n).normal(1, 1, (n, p)), min(k, n, p)
    left, roots, _ = np.linalg.svd(X, full_matrices=False)
    model = SVDExtractor(k)
    features = model.fit_transform(sparse.csr_array(X) if as_sparse else X)
    assert_allclose(np.abs(features), np.abs(left * roots)[:, :k], atol=1e-7)
    assert ((model.inverse_transform(features) - X) ** 2).sum() == pytest.approx((roots[k:] ** 2).sum(), abs=1e-9)


def test_svd_by_share_and_beside_a_huge_offset():
    assert [SVDExtractor(threshold=t).fit(np.diag([8, 4, 4, 2])).n_components_ for t in (0.64, 0.65, 1)] == [1, 2, 4]
    X = base_table()[0] + 1e9
    assert_allclose(SVDExtractor(4).fit(X).singular_values_, np.linalg.svd(X, compute_uv=False)[:4], rtol=1e-5)


def test_svd_never_makes_a_sparse_table_dense():
    X = sparse.csr_array((np.arange(1.0, 21), (np.arange(20) * 7, np.arange(20) * 11)), shape=(30_000, 40_000))
    assert_allclose(SVDExtractor(3).fit(X).singular_values_, [20, 19, 18])
    assert SVDExtractor(threshold=0.25).fit_transform(X).shape == (30_000, 2)


def test_svd_says_when_it_stops_short_of_the_share(monkeypatch):
    monkeypatch.setattr(svd, "_GROWING_COUNTS", (2, 4))
    with pytest.warns(FeatwiseWarning, match="leading 4 axes"):
        assert SVDExtractor().fit(sparse.diags_array(0.99 ** np.arange(2100)).tocsr()).n_components_ == 4


@pytest.mark.parametrize("n", [60, 400])
def test_kernel_pca_agrees_with_scikit_learn_on_new_rows(n):
    X = np.random.default_rng(0).normal(size=(n + 20, 4))
    z = (X - X[:n].mean(axis=0)) / X[:n].std(axis=0)
    expected = KernelPCA(5, kernel="rbf", eigen_solver="dense").fit(z[:n]).transform(z[n:])
    assert_allclose(KernelPCAExtractor(5).fit(X[:n]).transform(X[n:]), expected, atol=1e-7)


def test_kernel_pca_samples_a_long_table():
    with pytest.warns(FeatwiseWarning, match="50 of the 120"):
        assert len(KernelPCAExtractor(max_samples=50).fit(base_table()[0]).operation_.steps[1].points) == 50


@pytest.mark.parametrize("seed", range(5))
def test_pursuit_finds_the_clusters_that_variance_hides(seed):
    random = np.random.default_rng(seed)
    sign = random.choice([-1, 1], 1000)
    X = np.c_[sign + random.normal(0, 0.3, 1000), random.normal(0, 3, (1000, 4))] @ ortho_group.rvs(5, 1, random)
    model = ProjectionPursuit(5).fit(X)
    features = model.transform(X)
    assert abs(np.corrcoef(features[:, 0], sign)[0, 1]) >= 0.9
    assert_allclose(np.cov(features.T, ddof=0), np.eye(5), atol=1e-9)
    assert_allclose(model.indices_, (np.log(np.cosh(features)).mean(axis=0) - 0.3746) ** 2)
    assert_allclose(model.inverse_transform(features), X, atol=1e-9)


def test_clustering_negates_opposed_columns_and_drops_constants():
    X, _ = base_frame()
    X = pd.DataFrame({"k": 0.1, "a": X.a, "b": X.b, "minus": 1e9 - 3 * X.a, "twin": X.a + 0.01 * X.d})
    model = VariableClustering().fit(X)
    features = model.transform(X)
    assert features.columns.tolist() == ["mean(a, -minus, twin)", "b"]
    assert model.labels_.tolist() == [-1, 0, 1, 0, 0]
    assert_allclose(features, scale(X[["a", "b"]]), atol=0.02)
    assert_allclose(model.loadings_.iloc[:, 0], np.array([0, 1, 0, -1, 1]) / 3)
    assert_allclose(model.inverse_transform(features), X, rtol=0, atol=0.05)


@quick
@given(st.integers(1, 12))
def test_unsigned_clustering_is_feature_agglomeration(k):
    X = np.random.default_rng(k).normal(size=(30, 12))
    theirs = FeatureAgglomeration(k, metric="cosine", linkage="average").fit(scale(X))
    assert adjusted_rand_score(VariableClustering(k, align_signs=False).fit(X).labels_, theirs.labels_) == 1
    assert VariableClustering(k).fit_transform(np.repeat(X[:, :2], 6, axis=1)).shape == (30, k)


@quick
@given(st.integers(1, 40))
def test_fourier_features_are_the_waves_that_they_name(width):
    X = np.random.default_rng(width).normal(size=(5, width))
    model = FourierExtractor(threshold=1).fit(X)
    waves = np.array(
        [
            getattr(np, name[:3])(2 * np.pi * int(name[3:]) * np.arange(width) / width)
            for name in model.get_feature_names_out()
        ]
    )
    waves /= np.linalg.norm(waves, axis=1, keepdims=True)
    assert_allclose(model.components_, waves, atol=1e-12)
    assert_allclose(model.transform(X), X @ waves.T, atol=1e-12)


@quick
@given(st.integers(1, 70), st.sampled_from(["fourier", "haar", "db4"]))
def test_all_the_coefficients_give_the_signal_back(width, basis):
    X = np.random.default_rng(width).normal(size=(5, width))
    model = FourierExtractor(threshold=1) if basis == "fourier" else WaveletExtractor(threshold=1, wavelet=basis)
    assert_allclose(model.inverse_transform(model.fit_transform(X)), X, atol=1e-9)


@pytest.mark.parametrize("make", SPECTRAL)
def test_the_strongest_coefficients_are_kept_and_the_rest_is_the_error(make):
    X = np.random.default_rng(0).normal(size=(50, 32)).cumsum(axis=1)
    model = make(6).fit(X)
    features = model.transform(X)
    assert_allclose((features**2).mean(axis=0), model.energies_[:6])
    assert ((model.inverse_transform(features) - X) ** 2).sum() / 50 == pytest.approx(model.energies_[6:].sum())
    if make is WaveletExtractor:
        every = np.hstack(pywt.wavedec(X, "haar"))
        assert_allclose(features, every[:, np.argsort(-(every**2).mean(axis=0))[:6]])


@pytest.mark.parametrize("make", SPECTRAL)
def test_columns_outside_the_signal_pass_through(make):
    X, _ = mixed_frame()
    model = make(2, columns=list("dcba")).fit(X)
    result = model.transform(X)
    assert result.columns.tolist()[2:] == ["e", "f", "colour", "letter"]
    assert result.colour.tolist() == X.colour.tolist()
    assert_allclose(result.iloc[:, :2], make(2).fit_transform(X[list("dcba")].fillna(X.c.mean())))
    assert model.inverse_transform(result).columns.tolist() == model.loadings_.index.tolist() == list("dcba")
    with pytest.raises(InputError, match="Take colour out"):
        make(columns=["a", "colour"]).fit(X)


@pytest.mark.parametrize("make", [KernelPCAExtractor, ProjectionPursuit, VariableClustering])
@pytest.mark.parametrize("change", [lambda X: X + 1e9, lambda X: np.c_[X, np.full(120, 0.1), np.full(120, np.nan)]])
@pytest.mark.filterwarnings("error")
def test_offsets_and_useless_columns_make_no_difference(make, change):
    X = np.random.default_rng(0).exponential(size=(120, 3))
    assert_allclose(make(2).fit_transform(change(X)), make(2).fit_transform(X), atol=1e-4)


@pytest.mark.parametrize("make", EXTRACTORS + SPECTRAL)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_wide_collinear_and_empty_tables(make):
    X = np.repeat(np.random.default_rng(0).normal(size=(8, 150)), 2, axis=1)
    assert np.linalg.matrix_rank(make(3).fit_transform(X)) == 3
    assert_array_equal(make().fit_transform(np.zeros((5, 3))), np.zeros((5, 1)))


@pytest.mark.parametrize(
    "operation",
    [
        FourierSpectrum(np.array([4])),
        WaveletSpectrum(np.array([0]), "nothing"),
        GroupMeans(np.array([0, 0, 1, 10**9]), np.ones(4)),
        GroupMeans(np.zeros(3, int), np.ones(3)),
    ],
)
def test_damaged_operations_are_refused(operation):
    with pytest.raises(InputError, match="inconsistent"):
        operation.output(Schema(4))
