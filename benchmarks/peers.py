"""The rows of the selection benchmarks: featwise beside a peer, which is timed no more often than it must be."""

import json
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from timing import SHARED, header, options, seconds
from weka import weka


class Peer(NamedTuple):
    """``measure(threads)`` returns seconds and an answer. A peer that is not ``threaded`` is measured once."""

    name: str
    measure: Callable
    threaded: bool


class Bench:
    """Prints Markdown rows. An answer is an array of numbers: scores, or positions of columns."""

    def __init__(self, args, stack):
        self.args, self._stack = args, stack
        self.known = json.loads(args.peer_times.read_text()) if args.peer_times and args.peer_times.exists() else {}

    def peer(self, name, work, *, threaded=False, warm=lambda: None):
        """Return the peer that does ``work(threads)``. If that is slow it is not repeated, so ``warm`` it first."""

        def measure(threads):
            warm()
            return self.time(work, threads)

        return Peer(name, measure, threaded)

    def weka(self, X, y, *evaluator):
        """Return Weka as a peer. It has one thread, and starts from a table that it has already read."""
        return Peer("Weka", lambda _: self._weka(X, y, *evaluator), False)

    @cached_property
    def _weka(self):
        return self._stack.enter_context(weka(self.args.cpu))

    def time(self, work, threads):
        return seconds(lambda: work(threads), threads, self.args.cpu, patience=0.7)

    def row(self, name, ours, peer, same=None, target=None):
        """Print a row for each thread count. ``same`` compares the answers, and returns a truth value or words."""
        if self.args.only not in f"{name}, {peer.name}":
            return
        for threads in self.args.threads:
            mine, answer = self.time(ours, threads)
            theirs, expected = self._measured(name, peer, threads if peer.threaded else 1)
            verdict = "other definition" if same is None else same(answer, np.array(expected))
            agree = verdict if isinstance(verdict, str) else "yes" if verdict else "NO"
            ratio = f"{theirs / mine:,.1f}x" + (f" (target {target}x)" if target else "")
            cells = name, str(threads), _spell(mine), peer.name, _spell(theirs), ratio, agree
            print(f"| {' | '.join(cells)} |", flush=True)

    def _measured(self, name, peer, threads):
        if (key := f"{name}, {peer.name}, {threads}") not in self.known:
            taken, answer = peer.measure(threads)
            self.known[key] = taken, np.asarray(answer, float).tolist()
            if self.args.peer_times:
                self.args.peer_times.write_text(json.dumps(self.known))
        return self.known[key]


def run(description, parts, default=None):
    """Call the ``parts`` that the command line names, each with a ``Bench``."""
    named = {part.__name__: part for part in parts}
    parser = options(description)
    parser.add_argument("--parts", nargs="+", choices=named, default=default or list(named))
    parser.add_argument("--peer-times", type=Path, help="keep the peers' times in this file, and reuse those in it")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    header()
    with ExitStack() as stack:
        bench = Bench(args, stack)
        for name in args.parts:
            named[name](bench)


def corpus_table(name, rows=None, columns=None):
    """Return a label, a public table with its nominal columns as categories, and its classes as numbers."""
    frame = pd.read_parquet(SHARED / "corpus" / f"{name}.parquet")
    frame = frame if rows is None else frame.sample(rows, random_state=0)
    y = pd.factorize(frame.pop("target"), sort=True)[0]
    frame = frame.iloc[:, :columns]
    kinds = {column: float if dtype.kind in "iuf" else "category" for column, dtype in frame.dtypes.items()}
    X = frame.astype(kinds).copy()  # Copying joins the numeric columns into one block.
    return f"{name} {size(X)}", X, y


def numbers(X):
    """Return a frame as most peers need it: levels as codes, and the mean in each gap."""
    codes = {name: X[name].cat.codes.replace(-1, np.nan) for name in X.select_dtypes("category")}
    values = X.assign(**codes).to_numpy(np.float64)
    return np.where(np.isnan(values), np.nanmean(values, axis=0), values)


def size(X):
    return f"{X.shape[0]:,} × {X.shape[1]:,}"


def same_set(ours, theirs):
    return sorted(ours) == sorted(theirs)


def _spell(taken):
    return f"{taken:.3g} s" if taken >= 0.1 else f"{1000 * taken:.3g} ms"
