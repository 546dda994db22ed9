"""Accuracy of 3-NN after PCA, parametric and nonparametric extraction, checked against reference figures.

Each score is a mean over stratified random 70/30 splits. The reference figures come from a separate plain NumPy
implementation of the same definitions. The exit status is 1 if a score is out of tolerance.
"""

import argparse
import sys
import warnings

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedShuffleSplit
from timing import SHARED

from featwise import NonparametricExtractor, ParametricExtractor, PCAExtractor
from featwise.files.read import read_table
from featwise.kernels.neighbours import nearest
from featwise.lab.examples import led, monk
from featwise.methods.encoding import learn_encoding
from featwise.table import as_table, labelled

METHODS = {"PCA": PCAExtractor, "Par": ParametricExtractor, "NPar": NonparametricExtractor, "Plain": None}
# Name: splits, tolerance, and the reference figures in the order of METHODS.
TABLES = {
    "LED17": (70, None, (0.432, 0.651, 0.644, 0.491)),
    "MONK-1": (70, 0.03, (0.965, 0.678, 1.000, 0.965)),
    "MONK-2": (70, 0.04, (0.517, 0.626, 0.935, 0.517)),
    "MONK-3": (70, 0.015, (0.994, 0.997, 1.000, 0.994)),
    "vote": (70, 0.015, (0.917, 0.954, 0.962, 0.920)),
    "iris": (30, 0.03, (0.887, 0.950, 0.958, 0.944)),
    "wine": (30, 0.03, (0.958, 0.990, 0.987, 0.957)),
    "diabetes": (30, 0.03, (0.732, 0.735, 0.730, 0.732)),
    "glass": (30, 0.03, (0.681, 0.664, 0.678, 0.683)),
    "ionosphere": (30, 0.03, (0.853, 0.858, 0.882, 0.849)),
    "sonar": (30, 0.03, (0.834, 0.744, 0.817, 0.834)),
    "credit-g": (30, 0.03, (0.697, 0.719, 0.729, 0.703)),
    "soybean": (30, 0.03, (0.908, 0.930, 0.920, 0.916)),
    "segment": (10, 0.03, (0.942, 0.967, 0.965, 0.949)),
    "labor": (30, 0.05, (0.920, 0.811, 0.854, 0.909)),
    "colon": (20, 0.06, (0.737, 0.850, 0.847, 0.750)),
    "leukemia": (20, 0.06, (0.834, 0.957, 0.957, 0.852)),
}
LEAST_NPAR = {"MONK-1": 0.99, "MONK-2": 0.91}


def load(name):
    """Return the labelled table, or None if its file is absent."""
    if name == "LED17" or name.startswith("MONK"):
        frame = led() if name == "LED17" else monk(int(name[-1]))
    elif (path := SHARED / "reference" / f"{name}.arff").exists():
        X, y = read_table(path)
        return labelled(as_table(X), y)
    elif (path := SHARED / "corpus" / f"{name}.parquet").exists():
        frame = pd.read_parquet(path)
    else:
        return None
    return labelled(as_table(frame.iloc[:, :-1]), frame.iloc[:, -1])


def accuracy(make, train, test):
    step = learn_encoding(train.table) if make is None else make().learn(train).operation_
    first, second, third = train.y[nearest(step.apply(test.table).values, step.apply(train.table).values, 3)[0].T]
    return np.mean(np.where(second == third, second, first) == test.y)  # A three-way tie goes to the nearest.


def holds(name, scores):
    _, tolerance, expected = TABLES[name]
    pca, par, npar, _ = scores
    if tolerance is None:  # LED17 depends on the sample.
        return all(max(0.58, pca + 0.15) <= score <= 0.76 for score in (par, npar))
    return np.abs(scores - expected).max() <= tolerance and npar >= LEAST_NPAR.get(name, 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="run only the tables whose name contains this")
    only, failed = parser.parse_args().only, False
    warnings.simplefilter("ignore")
    print("| Table | Splits | " + " | ".join(METHODS) + " | Within tolerance |\n" + "|---" * 7 + "|")
    for name, (splits, _, expected) in TABLES.items():
        if only not in name:
            continue
        if (data := load(name)) is None:
            print(f"| {name} | | | | | | not run: no file |")
            continue
        folds = StratifiedShuffleSplit(splits, test_size=0.3, random_state=0).split(data.y, data.y)
        scores = np.mean([[accuracy(make, *map(data.rows, fold)) for make in METHODS.values()] for fold in folds], 0)
        cells = " | ".join(f"{score:.3f} ({other:.3f})" for score, other in zip(scores, expected, strict=True))
        print(f"| {name} | {splits} | {cells} | {'yes' if holds(name, scores) else 'NO'} |", flush=True)
        failed |= not holds(name, scores)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
