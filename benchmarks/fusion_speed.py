"""Time the scoring of fused features against a NumPy loop that averages and sorts."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from timing import compare, header, options

from featwise.methods.construct.fusion import FeatureFusion
from featwise.methods.construct.rankings import learn_rankings
from featwise.table import as_table, labelled


def performance(mean_rank, rare):
    m = np.count_nonzero(rare)
    cut = np.sort(mean_rank)[m - 1]
    below, tied = mean_rank < cut, mean_rank == cut
    spare = (m - np.count_nonzero(below)) / np.count_nonzero(tied)
    return (np.count_nonzero(below & rare) + spare * np.count_nonzero(tied & rare)) / m


def numpy_loop(X, rare, subsets):
    ranks = np.ascontiguousarray(rankdata(X, axis=0).T) - 0.5
    for column in ranks:
        up, down = performance(column, rare), performance(-column, rare)
        if down > up or (down == up and column[rare].mean() >= len(X) / 2):
            column[:] = len(X) - column
    return np.array([performance(ranks[subset].mean(axis=0), rare) for subset in subsets])


def table(n, p, levels=None):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, p))
    signal = X[:, :3].sum(axis=1) + rng.normal(size=n)
    return X if levels is None else np.round(X * levels / 6), signal > np.quantile(signal, 0.95)


def time_triples(name, X, rare, args):
    triples = np.array(list(combinations(range(X.shape[1]), 3)))

    def ours(threads):
        return learn_rankings(labelled(as_table(X), rare), 1, 0, threads).performance(triples, threads)

    compare(name, ours, "NumPy loop", lambda _: numpy_loop(X, rare, triples), args, np.allclose)


def time_fit(name, X, rare, k, args):
    subsets = [list(subset) for size in range(2, k + 1) for subset in combinations(range(X.shape[1]), size)]
    compare(
        name,
        lambda threads: FeatureFusion(k=k, n_jobs=threads).fit(X, rare).performance_[0],
        "NumPy loop, scoring only",
        lambda _: numpy_loop(np.asarray(X), rare, subsets).max(),
        args,
        np.isclose,
    )


if __name__ == "__main__":
    args = options(__doc__).parse_args()
    FeatureFusion().fit(*table(200, 4))
    header()
    X, rare = table(10_000, 50)
    time_triples("19,600 triples, 10,000 × 50", X, rare, args)
    time_triples("19,600 triples, 10,000 × 50, tied values", *table(10_000, 50, levels=5), args)
    time_fit("3-fusion fit, 10,000 × 50 DataFrame", pd.DataFrame(X), rare, 3, args)
    time_fit("3-fusion fit, 500 × 20", *table(500, 20), 3, args)
