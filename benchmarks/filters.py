"""Time the univariate rankers and the subset filters beside their peers: whole fits, validation included.

featwise works out p-values when they are first read; the rows marked "with p-values" read them. The parts ``corpus``
and ``read`` need the folder of public tables and Debian's ``weka``.
"""

import fast_select
import numpy as np
import pandas as pd
import polars as pl
from joblib.externals.loky import ProcessPoolExecutor
from peers import Peer, corpus_table, run, same_set, size
from scipy import sparse, stats
from sklearn.feature_selection import SelectKBest, f_classif, f_regression, mutual_info_classif
from sklearn.linear_model import LogisticRegression
from timing import seconds

import featwise as fw
from featwise.table import as_table

CORPUS = ["colon", "madelon", "shuttle", "telco-churn", "arrhythmia", "soybean", "plant-margin", "sonar"]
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


def fitted(method, count, X, y, attribute, **parameters):
    return lambda threads: getattr(method(count, n_jobs=threads, **parameters).fit(X, y), attribute)


def anova(bench, label, X, y, function=f_classif, target=None):
    peer = bench.peer("scikit-learn", lambda _: np.nan_to_num(SelectKBest(function, k=5).fit(X, y).scores_))
    bench.row(label, fitted(fw.ANOVA, 5, X, y, "scores_"), peer, close, target)


def information_gain(bench, X, y, target=None):
    peer = bench.peer("scikit-learn", lambda _: mutual_info_classif(X, y, discrete_features=True) / np.log(2))
    ours = fitted(fw.InfoGain, 10, X, y, "scores_", **NOMINAL)
    bench.row(f"Information gain, {size(X)} three-level", ours, peer, close, target)


def mid(bench, count, X, y, target=None):
    def theirs(count, X, y):
        return fast_select.mRMR(count, backend="cpu").fit(X, y).top_features_

    peer = bench.peer(
        "fast-select", lambda _: theirs(count, X, y), threaded=True, warm=lambda: theirs(2, *three_levels(50, 5))
    )
    ours = fitted(fw.MRMR, count, X, y, "order_", **NOMINAL)
    bench.row(f"mRMR MID, {count} of {size(X)} three-level", ours, peer, np.array_equal, target)


def fcq(bench, count, X, y, target=None):
    def time_mrmrs(threads, cpu):
        import mrmrs

        frame, labels = pl.DataFrame(X, schema=[str(j) for j in range(X.shape[1])]), pl.Series("y", y)
        taken, found = seconds(lambda: mrmrs.mrmr(frame, labels, count, "classification"), threads, cpu, 0.3)
        return taken, [int(feature.name) for feature in found]

    def measure(threads):  # mrmrs fixes its number of threads when it is loaded.
        limits = dict.fromkeys(("RAYON_NUM_THREADS", "POLARS_MAX_THREADS"), str(threads))
        with ProcessPoolExecutor(1, env=limits) as process:
            return process.submit(time_mrmrs, threads, bench.args.cpu).result()

    ours = fitted(fw.MRMR, count, X, y, "order_", criterion="fcq")
    bench.row(f"mRMR FCQ, {count} of {size(X)}", ours, Peer("mrmrs", measure, True), np.array_equal, target)


def cfs(bench, X, y, target=None):
    def theirs(threads, X=X, y=y):
        return fast_select.CFS(backend="cpu", n_jobs=threads).fit(X, y).selected_indices_

    peer = bench.peer("fast-select", theirs, threaded=True, warm=lambda: theirs(1, *numeric(50, 5)))
    bench.row(f"CFS, {size(X)}", fitted(fw.CFS, "auto", X, y, "order_"), peer, None, target)


def targets(bench):
    X, y = numeric(4000, 500)
    mid(bench, 50, *three_levels(4000, 500), target=20)
    fcq(bench, 30, X, y, target=2)
    cfs(bench, X, y, target=5)
    information_gain(bench, *three_levels(4000, 2000), target=50)
    anova(bench, f"ANOVA, {size(X)}", X, y, target=2)
    anova(bench, f"ANOVA, {size(X)} frame", pd.DataFrame(X).add_prefix("c"), y, target=2)


def small(bench):
    X, y = numeric(200, 50)
    mid(bench, 5, *three_levels(200, 50))
    fcq(bench, 5, X, y)
    cfs(bench, X, y)
    information_gain(bench, *three_levels(200, 50))
    anova(bench, f"ANOVA, {size(X)}", X, y)
    anova(bench, f"ANOVA, {size(X)} frame", pd.DataFrame(X).add_prefix("c"), y)


def tests(bench):
    for shape in ((200, 50), (4000, 500)):
        _tests(bench, *numeric(*shape))
    X, y = sparse.random_array((20_000, 1_000_000), density=1e-4, format="csr", rng=0), np.arange(20_000) % 2
    anova(bench, f"ANOVA, {size(X)} sparse", X, y)


def _tests(bench, X, y):
    anova(bench, f"Regression F, {size(X)}", X, X[:, :5].sum(axis=1), f_regression)
    for ranker, test in {
        fw.TTest: lambda _: stats.ttest_ind(X[y == 0], X[y == 1], equal_var=False).pvalue,
        fw.AUC: lambda _: stats.mannwhitneyu(X[y == 0], X[y == 1]).pvalue,
        fw.Pearson: lambda _: stats.pearsonr(X, y[:, None]).pvalue,
        fw.Spearman: lambda _: stats.pearsonr(stats.rankdata(X, axis=0), stats.rankdata(y)[:, None]).pvalue,
    }.items():
        ours = fitted(ranker, 10, X, y, "pvalues_")
        bench.row(f"{ranker.__name__} with p-values, {size(X)}", ours, bench.peer("SciPy", test), close)
    few = X[:, :20]
    peer = bench.peer("scikit-learn", lambda _: [LogisticRegression(C=1e9).fit(x[:, None], y).coef_ for x in few.T])
    bench.row(f"One-feature logistic, {size(few)}", fitted(fw.UnivariateLogistic, 10, few, y, "scores_"), peer)


def corpus(bench):
    for label, X, y in map(corpus_table, CORPUS):
        if set(X.dtypes) == {np.dtype(float)} and not X.isna().any(axis=None):
            anova(bench, f"ANOVA, {label}", X, y)
        ours = fitted(fw.InfoGain, 5, X, y, "scores_")
        bench.row(f"Information gain, {label}", ours, bench.weka(X, y, "InfoGainAttributeEval"), close)
        bench.row(f"CFS, {label}", fitted(fw.CFS, "auto", X, y, "order_"), bench.weka(X, y, "CfsSubsetEval"), same_set)


def read(bench):
    """Weka's time leaves out reading. Here so does featwise's: on this table, leaving pandas can cost more."""
    label, X, y = corpus_table("soybean")
    for name, ours, evaluator, same in (
        ("Information gain", fitted(fw.InfoGain, 5, as_table(X), y, "scores_"), "InfoGainAttributeEval", close),
        ("CFS", fitted(fw.CFS, "auto", as_table(X), y, "order_"), "CfsSubsetEval", same_set),
    ):
        bench.row(f"{name}, {label} already read", ours, bench.weka(X, y, evaluator), same)


if __name__ == "__main__":
    run(__doc__, [targets, small, tests, corpus, read])
