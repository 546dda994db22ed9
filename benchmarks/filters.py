"""Time the univariate rankers and the subset filters beside their peers: whole fits, validation included.

    python benchmarks/filters.py            the main rows, through NumPy and pandas, and at 200 rows
    python benchmarks/filters.py --slow     peers that take many seconds, and a huge sparse table
    python benchmarks/filters.py --corpus   real tables, against scikit-learn and Weka

featwise works out p-values when they are first read; the rows marked "with p-values" read them.
"""

import warnings

import fast_select
import mrmrs
import numpy as np
import pandas as pd
import polars as pl
from scipy import sparse, stats
from sklearn.feature_selection import SelectKBest, f_classif, f_regression, mutual_info_classif
from sklearn.linear_model import LogisticRegression
from timing import SHARED, compare, header, options, seconds
from weka import weka

import featwise as fw
from featwise.table import as_table

CORPUS = ["leukemia", "madelon", "shuttle", "telco-churn", "arrhythmia", "soybean", "plant-margin", "iris"]
NOMINAL = {"categorical_features": "all"}


def numeric(n, p):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=n)
    return rng.normal(size=(n, p)) + np.outer(y, np.arange(p) < 20) * rng.uniform(0.3, 1, p), y


def three_levels(n, p):
    X, y = numeric(n, p)
    return np.digitize(X, [-0.4, 0.6]), y


def close(ours, theirs):
    return np.allclose(ours, theirs, rtol=1e-6, atol=1e-6)


def scores(ranker, X, y, **parameters):
    return lambda threads: ranker(min(10, X.shape[1]), n_jobs=threads, **parameters).fit(X, y).scores_


def order(selector, count, X, y, **parameters):
    return lambda threads: selector(count, n_jobs=threads, **parameters).fit(X, y).order_


def k_best(function, X, y):
    return lambda _: SelectKBest(function, k=min(10, X.shape[1])).fit(X, y).scores_


def moments(n, p, args):
    X, y = numeric(n, p)
    measured, size = X[:, :5].sum(axis=1), f"{n:,} × {p:,}"
    for table, kind in ((X, ""), (pd.DataFrame(X).add_prefix("c"), ", pandas")):
        peer = k_best(f_classif, table, y)
        compare(f"ANOVA, {size}{kind}", scores(fw.ANOVA, table, y), "scikit-learn", peer, args, close)
        peer = k_best(f_regression, table, measured)
        compare(f"Regression F, {size}{kind}", scores(fw.ANOVA, table, measured), "scikit-learn", peer, args, close)
    tests = {
        fw.ANOVA: lambda: stats.f_oneway(X[y == 0], X[y == 1]),
        fw.TTest: lambda: stats.ttest_ind(X[y == 0], X[y == 1], equal_var=False),
        fw.AUC: lambda: stats.mannwhitneyu(X[y == 0], X[y == 1]),
        fw.Pearson: lambda: stats.pearsonr(X, y[:, None]),
        fw.Spearman: lambda: stats.pearsonr(stats.rankdata(X, axis=0), stats.rankdata(y)[:, None]),
    }
    for ranker, test in tests.items():
        compare(
            f"{ranker.__name__} with p-values, {size}",
            lambda threads, ranker=ranker: ranker(10, n_jobs=threads).fit(X, y).pvalues_,
            "SciPy",
            lambda _, test=test: test().pvalue,
            args,
            close,
        )
    compare(
        f"Logistic, {n:,} × 20",
        scores(fw.UnivariateLogistic, X[:, :20], y),
        "scikit-learn",
        lambda _: [LogisticRegression(C=1e9).fit(column[:, None], y) for column in X.T[:20]],
        args,
    )


def information_gain(n, p, args):
    X, y = three_levels(n, p)
    compare(
        f"Information gain, {n:,} × {p:,} three-level",
        scores(fw.InfoGain, X, y, **NOMINAL),
        "scikit-learn",
        lambda _: mutual_info_classif(X, y, discrete_features=True) / np.log(2),
        args,
        close,
    )


def subsets(n, p, args):
    (X, y), (codes, _), size = numeric(n, p), three_levels(n, p), f"{n:,} × {p:,}"
    count = p // 10
    compare(
        f"mRMR MID, {count} of {size} three-level",
        order(fw.MRMR, count, codes, y, **NOMINAL),
        "fast-select",
        lambda _: fast_select.mRMR(count, backend="cpu").fit(codes, y).top_features_,
        args,
        np.array_equal,
    )
    compare(
        f"CFS, {size}",
        order(fw.CFS, "auto", X, y),
        "fast-select",
        lambda threads: fast_select.CFS(backend="cpu", n_jobs=threads).fit(X, y),
        args,
    )
    frame, labels, count = pl.DataFrame(X, schema=[str(j) for j in range(p)]), pl.Series("y", y), min(30, count)
    for table, kind in ((X, ""), (frame, ", polars")):
        compare(
            f"mRMR FCQ, {count} of {size}{kind}",
            order(fw.MRMR, count, table, y, criterion="fcq"),
            "mrmrs (every core)",
            lambda _: [int(feature.name) for feature in mrmrs.mrmr(frame, labels, count, "classification")],
            args,
            np.array_equal,
        )


def huge_sparse(args):
    X, y = sparse.random_array((20_000, 1_000_000), density=1e-4, format="csr", rng=0), np.arange(20_000) % 2
    compare("ANOVA, sparse 20,000 × 1,000,000", scores(fw.ANOVA, X, y), "scikit-learn", k_best(f_classif, X, y), args)
    for ranker in (fw.InfoGain, fw.AUC, fw.UnivariateLogistic):
        if args.only in (name := f"{ranker.__name__}, sparse 20,000 × 1,000,000"):
            taken, _ = seconds(lambda ranker=ranker: scores(ranker, X, y)(1), 1, args.cpu)
            print(f"| {name} | 1 | {taken:.3g} s | none | | | |")


def corpus(args):
    """Against Weka, each side runs on one thread and starts from its own table: reading is timed for neither."""
    with weka(args.cpu) as time:
        for table in CORPUS:
            X = pd.read_parquet(SHARED / "corpus" / f"{table}.parquet")
            y = X.pop("target")
            X = X.astype({name: "category" if X[name].dtype.kind not in "iuf" else float for name in X})
            size = f"{table} {len(X):,} × {X.shape[1]:,}"
            if set(X.dtypes) == {np.dtype(float)} and not X.isna().any(axis=None):
                compare(f"ANOVA, {size}", scores(fw.ANOVA, X, y), "scikit-learn", k_best(f_classif, X, y), args, close)
            read = as_table(X)
            for name, ours, evaluator in (
                (f"Information gain, {size}", scores(fw.InfoGain, read, y), "InfoGainAttributeEval"),
                (f"CFS, {size}", order(fw.CFS, "auto", read, y), "CfsSubsetEval"),
            ):
                if args.only in name and not (evaluator == "CfsSubsetEval" and X.shape[1] > 2000 and not args.slow):
                    mine, result = seconds(lambda ours=ours: ours(1), 1, args.cpu, 0.3)
                    theirs, expected = time(X, y, evaluator)
                    result = np.sort(result) if evaluator == "CfsSubsetEval" else result
                    same = "yes" if len(result) == len(expected) and close(result, expected) else "NO"
                    print(f"| {name} | 1 | {mine:.3g} s | Weka | {theirs:.3g} s | {theirs / mine:.1f}x | {same} |")


def main():
    parser = options(__doc__)
    parser.add_argument("--slow", action="store_true")
    parser.add_argument("--corpus", action="store_true")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    header()
    if args.corpus:
        corpus(args)
    elif args.slow:
        information_gain(4000, 2000, args)
        huge_sparse(args)
    else:
        for peer in (fast_select.mRMR(2, backend="cpu"), fast_select.CFS(backend="cpu")):  # Compile them.
            peer.fit(*three_levels(50, 5))
        information_gain(200, 50, args)
        for n, p in ((200, 50), (4000, 500)):
            moments(n, p, args)
            subsets(n, p, args)


if __name__ == "__main__":
    main()
