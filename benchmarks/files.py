"""Reading speed beside pandas, and the start-up time and memory of ``featwise predict``."""

import os
import subprocess
import sys
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow
import timing
from scipy import sparse
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

import featwise as fw
from featwise.advisor.fitting import fit_final
from featwise.files.options import Options
from featwise.files.read import read_dataset
from featwise.files.write import table_writer, write_table
from featwise.model.file import save
from featwise.table import as_table, labelled

RECIPES = ("logistic", "pca > bayes", "anova(k=10) > knn", "svm", "forest", "boosting")
# A child's peak as the system reports it starts from its parent's size, so the child reads its own.
PREDICT = (
    "import sys; from featwise.cli import main; code = main(sys.argv[1:]);"
    "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0]);"
    "sys.exit(code or 'sklearn' in sys.modules)"
)


def table(rows, columns, nominal=0):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, columns)).round(6), columns=[f"x{j}" for j in range(columns)])
    words = {f"w{j}": rng.choice(["red", "green", "blue"], rows) for j in range(nominal)}
    return pd.concat([frame, pd.DataFrame({**words, "y": np.where(frame["x0"] > 0, "yes", "no")})], axis=1)


def reading(folder, args):
    shapes = {"usual": (5000, 100), "tall": (200_000, 50), "wide": (200, 20_000), "mixed": (200_000, 10, 10)}
    for name, shape in shapes.items():
        for suffix, peer in (("csv", pd.read_csv), ("parquet", pd.read_parquet)):
            work, path = f"{name} {suffix}, {shape[0]:,} × {sum(shape[1:]):,}", folder / f"{name}.{suffix}"
            if args.only in work:
                write_table(table(*shape), path)
                compare(work, path, peer.__name__, lambda p, peer=peer: as_table(peer(p).iloc[:, :-1]).values, args)
    if args.only in (work := "svmlight, 20,000 × 1,000,000"):
        matrix = sparse.random_array((20_000, 1_000_000), density=1e-4, rng=0, format="csr")
        matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
        dump_svmlight_file(matrix, np.arange(20_000) % 2, str(folder / "sparse"), zero_based=False)
        compare(work, folder / "sparse", "load_svmlight_file", lambda path: load_svmlight_file(path)[0], args)


def compare(work, path, peer_name, peer, args):
    def ours(threads):
        pyarrow.set_cpu_count(threads)
        return read_dataset(path, Options()).table.values

    timing.compare(work, ours, peer_name, lambda _: peer(path), args, lambda a, b: abs(a - b).max() < 1e-12)


def saved(recipe, frame, folder):
    """Save the recipe's model as advise would, and return the fitted pipeline and the model as it loads."""
    data = labelled(as_table(frame.iloc[:, :-1]), frame["y"])
    fitted = fit_final(fw.build(recipe), fw.Columns(), data, data, None)
    save(fitted.model, folder / "model")
    return fitted.pipeline, fw.load(folder / "model")


def predicting(folder, args):
    frame = table(10_000, 20, 5)
    X = frame.iloc[:, :-1]
    # Noise in the labels gives the trees and the SVM a realistic size.
    frame["y"] = np.where(X["x0"] + X["x1"] * X["x2"] + np.random.default_rng(1).normal(size=len(X)) > 0, "yes", "no")
    write_table(frame[:100], folder / "new.csv")
    print("\n| Recipe | Command, 100 rows | Model, per row | Pipeline, per row |\n|---|---|---|---|")
    for recipe in RECIPES:
        pipeline, model = saved(recipe, frame[:2000], folder)
        start = min(command(folder, args.cpu) for _ in range(2))[0]
        times = [timing.seconds(partial(one.predict_proba, X), 1, args.cpu, 0.2)[0] for one in (model, pipeline)]
        print(f"| `{recipe}` | {start:.2f} s | " + " | ".join(f"{1e6 * t / len(X):.1f} µs" for t in times) + " |")


def streaming(folder, args):
    frame = table(20_000, 20, 5)
    pipeline, _ = saved("logistic", frame, folder)

    def peer():
        X = pd.read_csv(folder / "new.csv").iloc[:, :-1]
        pd.DataFrame(pipeline.predict_proba(X)).assign(prediction=pipeline.predict(X)).to_csv(folder / "peer.csv")

    print("\n| Rows | File | Command | Peak memory | pandas and the pipeline, warm |\n|---|---|---|---|---|")
    for copies in (5, 50):
        with table_writer(folder / "new.csv") as write:
            for _ in range(copies):
                write(frame)
        seconds, peak = command(folder, args.cpu)
        size, theirs = (folder / "new.csv").stat().st_size / 1e6, timing.seconds(peer, 1, args.cpu, 0)[0]
        print(f"| {copies * len(frame):,} | {size:.3g} MB | {seconds:.2f} s | {peak:.0f} MB | {theirs:.2f} s |")


def command(folder, cpu):
    """Return the seconds and the peak megabytes of a whole run in a new process."""
    clock = (lambda: sum(os.times()[2:4])) if cpu else time.perf_counter
    start = clock()
    arguments = ["predict", folder / "model", folder / "new.csv", "-o", folder / "out.csv"]
    done = subprocess.run([sys.executable, "-c", PREDICT, *arguments], capture_output=True, check=True)
    return clock() - start, int(done.stdout) / 1024


if __name__ == "__main__":
    args = timing.options(__doc__).parse_args()
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as name:
        timing.header()
        reading(Path(name), args)
        if args.only in "predict":
            predicting(Path(name), args)
        if args.only in "stream":
            streaming(Path(name), args)
