"""Time ReliefF, MultiSURF and TuRF beside their peers, and measure the memory that a tall table takes.

The part ``corpus`` needs the folder of public tables and Debian's ``weka``.
"""

import subprocess
import sys
from functools import cache

import fast_select
import numpy as np
import skrebate
from peers import corpus_table, numbers, run, size

import featwise as fw

METHODS = {"ReliefF": {"n_neighbors": 10}, "MultiSURF": {}}
CORPUS = [("leukemia", None), ("magic-gamma", 5000), ("credit-german", None), ("soybean", None), ("plant-margin", None)]
TALL = """
import time, numpy as np, featwise as fw
X = np.random.default_rng(0).normal(size=(50_000, 100))
y, ranker = X[:, 0] * X[:, 1] > 0, fw.ReliefF(n_samples="all", n_jobs={threads})
ranker.fit(X[:500], y[:500])
start = time.{clock}()
ranker.fit(X, y)
print(time.{clock}() - start, open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def generated(rows, width, levels=0):
    rng = np.random.default_rng(0)
    X = rng.integers(levels, size=(rows, width)) if levels else rng.normal(size=(rows, width))
    return X, ((X[:, 0] + X[:, 1]) % 2 if levels else X[:, 0] * X[:, 1] > 0).astype(int)


def close(ours, theirs):
    return np.allclose(ours, theirs, rtol=0, atol=1e-4)  # fast-select works in float32.


def apart(ours, theirs):
    """The peers break ties between neighbours by the order of the rows, so scores agree only where there are none."""
    gap = np.abs(ours - theirs).max()
    return gap < 1e-9 or f"within {gap:.1g} (ties)"


def ours(method, X, y, **parameters):
    return lambda threads: getattr(fw, method)(n_jobs=threads, **parameters).fit(X, y).scores_


def theirs(method, threads):
    return getattr(fast_select, method)(1, backend="cpu", n_jobs=threads, **METHODS[method])


@cache
def compile_peer(method):
    theirs(method, 1).fit(*generated(50, 5))


def fast(bench, method, X, y):
    def work(threads):
        return theirs(method, threads).fit(X, y).feature_importances_

    return bench.peer("fast-select", work, threaded=True, warm=lambda: compile_peer(method))


def targets(bench):
    X, y = generated(4000, 500)
    for method, target in (("ReliefF", 5), ("MultiSURF", 4)):
        bench.row(f"{method}, {size(X)}", ours(method, X, y), fast(bench, method, X, y), close, target)
    X, y = generated(1000, 2000, 3)
    nominal = ours("ReliefF", X, y, categorical_features="all")
    bench.row(f"ReliefF, {size(X)} three-level", nominal, fast(bench, "ReliefF", X, y), apart, 50)


def small(bench):
    for X, y in (generated(200, 20), generated(200, 500)):
        for method in METHODS:
            bench.row(f"{method}, {size(X)}", ours(method, X, y), fast(bench, method, X, y), close)
    X, y = generated(200, 20)
    for method, parameters in METHODS.items():
        model = getattr(skrebate, method)(**parameters)
        peer = bench.peer("skrebate", lambda _, model=model: model.fit(X, y).feature_importances_)
        bench.row(f"{method}, {size(X)}", ours(method, X, y), peer, close)
    bench.row(f"ReliefF, {size(X)}", ours("ReliefF", X, y), bench.weka(X, y, "ReliefFAttributeEval"), apart)


def turf(bench):
    X, y = generated(1000, 200)

    def work(threads):
        return fast_select.TuRF(theirs("ReliefF", threads), 10, pct_remove=0.25).fit(X, y).feature_importances_

    peer = bench.peer("fast-select", work, threaded=True, warm=lambda: compile_peer("ReliefF"))
    bench.row(f"TuRF, {size(X)}", ours("TuRF", X, y), peer)


def corpus(bench):
    """fast-select takes neither text nor missing values, so it gets codes and means."""
    for label, X, y in (corpus_table(*table) for table in CORPUS):
        for method in METHODS:
            bench.row(f"{method}, {label}", ours(method, X, y), fast(bench, method, numbers(X), y))
        bench.row(f"ReliefF, {label}", ours("ReliefF", X, y), bench.weka(X, y, "ReliefFAttributeEval"), apart)


def memory(bench):
    """Score every row in a process of its own, whose peak includes Python, the libraries and the table."""
    threads, clock = max(bench.args.threads), "process_time" if bench.args.cpu else "perf_counter"
    output = subprocess.check_output([sys.executable, "-c", TALL.format(threads=threads, clock=clock)])
    taken, kilobytes = map(float, output.split())
    print("\n| Work | Threads | Time | Peak memory of the process |\n|---|---|---|---|")
    print(f"| ReliefF, 50,000 × 100 | {threads} | {taken:.3g} s | {kilobytes / 1024:,.0f} MB (limit 1 GB) |")


if __name__ == "__main__":
    run(__doc__, [targets, small, turf, corpus, memory])
