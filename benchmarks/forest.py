"""``Forest`` against scikit-learn's forests: CPU time on one thread, or with ``--tables`` accuracy on the corpus."""

import argparse

import corpus
import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from timing import seconds

import featwise as fw
from featwise.methods.cost import Size

PEERS = {False: RandomForestClassifier, True: ExtraTreesClassifier}
SHAPES = [(100, 10), (100, 500), (500, 30), (1500, 10), (1500, 100), (1500, 500), (50_000, 20)]


def speed():
    """Time a fit and the prediction of a quarter as many rows. The tall table gets 10 trees, and the others 100."""
    print("| Table | Peer | featwise | Estimated | Peer's time | Ratio |\n|---|---|---|---|---|---|")
    for rows, columns in SHAPES:
        X, y = make_classification(rows + rows // 4, columns, n_informative=5, flip_y=0.05, random_state=0)
        n_trees = 100 if rows < 10_000 else 10
        for extra, peer in PEERS.items():
            ours = fw.Forest(n_trees=n_trees, extra=extra, n_jobs=1)
            mine, theirs = (fit_and_predict(model, X, y, rows) for model in (ours, peer(n_trees, random_state=0)))
            times = " | ".join(f"{time:.3g} s" for time in (mine, ours.cost(Size(rows, columns)), theirs))
            print(f"| {rows:,} × {columns} | {peer.__name__} | {times} | {theirs / mine:.1f}x |", flush=True)


def fit_and_predict(model, X, y, rows):
    return seconds(lambda: model.fit(X[:rows], y[:rows]).predict_proba(X[rows:]), cpu=True, patience=0.2)[0]


def accuracy(n_tables):
    """Print the mean scores, and the mean difference with its standard error. Both get the same encoded columns."""
    records = []
    for name in corpus.names()[:n_tables]:
        X, y, new, truth = corpus.split(name, seed=1)
        for extra, peer in PEERS.items():
            ours = fw.Forest(extra=extra, balanced=False, n_jobs=1).fit(X, y)
            known, unknown = (ours.encoding_.compute(ours._conform(frame)) for frame in (X, new))
            theirs = peer(random_state=0).fit(known, np.asarray(y))
            for who, model, rows in (("ours", ours, new), ("theirs", theirs, unknown)):
                shares, right = model.predict_proba(rows), np.asarray(truth)[:, None] == model.classes_
                scores = {
                    "accuracy": right[np.arange(len(right)), shares.argmax(axis=1)].mean(),
                    "log loss": -np.log((shares * right).sum(axis=1).clip(1e-3)).mean(),
                }
                records += [(peer.__name__, metric, name, who, score) for metric, score in scores.items()]
    table = pd.DataFrame(records, columns=["peer", "metric", "table", "who", "score"])
    table = table.pivot_table("score", ["peer", "metric", "table"], "who")
    groups = table.assign(difference=table["ours"] - table["theirs"]).groupby(["peer", "metric"])
    print(groups.mean().assign(error=groups["difference"].sem()).round(4))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, help="compare the scores on this many tables")
    if n_tables := parser.parse_args().tables:
        accuracy(n_tables)
    else:
        speed()
