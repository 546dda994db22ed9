"""The quality and cost of advice, each table's family kept out of the knowledge, on one thread.

    python benchmarks/advice.py default      # or knn, small, instant, instant-knn, shuffled, coverage, noise

Results are appended to benchmarks/results/ and a rerun resumes. Tune with --seed 1 or more, and report seed 0.
"""

import argparse
import time
import warnings

import corpus
import numpy as np
import pandas as pd
from automl_peers import RECORDS
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

import featwise as fw
from featwise.knowledge.base import shipped

SETTINGS = {
    "default": {},
    "knn": {"classifier": "knn"},
    "small": {"prefer": "small"},
    "instant": {"instant": True},
    "instant-knn": {"instant": True, "classifier": "knn"},
    "shuffled": {},
    "coverage": {},
    "noise": {},
}


def cases(kind):
    index, names = corpus.index(), corpus.names()
    if kind == "noise":
        return [str(seed) for seed in range(20)]
    if kind == "small":
        return [name for name in names if index.features[name] >= 500]
    if kind == "coverage":
        return [name for name in names if index.rows[name] >= 2000 and index.minority_share[name] * 300 >= 5]
    return names[:30] if kind == "shuffled" else names


def parts(kind, name, seed):
    if kind == "noise":
        X, y = np.random.default_rng(int(name)).normal(size=(120, 2000)), np.arange(120) % 2
        return X[:60], y[:60], X[60:], y[60:]
    if kind == "coverage":
        table = pd.read_parquet(corpus.SHARED / "corpus" / f"{name}.parquet")
        train, test = train_test_split(table, train_size=300, stratify=table["target"], random_state=seed)
        return train.drop(columns="target"), train["target"], test.drop(columns="target"), test["target"]
    X, y, X_test, y_test = corpus.split(name, seed)
    return X, np.random.default_rng(seed).permutation(y) if kind == "shuffled" else y, X_test, y_test


def run(kind, name, seed):
    X, y, X_test, y_test = parts(kind, name, seed)
    knowledge = shipped().without({corpus.index().family.get(name)})
    start = time.process_time()
    advisor = fw.Advisor(**SETTINGS[kind], knowledge=knowledge, n_jobs=1).fit(X, y)
    seconds, advice = time.process_time() - start, advisor.advice_
    return {
        "recipe": advice.best.recipe,
        "test": balanced_accuracy_score(y_test, advisor.predict(X_test)),
        "reported": advice.best.score,
        "low": advice.best.interval[0],
        "high": advice.best.interval[1],
        "chance": advice.chance,
        "claims": advice.beats_chance,
        "columns": len(advice.best.features_used),
        "cpu": seconds,
    }


def mean(values):
    return f"{values.mean():.4f} ± {values.sem():.4f}"


def paired(name, ours, theirs):
    gaps = (ours - theirs).dropna()
    record = f"{(gaps > 1e-4).sum()} wins, {(gaps < -1e-4).sum()} losses"
    print(f"Against {name} ({theirs[gaps.index].mean():.4f} on {len(gaps)} tables): {mean(gaps)}; {record}")


def report(kind, found, seed):
    print(f"{kind}: {len(found)} tables\nTest score {mean(found.test)}; reported {mean(found.reported)}")
    print(
        f"Reported minus test {mean(found.reported - found.test)}; absolute {mean((found.reported - found.test).abs())}"
    )
    print(f"Intervals cover {((found.low <= found.test) & (found.test <= found.high)).mean():.1%}")
    print(f"Reported minus chance {mean(found.reported - found.chance)}; claims a signal on {found.claims.sum()}")
    print(
        f"CPU mean {found.cpu.mean():.1f} s, most {found.cpu.max():.1f} s; median columns {found['columns'].median():g}"
    )
    if seed or kind in ("shuffled", "coverage", "noise"):
        return
    baselines = pd.read_csv(corpus.SHARED / "baselines.csv", index_col="table")
    for column in ("knn_plain", "knn_best_reducer") if "knn" in kind else ("forest", "grid"):
        paired(column, found.test, baselines[column])
    if kind == "small":
        paired("default", found.test, corpus.resumed(corpus.RESULTS / "default-0.jsonl", [], None).test)
    if kind == "default":
        peers = corpus.resumed(RECORDS, [], None).test
        for peer in ("autogluon", "flaml"):
            paired(peer, found.test, peers.filter(like=f" {peer}").rename(lambda case: case.split()[0]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kinds", nargs="+", choices=SETTINGS)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    threadpool_limits(1)
    fw.Advisor(n_jobs=1).fit(*parts("default", "penguins", 9)[:2])  # Imports and compilation are not the table's cost.
    for kind in args.kinds:
        path = corpus.RESULTS / f"{kind}-{args.seed}.jsonl"
        report(kind, corpus.resumed(path, cases(kind), lambda name, kind=kind: run(kind, name, args.seed)), args.seed)
