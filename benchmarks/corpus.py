"""The public tables, their fixed train/test protocol, and resumable results."""

import importlib.util
import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

SHARED = Path(__file__).resolve().parents[2] / "shared"
RESULTS = Path(__file__).parent / "results"


def index():
    return pd.read_csv(SHARED / "corpus" / "index.csv", index_col="name").fillna({"tags": ""})


def names():
    """Return the tables in a fixed random order, so that an unfinished run is a fair sample."""
    return np.random.default_rng(0).permutation(index().index).tolist()


@cache
def protocol():
    spec = importlib.util.spec_from_file_location("protocol", SHARED / "protocol.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def split(name, seed=0, folder="corpus"):
    """Return X_train, y_train, X_test and y_test under the protocol: the small suite's, or the tall one's."""
    rows = protocol().TALL_ROWS if folder == "tall" else protocol().SMALL_ROWS
    train, test = protocol().split(SHARED / folder / f"{name}.parquet", seed, rows)
    return train.drop(columns="target"), train["target"], test.drop(columns="target"), test["target"]


def resumed(path, cases, run):
    """Run each case that the JSON-lines file lacks, append its record, and return all the records."""
    path.parent.mkdir(exist_ok=True)
    path.touch()
    for case in cases:
        if case not in {json.loads(line)["case"] for line in path.read_text().splitlines()}:
            record = {"case": case, **run(case)}
            with path.open("a") as file:
                file.write(json.dumps(record) + "\n")
    return pd.read_json(path, lines=True, dtype={"case": str}).drop_duplicates("case").set_index("case")
