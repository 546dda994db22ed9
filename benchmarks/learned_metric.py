"""``rfm > kernel`` against the ``xrfm`` package: CPU time on one thread, and scores, on tables of the small suite.

Both make three fits of a Laplace kernel to all the training rows, with a penalty of 0.05, and predict the test rows.
The kernel is three median distances wide. xrfm runs twice: ``adaptive`` finds that median for each fit, as featwise
does, and ``constant`` is told the first fit's, which is quicker. Its ``RFM`` is called directly, without its trees. It
must be given validation rows, so it gets five training rows, which choose nothing. It is handed encoded tensors, while
featwise's time includes reading and encoding the frame.
"""

import argparse
import warnings
from itertools import islice, product

import corpus
import numpy as np
import pandas as pd
import torch
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from timing import seconds
from xrfm import RFM

import featwise as fw
from featwise.methods.encoding import distance_encoding
from featwise.table import as_table, conform

MODES = "adaptive", "constant"
MOST_COLUMNS = 500
"""xrfm's full metric is columns × columns, so wider tables would only flatter featwise."""


def ours(X, y, new, diagonal):
    model = fw.build(f"rfm(diagonal={str(diagonal).lower()}) > kernel")
    return lambda: model.fit(X, y).predict_proba(new)


def theirs(X, y, new, diagonal, mode, kernel):
    table, shares = as_table(X), np.bincount(y) / len(y)
    encode = distance_encoding(table).compute
    targets = np.eye(len(shares))[y] - shares
    parts = encode(table), encode(conform(new, table.schema, "xrfm")), targets[:, 1:] if len(shares) == 2 else targets
    known, unknown, targets = (torch.tensor(part, dtype=torch.float32) for part in parts)
    width = 3.0 if mode == "adaptive" else 3 * float(torch.pdist(known[:300]).median())

    def work():
        model = RFM(kernel, bandwidth=width, bandwidth_mode=mode, diag=diagonal, device="cpu", verbose=False)
        validation = known[:5], targets[:5]
        model.fit((known, targets), validation, iters=2, reg=0.05, early_stop_rfm=False, return_best_params=False)
        estimates = model.predict(unknown).numpy()
        return (np.c_[-estimates, estimates] if len(shares) == 2 else estimates) + shares

    return work


def scores(estimates, y, truth):
    """Label each row by its largest estimate over share, and take the mean AUC of each class against the rest."""
    labels = (estimates / np.bincount(y)).argmax(axis=1)
    auc = np.mean([roc_auc_score(truth == label, estimates[:, label]) for label in np.unique(truth)])
    return {"balanced accuracy": balanced_accuracy_score(truth, labels), "auc": auc}


def tables():
    """Yield the tables from which featwise takes no sample, since xrfm takes none."""
    widths = corpus.index()["features"]
    for name in corpus.names():
        if (
            widths[name] <= MOST_COLUMNS
            and len((parts := corpus.split(name))[0]) <= fw.LearnedMetricRanker().max_samples
        ):
            yield name, parts


def records(name, X, y, new, truth):
    classes, y = np.unique(y, return_inverse=True)
    truth = pd.Index(classes).get_indexer(truth)
    for form, diagonal in (("full", False), ("diagonal", True)):
        works = {"featwise": [ours(X, y, new, diagonal)]}
        for mode in MODES:  # xrfm has two ways to compute this kernel, and the quicker counts.
            works[mode] = [theirs(X, y, new, diagonal, mode, kernel) for kernel in ("l2", "l2_high_dim")]
        for who, ways in works.items():
            time, estimates = min((seconds(way, cpu=True, patience=0.05) for way in ways), key=lambda run: run[0])
            print(f"{name}, {len(X)} × {X.shape[1]}, {form}, {who}: {time:.3g} s", flush=True)
            yield {"form": form, "who": who, "table": name, "seconds": time, **scores(estimates, y, truth)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=20)
    chosen = islice(tables(), parser.parse_args().tables)
    torch.set_num_threads(1)
    with warnings.catch_warnings(action="ignore", category=fw.FeatwiseWarning):
        results = pd.DataFrame(record for name, parts in chosen for record in records(name, *parts))
    results = results.set_index(["form", "who", "table"]).sort_index()
    for form, mode in product(("full", "diagonal"), MODES):
        mine, peer = results.loc[form, "featwise"], results.loc[form, mode]
        ratios, gap = peer["seconds"] / mine["seconds"], mine - peer
        print(f"\n{form}, {mode}: {peer['seconds'].sum() / mine['seconds'].sum():.1f}x in total;", end=" ")
        print(f"by table {ratios.min():.1f}x to {ratios.max():.1f}x, median {ratios.median():.1f}x")
        print(pd.DataFrame({"featwise": mine.mean(), "xrfm": peer.mean(), "gap": gap.mean(), "±": gap.sem()}).round(4))


if __name__ == "__main__":
    main()
