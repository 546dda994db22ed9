"""Reading speed beside pandas, guessed separators beside other sniffers, and the time and memory of ``predict``."""

import csv
import io
import os
import re
import subprocess
import sys
import tempfile
import time
import warnings
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow
import timing
from scipy import sparse
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

import featwise as fw
from featwise.advisor.fitting import fit_final
from featwise.files.delimited import find_quote, find_separator
from featwise.files.options import Options
from featwise.files.read import read_dataset
from featwise.files.source import Expected
from featwise.files.write import table_writer, write_table
from featwise.model.file import save
from featwise.table import as_table, labelled

RECIPES = ("logistic", "pca > bayes", "anova(k=10) > knn", "svm", "forest", "boosting")
LOADERS = (
    "import sys; from featwise.files.read import Options, read_dataset; read_dataset(sys.argv[1], Options())",
    "import sys; from sklearn.datasets import load_svmlight_file; load_svmlight_file(sys.argv[1])",
)
SEPARATORS = ",;\t| "
PUBLISHED = {".csv": ",", ".data": ",", ".tsv": "\t", ".tab": "\t", ".shared": "\t"}
PUBLISHED |= {"winequality-red.csv": ";", "horse-colic.data": " ", "allhypo.data": None}  # The last is C4.5.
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
        ours, theirs = (min(process([script, folder / "sparse"], args.cpu)[0] for _ in range(3)) for script in LOADERS)
        cost = f"{ours:.3g} s | load_svmlight_file | {theirs:.3g} s | {theirs / ours:.1f}x"
        print(f"| The same, in a new process | 1 | {cost} | |")


def compare(work, path, peer_name, peer, args):
    def ours(threads):
        pyarrow.set_cpu_count(threads)
        return read_dataset(path, Options()).table.values

    timing.compare(work, ours, peer_name, lambda _: peer(path), args, lambda a, b: abs(a - b).max() < 1e-12)


def cells(text, separator, quote):
    """Return the cells row by row, or nothing if the text cannot be read in this way."""
    try:
        rows = csv.reader(io.StringIO(text), delimiter=separator, quotechar=quote or '"', skipinitialspace=True)
        return [[cell.strip() for cell in row] for row in rows]
    except (csv.Error, TypeError, ValueError):
        return []


def written_forms():
    """Yield the tests' forms of one table that are text, each with the cells under which its names come apart."""
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
    from tests.files.forms import FORMS

    for content, _ in FORMS.values():
        if isinstance(content, str):
            text = io.StringIO(content, newline=None).read()
            readings = (cells(text, *dialect) for dialect in product(SEPARATORS, "\"'"))
            yield text, next(rows for rows in readings if any("joined" in row for row in rows))


def published_files():
    """Yield the first 200 lines of each delimited file among the raw ones, with their cells."""
    for path in sorted((timing.SHARED / "raw").glob("*")):
        if separator := PUBLISHED.get(path.name, PUBLISHED.get(path.suffix)):
            text = "".join(path.read_text("latin-1").splitlines(keepends=True)[:200])
            yield text, cells(text, separator, '"')


def saved_again(separators, rewrite):
    """Yield the published files with each separator, as they are and below a title, and with their rows rewritten."""
    for (_, rows), separator, title in product(published_files(), separators, ("", "Results, as exported\n\n")):
        text = io.StringIO()
        csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rewrite(rows))
        yield title + text.getvalue(), cells(title + text.getvalue(), separator, '"')


def decimal_commas(rows):
    return [[re.sub(r"^(-?\d*)\.(\d+)$", r"\1,\2", cell) for cell in row] for row in rows]


def headless(rows):
    return decimal_commas(rows[1:])


def one_column(rows):
    return [row[len(rows[0]) // 4 :][:1] for row in rows]


def sniffing(args):
    import clevercsv

    def ours(text):
        quote = find_quote(text)
        return find_separator(text, 0, quote, Expected()), quote

    def peer(sniff, text):
        try:
            dialect = sniff(text)
        except csv.Error:
            dialect = None
        # A peer that finds nothing gets the comma, as featwise does.
        return (dialect.delimiter or ",", dialect.quotechar) if dialect else (",", '"')

    sniffers = {
        "featwise": ours,
        "`csv.Sniffer`": partial(peer, lambda text: csv.Sniffer().sniff(text, SEPARATORS)),
        "pandas, `sep=None`": partial(peer, lambda text: csv.Sniffer().sniff(text.partition("\n")[0])),
        "CleverCSV": partial(peer, lambda text: clevercsv.Sniffer().sniff(text, SEPARATORS)),
    }
    groups = {
        "Forms of the tests' table": list(written_forms()),
        "Published files": list(published_files()),
        "Those with each separator": list(saved_again(SEPARATORS, list)),
        "With decimal commas": list(saved_again(";\t", decimal_commas)),
        "With decimal commas and no header": list(saved_again(";\t", headless)),
        "One of their columns": list(saved_again(",", one_column)),
    }
    print(f"\n| Files | Count | {' | '.join(sniffers)} |\n|---|---|{'---|' * len(sniffers)}")
    for name, group in groups.items():
        right = [sum(cells(text, *sniff(text)) == rows for text, rows in group) for sniff in sniffers.values()]
        print(f"| {name} | {len(group)} | {' | '.join(map(str, right))} |")
    texts = [text for text, _ in groups["Published files"]]
    times = [timing.seconds(lambda sniff=sniff: list(map(sniff, texts)), 1, args.cpu)[0] for sniff in sniffers.values()]
    print("| Time per published file | | " + " | ".join(f"{1e3 * t / len(texts):.2g} ms" for t in times) + " |")


def saved(recipe, frame, folder):
    """Save the recipe's model as advise would, and return the fitted pipeline and the model as it loads."""
    data = labelled(as_table(frame.iloc[:, :-1]), frame["y"])
    fitted = fit_final(fw.Columns(), fw.build(recipe), data, data, None, {})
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


def process(arguments, cpu):
    """Return the seconds and the output of a script in a new process."""
    clock = (lambda: sum(os.times()[2:4])) if cpu else time.perf_counter
    start = clock()
    done = subprocess.run([sys.executable, "-c", *arguments], capture_output=True, check=True)
    return clock() - start, done.stdout


def command(folder, cpu):
    """Return the seconds and the peak megabytes of a whole run of ``predict``."""
    seconds, peak = process([PREDICT, "predict", folder / "model", folder / "new.csv", "-o", folder / "out.csv"], cpu)
    return seconds, int(peak) / 1024


if __name__ == "__main__":
    args = timing.options(__doc__).parse_args()
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as name:
        timing.header()
        reading(Path(name), args)
        if args.only in "sniff":
            sniffing(args)
        if args.only in "predict":
            predicting(Path(name), args)
        if args.only in "stream":
            streaming(Path(name), args)
