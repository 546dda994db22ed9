"""The tables of the scale benchmark, and the containers and files in which users have them."""

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv, parquet
from scipy import sparse
from sklearn.datasets import dump_svmlight_file, load_iris

SHAPES = {
    "iris": (150, 4),
    "tiny": (150, 4),
    "usual": (5_000, 100),
    "rows10": (50_000, 100),
    "columns10": (5_000, 1_000),
    "mixed": (10_000, 30),
    "tall": (1_000_000, 50),
    "wide": (500, 50_000),
    "sparse": (50_000, 100_000),
    "vast": (20_000, 1_000_000),
}
FILLED = {"sparse": 0.001, "vast": 0.0002}
FOR_COMMANDS = ("iris", "vast")
"""These are there for the targets of single commands."""
INTERFACES = ("numpy", "pandas", "polars", "file")
_SEED = 80_417


def table(shape, size=None):
    """Return the features and two classes, which depend on a few columns, partly by an interaction."""
    if shape == "iris":
        return load_iris(return_X_y=True)
    rng, (rows, width) = np.random.default_rng(_SEED), size or SHAPES[shape]
    if shape in FILLED:
        return _counts(rng, rows, width, max(2, round(FILLED[shape] * width)))
    X = rng.standard_normal((rows, width)).round(4)
    y = (X[:, 0] - 0.7 * X[:, 1] + X[:, 2] * X[:, 3] + rng.standard_normal(rows) > 0.5).astype(int)
    return _mixed(X, rng) if shape == "mixed" else X, y


def _counts(rng, rows, width, per_row):
    """Word counts: in each row, a tenth of the words come from a topic, which is usually that of its class."""
    y = rng.integers(2, size=rows)
    columns, topical = rng.integers(width, size=(rows, per_row)), max(1, per_row // 10)
    topic = y[:, None] ^ (rng.random((rows, topical)) < 0.3)
    columns[:, :topical] = 2 * rng.integers(max(1, width // 500), size=(rows, topical)) + topic
    cells = rng.geometric(0.6, columns.size).astype(float), columns.ravel(), np.arange(rows + 1) * per_row
    X = sparse.csr_matrix(cells, (rows, width))
    X.sum_duplicates()
    return X, y


def _mixed(X, rng):
    """A third of the columns are nominal, one is a date and one free text. A tenth of the cells are missing."""
    frame = pd.DataFrame(X, columns=names(X))
    for j, name in enumerate(frame.columns[1::3]):
        frame[name] = pd.qcut(frame[name], 2 + 3 * j, labels=[f"level {k}" for k in range(2 + 3 * j)])
    frame[frame.columns[-1]] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(900, size=len(X)), "D")
    frame[frame.columns[-3]] = [" ".join(f"w{k}" for k in row) for row in rng.zipf(1.3, (len(X), 12)) % 5000]
    return frame.mask(rng.random(X.shape) < 0.1)


def names(X):
    return [f"x{j}" for j in range(X.shape[1])]


def megabytes(X):
    if sparse.issparse(X):
        return (X.data.nbytes + X.indices.nbytes + X.indptr.nbytes) / 1e6
    return (X.memory_usage(deep=True).sum() if isinstance(X, pd.DataFrame) else X.nbytes) / 1e6


def suits(shape, interface):
    """Tell whether a container can hold a table. For a sparse one, numpy stands for SciPy."""
    return interface in ("numpy", "file") if shape in FILLED else (shape, interface) != ("mixed", "numpy")


def contained(X, interface):
    if interface == "numpy":
        return X
    frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X, columns=names(X))
    if interface == "pandas":
        return frame
    import polars

    return polars.from_pandas(frame)


def write(X, y, path):
    """Write svmlight, Parquet or CSV, by the path's suffix."""
    if path.suffix == ".svm":
        dump_svmlight_file(X.astype(np.int64), y, str(path))
        return
    cells = pa.Table.from_pandas(contained(X, "pandas"), nthreads=1).append_column("label", pa.array(y))
    if path.suffix == ".csv":
        csv.write_csv(cells, path)
    else:
        parquet.write_table(cells, path, use_dictionary=False)


def suffix(shape):
    return ".svm" if shape in FILLED else ".parquet" if shape == "tall" else ".csv"
