"""Time of fitting the extractors, beside scikit-learn."""

import tracemalloc

import numpy as np
import pandas as pd
from scipy.linalg import subspace_angles
from sklearn.cluster import FeatureAgglomeration
from sklearn.decomposition import PCA, KernelPCA, TruncatedSVD
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from timing import compare, header, options

import featwise as fw


def table(n, p, classes=3):
    """Columns that share a few factors, with class means apart."""
    random, y = np.random.default_rng(0), np.arange(n) % classes
    X = random.standard_normal((n, p))
    X += (random.standard_normal((n, 10)) + np.eye(10)[y]) @ random.normal(0, 0.5, (10, p))
    return X, y


def same_span(ours, theirs):
    return ours.shape == theirs.shape and subspace_angles(ours, theirs).max() < 1e-5


def pca(args, label, X, count=None):
    peer = PCA(count, svd_solver="arpack") if count else PCA(0.95)  # For a count, "auto" would only approximate.
    name = f"PCA{f', {count} axes' if count else ''}, {label}"

    def ours(threads):
        return fw.PCAExtractor(count, n_jobs=threads).fit(X)

    def same(mine, theirs):
        return np.allclose(mine.explained_variance_ratio_, theirs[-1].explained_variance_ratio_)

    compare(name, ours, "StandardScaler + PCA", lambda _: make_pipeline(StandardScaler(), peer).fit(X), args, same)
    if args.more:
        compare(name, ours, "PCA alone, unscaled", lambda _: PCA(count or 0.95).fit(X), args)


def parametric(args, label, X, y):
    tall = len(X) > X.shape[1]  # On a wide table scikit-learn drops the directions with no scatter within classes.

    def ours(threads):
        return fw.ParametricExtractor(shrinkage=0 if tall else 0.05, n_jobs=threads).fit(X, y)

    def same(mine, theirs):
        return same_span((mine.components_ * mine.encoding_.gain).T, theirs.scalings_[:, : mine.n_components_])

    peer = LinearDiscriminantAnalysis(solver="eigen" if tall else "svd")
    compare(f"Par, {label}", ours, f"LDA ({peer.solver})", lambda _: peer.fit(X, y), args, same if tall else None)


def plain_nonparametric(X, y, threads, k=5, shrinkage=0.2):
    """Return the eigenvalues for a table of full rank."""
    x, labels = scale(X), np.unique(y)
    residuals = x - np.array([x[y == label].mean(axis=0) for label in labels])[y]
    values, vectors = np.linalg.eigh(residuals.T @ residuals / len(x))
    z = x @ (vectors / np.sqrt((1 - shrinkage) * values + shrinkage * values.mean()))
    searches = [NearestNeighbors(n_neighbors=k, n_jobs=threads).fit(z[y == label]) for label in labels]
    own, scatter = np.empty(len(z)), 0
    for label, search in zip(labels, searches, strict=True):
        own[y == label] = search.kneighbors()[0][:, -1]
    for label, search in zip(labels, searches, strict=True):
        outside = y != label
        distances, indices = search.kneighbors(z[outside])
        gaps = z[outside] - z[y == label][indices].mean(axis=1)
        weights = np.minimum(own[outside], distances[:, -1]) / (own[outside] + distances[:, -1])
        scatter += (gaps.T * weights) @ gaps
    return np.linalg.eigvalsh(scatter / len(z))[::-1]


def nonparametric(args, n, p):
    X, y = table(n, p)

    def ours(threads):
        return fw.NonparametricExtractor(n_jobs=threads).fit(X, y).eigenvalues_

    name = f"NPar, {n:,} × {p}"
    compare(name, ours, "NearestNeighbors", lambda threads: plain_nonparametric(X, y, threads), args, np.allclose)
    if n >= 20_000 and args.only in name:
        tracemalloc.start()
        ours(max(args.threads))
        megabytes = tracemalloc.get_traced_memory()[1] >> 20
        print(f"| {name}: peak memory of the fit | {max(args.threads)} | {megabytes} MB | | | | |")
        tracemalloc.stop()


def others(args):
    X = table(1500, 1000)[0]
    compare(
        "SVD, 20 axes, 1,500 × 1,000",
        lambda threads: fw.SVDExtractor(20, n_jobs=threads).fit(X).singular_values_,
        "TruncatedSVD (arpack)",
        lambda _: TruncatedSVD(20, algorithm="arpack").fit(X).singular_values_,
        args,
        np.allclose,
    )
    compare(
        "Kernel PCA, 20 axes, 1,500 × 30",
        lambda threads: fw.KernelPCAExtractor(20, n_jobs=threads).fit(X[:, :30]).eigenvalues_ * len(X),
        "KernelPCA (arpack)",
        lambda _: KernelPCA(20, kernel="rbf", eigen_solver="arpack").fit(scale(X[:, :30])).eigenvalues_,
        args,
        np.allclose,
    )
    compare(
        "Variable clustering, 1,500 × 1,000",
        lambda _: fw.VariableClustering(20, align_signs=False).fit(X).labels_,
        "FeatureAgglomeration",
        lambda _: FeatureAgglomeration(20, metric="cosine", linkage="average").fit(scale(X)).labels_,
        args,
        lambda mine, theirs: adjusted_rand_score(mine, theirs) == 1,
    )
    words = np.random.default_rng(0).zipf(1.2, (10_000, 60)) % 15_000
    texts = pd.DataFrame({"text": [" ".join(f"w{word}" for word in row) for row in words.tolist()]})
    compare(
        "Terms, 10,000 texts of 60 words",
        lambda _: fw.Terms().fit(texts).operation_.steps[0].branches[0].idf,
        "TfidfVectorizer",
        lambda _: TfidfVectorizer(min_df=2).fit(texts.text).idf_,
        args,
        np.allclose,
    )
    counts = fw.Terms().fit_transform(texts)
    compare(
        "LSI, 50 axes of those terms",
        lambda threads: fw.LSI(50, n_jobs=threads).fit(counts).singular_values_,
        "TruncatedSVD (arpack)",
        lambda _: TruncatedSVD(50, algorithm="arpack").fit(counts).singular_values_,
        args,
        np.allclose,
    )


def main():
    parser = options(__doc__)
    parser.add_argument("--more", action="store_true", help="add frames, and PCA without the scaling that ours does")
    args = parser.parse_args()
    header()
    for n, p in ((150, 4), (2_000, 50), (1_000, 800), (500_000, 5), (100_000, 200), (200, 20_000)):
        X, y = table(n, p)
        forms = {f"{n:,} × {p:,}": X}
        if args.more:
            forms[f"{n:,} × {p:,} frame"] = pd.DataFrame(X).add_prefix("x")
        for label, form in forms.items():
            pca(args, label, form)
            if p > 500:
                pca(args, label, form, 10)
            parametric(args, label, form, y)
    nonparametric(args, 500, 10)
    nonparametric(args, 20_000, 50)
    others(args)


if __name__ == "__main__":
    main()
