"""The quality and cost of advice, each table's family kept out of the knowledge, on one thread.

    python benchmarks/advice.py default  # or simple, knn, small, instant, instant-knn, whole, shuffled, coverage, noise
    python benchmarks/advice.py default --beside RELEASE/src

With --beside, that version of featwise runs on the other core at the same time. Results are appended to
benchmarks/results/ and a rerun resumes. Tune with --seed 1 or more, and report seed 0.
"""

import argparse
import os
import subprocess
import sys
import time
import warnings

import corpus
import numpy as np
import pandas as pd
from automl_peers import RECORDS
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

import featwise as fw
from featwise.knowledge.base import shipped

SETTINGS = {
    "default": {},
    "simple": {"prefer": "simple"},
    "knn": {"classifier": "knn"},
    "small": {"prefer": "small"},
    "instant": {"instant": True},
    "instant-knn": {"instant": True, "classifier": "knn"},
    "whole": {},
    "shuffled": {},
    "coverage": {},
    "noise": {},
}
NOISE_SHAPES = (70, 1500), (200, 20), (500, 100)
LOSS_FLOOR = 0.05


def cases(kind):
    index, names = corpus.index(), corpus.names()
    if kind == "noise":
        return [str(seed) for seed in range(42)]
    if kind == "small":
        return [name for name in names if index.features[name] >= 500]
    if kind == "coverage":
        large = [name for name in names if index.rows[name] >= 2000 and index.minority_share[name] * 300 >= 5]
        return [f"{name} {seed}" for seed in range(3) for name in large]
    return {"shuffled": names[:30], "whole": names[: len(names) // 3]}.get(kind, names)


def parts(kind, case, seed):
    if kind == "noise":
        rows, columns = NOISE_SHAPES[int(case) % len(NOISE_SHAPES)]
        X, y = np.random.default_rng(int(case)).normal(size=(2 * rows, columns)), np.arange(2 * rows) % 2
        return X[:rows], y[:rows], X[rows:], y[rows:]
    if kind == "coverage":
        name, offset = case.split()
        table = pd.read_parquet(corpus.SHARED / "corpus" / f"{name}.parquet")
        train, test = train_test_split(table, train_size=300, stratify=table["target"], random_state=seed + int(offset))
        return train.drop(columns="target"), train["target"], test.drop(columns="target"), test["target"]
    X, y, X_test, y_test = corpus.split(case, seed)
    return X, np.random.default_rng(seed).permutation(y) if kind == "shuffled" else y, X_test, y_test


def run(kind, case, seed):
    X, y, X_test, y_test = parts(kind, case, seed)
    settings = SETTINGS[kind] | {"knowledge": shipped().without({corpus.index().family.get(case.split()[0])})}
    if kind == "whole":
        from featwise.lab.datasets import portfolio

        settings["candidates"] = portfolio()
    start = time.process_time()
    advisor = fw.Advisor(**settings, n_jobs=1).fit(X, y)
    seconds, advice = time.process_time() - start, advisor.advice_
    scores = corpus.protocol().class_scores(y_test, *advisor.model_.predict_with_proba(X_test), advisor.classes_)
    return scores | {
        "recipe": advice.best.recipe,
        "reported": advice.best.score,
        "low": advice.best.interval[0],
        "high": advice.best.interval[1],
        "chance": advice.chance,
        "claims": advice.beats_chance,
        "columns": len(advice.best.features_used),
        "members": max(1, len(getattr(advice, "blend", ()))),
        "cpu": seconds,
    }


def mean(values):
    return f"{values.mean():.4f} ± {values.sem():.4f}"


def paired(name, ours, theirs):
    """Print how far we are ahead of another way to choose, on the tables that both have."""
    theirs = theirs.dropna(subset="balanced_accuracy")
    ours, theirs = ours.align(theirs, join="inner", axis=0)
    gaps = ours.balanced_accuracy - theirs.balanced_accuracy
    line = f"Against {name} ({theirs.balanced_accuracy.mean():.4f} on {len(gaps)} tables): {mean(gaps)}"
    line += f"; {(gaps > 1e-4).sum()} wins, {(gaps < -1e-4).sum()} losses"
    if "auc" in theirs:
        ratio = corpus.protocol().loss_ratio(ours.log_loss, theirs.log_loss, LOSS_FLOOR)
        line += f"; AUC {mean(ours.auc - theirs.auc)}; loss ratio {ratio:.3f}"
        line += f"; CPU {ours.cpu.mean():.2f} s against {theirs.cpu.mean():.2f} s, most {theirs.cpu.max():.0f} s"
    print(line)


def stored(name):
    return corpus.resumed(corpus.RESULTS / f"{name}.jsonl", [], None)


def report(kind, found, seed):
    test = found.balanced_accuracy
    print(f"{kind}: {len(found)} tables\nTest score {mean(test)}; reported {mean(found.reported)}")
    print(f"AUC {found.auc.mean():.4f}; log loss {found.log_loss.mean():.4f}; members {found.members.mean():.1f}")
    print(f"Reported minus test {mean(found.reported - test)}; absolute {mean((found.reported - test).abs())}")
    print(f"Intervals cover {((found.low <= test) & (test <= found.high)).mean():.1%}")
    print(f"Reported minus chance {mean(found.reported - found.chance)}; claims a signal on {found.claims.sum()}")
    print(
        f"CPU mean {found.cpu.mean():.2f} s, most {found.cpu.max():.1f} s; median columns {found['columns'].median():g}"
    )
    if kind == "noise":
        for i, shape in enumerate(NOISE_SHAPES):
            print(shape, mean(found.reported[found.index.astype(int) % len(NOISE_SHAPES) == i]))
    if seed or kind in ("shuffled", "coverage", "noise"):
        return
    baselines = pd.read_csv(corpus.SHARED / "baselines.csv", index_col="table")
    for column in ("knn_plain", "knn_best_reducer") if "knn" in kind else ("forest", "grid"):
        paired(column, found, baselines[column].to_frame("balanced_accuracy"))
    if kind == "default":
        paired("AutoGluon", found, corpus.resumed(RECORDS, [], None))
    elif (corpus.RESULTS / "default-0.jsonl").exists():
        paired("default", found, stored("default-0"))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kinds", nargs="+", choices=SETTINGS)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--beside", help="the source folder of another version")
    parser.add_argument("--prefix", default="", help=argparse.SUPPRESS)
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    threadpool_limits(1)
    if args.beside:
        command = [sys.executable, __file__, *args.kinds, "--seed", str(args.seed), "--prefix", "other-"]
        other = subprocess.Popen(command, env=os.environ | {"PYTHONPATH": args.beside})
    fw.Advisor(n_jobs=1).fit(*parts("default", "penguins", 9)[:2])  # Imports and compilation are not the table's cost.
    for kind in args.kinds:
        path = corpus.RESULTS / f"{args.prefix}{kind}-{args.seed}.jsonl"
        found = corpus.resumed(path, cases(kind), lambda case, kind=kind: run(kind, case, args.seed))
        if not args.prefix:
            report(kind, found, args.seed)
    if args.beside and not other.wait():
        for name in (f"{kind}-{args.seed}" for kind in args.kinds):
            paired(f"the other version's {name}", stored(name), stored(f"other-{name}"))


if __name__ == "__main__":
    main()
