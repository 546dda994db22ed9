"""The preparation steps beside their scikit-learn and pandas equivalents: ``fit_transform``, validation included."""

import warnings

import numpy as np
import pandas as pd
from sklearn import preprocessing as sk
from sklearn.cluster import DBSCAN, KMeans
from sklearn.covariance import EllipticEnvelope
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, SimpleImputer
from sklearn.neighbors import LocalOutlierFactor, NearestNeighbors
from timing import compare, header, options

import featwise as fw

SHAPES = {"small": (200, 10), "tall": (50_000, 50), "wide": (100, 2_000)}


def table(rows, width, gaps=0.0):
    rng = np.random.default_rng(0)
    X = rng.standard_t(5, size=(rows, width)) + rng.normal(size=(rows, 1))
    return np.where(rng.random(X.shape) < gaps, np.nan, X)


def close(ours, theirs):
    return np.allclose(np.asarray(ours, float), np.asarray(theirs, float), atol=1e-6, equal_nan=True)


def same_bins(ours, theirs):
    return close(ours.apply(lambda column: column.cat.codes) if isinstance(ours, pd.DataFrame) else ours, theirs)


def bins(strategy):
    return sk.KBinsDiscretizer(5, encode="ordinal", strategy=strategy)


def transformers(args, name, ours, peer, X, same=close):
    work = [lambda _, step=step: step.fit_transform(X) for step in (ours, peer)]
    compare(name, work[0], type(peer).__name__, work[1], args, same)


def column_steps(args):
    for label, shape in SHAPES.items():
        for form in (np.asarray, pd.DataFrame) if args.frames else (np.asarray,):
            X, gappy = form(table(*shape)), form(table(*shape, gaps=0.1))
            size = f"{label} {'frame' if form is pd.DataFrame else 'array'} {shape[0]:,} × {shape[1]:,}"
            quantiles = sk.QuantileTransformer(n_quantiles=64, output_distribution="normal")
            transformers(args, f"impute, {size}", fw.Imputer(), SimpleImputer(), gappy)
            transformers(args, f"impute median, {size}", fw.Imputer("median"), SimpleImputer(strategy="median"), gappy)
            transformers(args, f"zscore, {size}", fw.ZScoreNormaliser(), sk.StandardScaler(), X)
            transformers(args, f"minmax, {size}", fw.MinMaxNormaliser(), sk.MinMaxScaler(), X)
            transformers(args, f"quantile, {size}", fw.QuantileNormaliser(), quantiles, X, None)
            transformers(args, f"discretise depth, {size}", fw.BinDiscretizer(), bins("quantile"), X, same_bins)
            transformers(
                args, f"discretise width, {size}", fw.BinDiscretizer(5, "width"), bins("uniform"), X, same_bins
            )


def z_scores(X):
    return sk.StandardScaler().fit_transform(X)


def far_from_neighbours(X):
    distances = NearestNeighbors(n_neighbors=5).fit(z_scores(X)).kneighbors()[0][:, -1]
    first, third = np.quantile(distances, [0.25, 0.75])
    return distances > third + 3 * (third - first)


def outliers(args):
    X = table(5_000, 10)
    peers = [
        ("distance", fw.DistanceOutliers(), "NearestNeighbors", far_from_neighbours),
        ("dbscan", fw.DBSCANOutliers(2), "DBSCAN", lambda X: DBSCAN(2).fit_predict(z_scores(X)) < 0),
        ("lof", fw.LocalOutliers(), "LocalOutlierFactor", lambda X: LocalOutlierFactor().fit_predict(z_scores(X)) < 0),
    ]
    for key, step, name, peer in peers:
        work = (lambda _, step=step: step.fit(X).outliers_), (lambda _, peer=peer: peer(X))
        compare(f"outliers_{key}, 5,000 × 10", work[0], name, work[1], args, np.array_equal)
    few = X[:400]
    ellipsoids = (lambda _: fw.EllipsoidOutliers().fit(few)), (lambda _: EllipticEnvelope(random_state=0).fit(few))
    compare("outliers_ellipsoid, 400 × 10", ellipsoids[0], "EllipticEnvelope", ellipsoids[1], args)


def others(args):
    X = table(5_000, 20)
    products = sk.PolynomialFeatures(include_bias=False)
    transformers(args, "polynomial, 5,000 × 20", fw.ProductFeatures(), products, X)
    transformers(args, "discretise kmeans, 5,000 × 20", fw.BinDiscretizer(5, "kmeans"), bins("kmeans"), X, same_bins)
    transformers(args, "impute_model, 2,000 × 10", fw.ModelImputer(), IterativeImputer(), table(2_000, 10, 0.1), None)
    clusters = (lambda _: fw.ClusterCentres().fit(X).clusters_), (lambda _: KMeans(20, random_state=0).fit(z_scores(X)))
    compare("centres, 5,000 × 20", clusters[0], "KMeans", clusters[1], args, lambda a, b: close(a, b.labels_))
    sales = pd.DataFrame(table(100_000, 10)).add_prefix("c").assign(key=np.arange(100_000) % 1000)
    means = (lambda _: fw.Aggregator("key").merge(sales).iloc[:, :-1]), (lambda _: sales.groupby("key").mean())
    compare("aggregate, 100,000 × 10", means[0], "pandas groupby", means[1], args, close)


if __name__ == "__main__":
    parser = options(__doc__)
    parser.add_argument("--frames", action="store_true", help="also time the column steps on DataFrames")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    header()
    for part in (column_steps, outliers, others):
        part(arguments)
