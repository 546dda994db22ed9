"""What screening finds in the public tables, and what it costs.

python benchmarks/screening.py found      # each table whose folds or columns change, and the change in test score
python benchmarks/screening.py speed      # its share of a default run, and its growth with the rows
python benchmarks/screening.py table NAME # the change in one table's test score, over several splits
"""

import argparse
import time
import warnings

import corpus
import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score
from threadpoolctl import threadpool_limits

import featwise as fw
from featwise.knowledge.base import shipped
from featwise.screening import screen
from featwise.table import as_table, labelled


def tables():
    tall = sorted(path.stem for path in (corpus.SHARED / "tall").glob("*.parquet"))
    return [*((name, "corpus") for name in sorted(corpus.names())), *((name, "tall") for name in tall)]


def screened(X, y):
    data, start = labelled(as_table(X), y), time.process_time()
    return screen(data), time.process_time() - start


def test_score(name, parts, **settings):
    X, y, X_test, y_test = parts
    knowledge = shipped().without({corpus.index().family.get(name)})
    advisor = fw.Advisor(knowledge=knowledge, n_jobs=1, **settings).fit(X, y)
    return balanced_accuracy_score(y_test, advisor.predict(X_test)), advisor.advice_.best.score


def without_repeats(X, y, X_test, y_test):
    """Drop the test rows that repeat a training row."""
    seen, tested = (pd.util.hash_pandas_object(part, index=False) for part in (X, X_test))
    new = ~tested.isin(seen).to_numpy()
    return X, y, X_test[new], y_test[new]


def one_table(name, seeds, new_rows):
    """Compare the default with a run that takes the rows as independent, over several splits."""
    splits = (corpus.split(name, seed) for seed in seeds)
    splits = (without_repeats(*parts) if new_rows else parts for parts in splits)
    runs = [(*test_score(name, parts), *test_score(name, parts, independent=True)) for parts in splits]
    results = pd.DataFrame(runs, seeds, ["test", "headline", "test_independent", "headline_independent"])
    print(results.assign(gain=results.test - results.test_independent).agg(["mean", "sem"]).round(3).to_string())


def found(seed, scores):
    """Compare with a run that takes the rows as independent and keeps the columns, where anything else changes."""

    def run(case):
        folder, name = case.split("/")
        parts = corpus.split(name, seed, folder)
        screening, seconds = screened(*parts[:2])
        record = {
            "seconds": seconds,
            "found": "; ".join(f"{d.kind} {', '.join(d.columns[:3])}" for d in screening.decisions),
        }
        changes = [decision for decision in screening.decisions if decision.kind != "leak"]
        if changes and scores:
            keep = [name for decision in changes if decision.kind == "identifier" for name in decision.columns]
            record |= dict(zip(("test", "headline"), test_score(name, parts), strict=True))
            plain = test_score(name, parts, independent=True, keep=keep)
            record |= dict(zip(("test_unscreened", "headline_unscreened"), plain, strict=True))
        return record

    cases = [f"{folder}/{name}" for name, folder in tables()]
    results = corpus.resumed(corpus.RESULTS / f"screening-{seed}-{scores}.jsonl", cases, run)
    print(results[results.found != ""].round(3).to_string())
    print(f"Screening takes {results.seconds.mean():.3f} s on average, and {results.seconds.max():.2f} s at most")
    if scores:
        gains = (results.test - results.test_unscreened).dropna()
        print(f"Test score changes by {gains.mean():+.4f} ± {gains.sem():.4f} on {len(gains)} tables")
        print(gains.sort_values().head().round(3).to_string())


def speed():
    rng = np.random.default_rng(0)
    for rows in (10_000, 100_000, 1_000_000):
        X = pd.DataFrame(rng.normal(size=(rows, 16)).round(3)).add_prefix("x")
        X = X.assign(
            shop=pd.Categorical(rng.integers(500, size=rows)), items=rng.poisson(3, rows), order=np.arange(rows)
        )
        X["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(1000, size=rows), "D")
        y = X["x0"] + X["x1"] * X["x2"] + rng.normal(size=rows) > 1
        seconds, start = screened(X, y)[1], time.process_time()
        fw.Advisor(n_jobs=1).fit(X, y)
        print(f"{rows:,} rows × {X.shape[1]}: {seconds:.2f} s of {time.process_time() - start:.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kind", choices=["found", "speed", "table"])
    parser.add_argument("name", nargs="?")
    parser.add_argument("--seeds", type=int, nargs=2, default=(1, 8), metavar=("FIRST", "LAST"))
    parser.add_argument("--new-rows", action="store_true", help="score only test rows that repeat no training row")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-scores", action="store_true")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    threadpool_limits(1)
    fw.Advisor(n_jobs=1).fit(*corpus.split("penguins", 9)[:2])  # Imports and compilation are not the table's cost.
    if args.kind == "table":
        one_table(args.name, range(args.seeds[0], args.seeds[1] + 1), args.new_rows)
    elif args.kind == "found":
        found(args.seed, not args.no_scores)
    else:
        speed()
