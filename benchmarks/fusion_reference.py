"""Set 2-fusion's test AUC beside that of an independent NumPy implementation: 10 splits, 70/30."""

import argparse

import numpy as np
import pandas as pd
from scipy.io import arff
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.tree import DecisionTreeClassifier
from timing import SHARED

from featwise import FeatureFusion

CLASSIFIERS = {
    "Tree": DecisionTreeClassifier(min_samples_leaf=5, random_state=0),
    "1-NN": make_pipeline(MinMaxScaler(), KNeighborsClassifier(1)),
    "GaussianNB": GaussianNB(),
}
EXPECTED = {
    "uniform": [(0.951, 0.047), (0.811, 0.025), (0.996, 0.003)],
    "page-blocks": [(0.924, 0.006), (0.859, 0.028), (0.914, 0.038)],
    "ecoli": [(0.879, -0.021), (0.739, 0.013), (0.923, 0.011)],
    "glass": [(0.605, -0.030), (0.601, -0.015), (0.729, -0.027)],
    "diabetes": [(0.734, -0.006), (0.668, 0.002), (0.811, 0.019)],
}
"""The reference's AUC without fusion and its gain, by table and classifier."""
REQUIRED = {
    ("uniform", "Tree"): lambda before, gain: before + gain >= 0.98,
    ("page-blocks", "GaussianNB"): lambda before, gain: gain >= 0.02,
}


def load(name):
    if name == "uniform":
        X = np.random.default_rng(0).random((1000, 5))
        return X, X[:, 0] + X[:, 1] > 1.6
    if name in ("glass", "diabetes"):
        table = pd.DataFrame(arff.loadarff(SHARED / "reference" / f"{name}.arff")[0])
    else:
        table = pd.read_parquet(SHARED / "corpus" / f"{name}.parquet")
    X, y = table.iloc[:, :-1].to_numpy(float), table.iloc[:, -1].to_numpy()
    if name == "page-blocks":
        return X[::4], y[::4] != "1"
    return X, y == {"ecoli": "imU", "glass": b"vehic wind float", "diabetes": b"tested_positive"}[name]


def aucs(model, X, y):
    splits = StratifiedShuffleSplit(10, test_size=0.3, random_state=0).split(X, y)
    return np.array([roc_auc_score(y[b], model.fit(X[a], y[a]).predict_proba(X[b])[:, 1]) for a, b in splits])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=["uniform", "page-blocks"], help=f"of {', '.join(EXPECTED)}")
    print("| Table | Classifier | AUC before | Gain ± standard error | Reference |\n|---|---|---|---|---|")
    for name in parser.parse_args().tables:
        X, y = load(name)
        for (title, model), (expected, gain) in zip(CLASSIFIERS.items(), EXPECTED[name], strict=True):
            before = aucs(model, X, y)
            gains = pd.Series(aucs(make_pipeline(FeatureFusion(model), model), X, y) - before)
            ours = f"{before.mean():.3f} | {gains.mean():+.3f} ± {gains.sem():.3f}"
            print(f"| {name} | {title} | {ours} | {expected:.3f} ({gain:+.3f}) |", flush=True)
            if (check := REQUIRED.get((name, title))) and not check(before.mean(), gains.mean()):
                raise SystemExit("That is less than required.")
