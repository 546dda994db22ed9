"""Test AUC with and without feature fusion on the corpus's imbalanced tables.

It prints the stored results. With --run it first adds the missing ones, and can be stopped and resumed.
"""

import argparse
import hashlib
import warnings
from typing import Any

import corpus
import numpy as np
import pandas as pd

import featwise as fw
from featwise.errors import FeatwiseWarning
from featwise.evaluation.metrics import AUC
from featwise.kernels.threads import single_threaded
from featwise.methods.base import estimator
from featwise.methods.learn.base import Classifier
from featwise.methods.training import train

RESULTS = corpus.RESULTS / "fusion.jsonl"
CLASSIFIERS = {"Tree": "tree(leaf=5)", "1-NN": "knn(k=1)", "Naive Bayes": "bayes"}
SETTINGS = {"2-fusion": {"k": 2}, "3-fusion": {"k": 3}, "6-exhaustive": {"strategy": "exhaustive", "k": 6}}
SCORES = {}


@estimator
class Remembering(Classifier):
    """Fits a recipe only to rows that it has not met: the settings share their baseline and some candidates."""

    recipe: Any

    def _fit(self, data):
        self.data_ = data

    def scores(self, table):
        parts = (self.data_.table.values, self.data_.y, table.values)
        key = self.recipe, *(hashlib.sha1(part.tobytes()).digest() for part in parts)
        if key not in SCORES:
            SCORES[key] = train(fw.build(self.recipe), self.data_).scores(table)
        return SCORES[key]


def measure(name, seed):
    X, y, new, truth = corpus.split(name, seed)
    codes = np.unique(truth, return_inverse=True)[1]
    resamples = np.random.default_rng(0).poisson(size=(300, len(truth))).astype(float)
    auc = AUC
    SCORES.clear()
    for classifier, recipe in CLASSIFIERS.items():
        model = Remembering(recipe)
        plain = model.fit(X, y).predict_proba(new)
        for setting, parameters in SETTINGS.items():
            for test, judge in (("classifier", model), ("none", None)):
                fusion = fw.FeatureFusion(judge, **parameters)
                fused = model.fit(fusion.fit_transform(X, y), y).predict_proba(fusion.transform(new))
                yield {
                    "table": name,
                    "classifier": classifier,
                    "setting": setting,
                    "test": test,
                    "before": auc(codes, plain),
                    "gain": auc(codes, fused) - auc(codes, plain),
                    "error": np.nanstd(auc.batch(codes, fused, resamples) - auc.batch(codes, plain, resamples)),
                    "added": len(fusion.fusions_),
                }


def run(case):
    name, seed = case.split()
    with single_threaded(), warnings.catch_warnings(action="ignore", category=FeatwiseWarning):
        return {"rows": list(measure(name, int(seed)))}


def show(*cells):
    print("| " + " | ".join(map(str, cells)) + " |")


def report(splits):
    rows = pd.DataFrame([row for split in splits for row in split])
    tables = rows.groupby(["test", "setting", "classifier", "table"]).mean().sort_index()
    print(
        f"{rows['table'].nunique()} tables, {len(splits)} splits. Mean gain ± standard error over the tables", end=" "
    )
    print("(tables better / worse).\n")
    show("Setting", "Tested with", *CLASSIFIERS, "Features added")
    show(*["---"] * 6)
    before = tables.groupby("classifier")["before"].mean()
    show("AUC without fusion", "", *(f"{before[c]:.3f}" for c in CLASSIFIERS), "")
    for test in ("classifier", "none"):
        for setting in SETTINGS:
            gains = [tables.loc[test, setting, c]["gain"] for c in CLASSIFIERS]
            cells = [f"{g.mean():+.3f} ± {g.sem():.3f} ({(g > 0).sum()} / {(g < 0).sum()})" for g in gains]
            show(setting, test, *cells, f"{tables.loc[test, setting]['added'].mean():.1f}")
    print("\n2-fusion tested with the classifier: AUC before (gain ± bootstrap standard error of one test part).\n")
    show("Table", *CLASSIFIERS)
    show(*["---"] * 4)
    for name in sorted(set(rows["table"])):
        cells = (tables.loc["classifier", "2-fusion", c, name] for c in CLASSIFIERS)
        show(name, *(f"{cell.before:.3f} ({cell.gain:+.3f} ± {cell.error:.3f})" for cell in cells))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", action="store_true", help="compute what is missing: minutes for each seed")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    args = parser.parse_args()
    names = corpus.index().query("tags.str.contains('imbalanced')").index
    cases = [f"{name} {seed}" for seed in args.seeds for name in names]
    if not args.run and not RESULTS.exists():
        parser.error("no results are stored: add --run")
    stored = corpus.resumed(RESULTS, cases if args.run else [], run)
    report(stored["rows"][stored.index.isin(cases)])
